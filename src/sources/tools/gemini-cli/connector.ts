import { join } from 'node:path';
import { readText } from '../../../disk/read';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import type { SessionHead } from '../../../model/session';
import { isLive, statusOf } from '../../../model/status';
import {
  HOOK_TIMEOUT_S,
  SERVER_NAME,
  describeTool,
  type BatonCommands,
  type Connector,
  type HookEvent,
  type HookHost,
  type McpCall,
} from '../../connector';
import { recentRecord } from '../../recentRecord';
import { hooksOn, type SettingsFile } from '../../settings/settingsFile';

/** Gemini names no session, but it writes a call to its transcript before it makes it. */
function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const name = `mcp_${SERVER_NAME}_${call.tool}`;
  const isThisCall = (made: Json): boolean =>
    made.name === name &&
    made.status === 'scheduled' &&
    Object.entries(call.arguments).every(([key, value]) => asObject(made.args)[key] === value);
  const isPending = ({ file }: SessionHead): boolean =>
    asObjects(recentRecord(file, `"name":"${name}","args"`)?.toolCalls).some(isThisCall);
  const live = sessions.filter(({ liveness }) => isLive(statusOf(liveness, Date.now())));
  // A sub-agent's call is in a file of its own, and the user may have given the server another name.
  return live.find(isPending) ?? live.find(({ liveness }) => liveness.turn === 'open') ?? live[0];
}

const geminiHome = ({ home, env }: HookHost): string => env.GEMINI_CLI_HOME?.trim() || home;
const settingsIn = (folder: string): string => join(folder, '.gemini', 'settings.json');

const CONTEXT_WINDOW = 1_048_576;
const DEFAULT_THRESHOLD = 0.5;
const THRESHOLD_SETTING = /^[^/\n]*"compressionThreshold"\s*:\s*(\d*\.?\d+)/m;

function readGeminiHook(payload: Json, host: HookHost): HookEvent | undefined {
  switch (payload.hook_event_name) {
    case 'SessionStart':
      // Context given here is put in front of a headless prompt, and a later resume then drops that prompt.
      return { kind: 'opened' };
    case 'BeforeAgent':
      return { kind: 'turn_started', takesContext: true };
    case 'BeforeTool':
      return { kind: 'working', detail: describeTool(payload.tool_name, asObject(payload.tool_input)) };
    case 'AfterTool':
      return { kind: 'working', takesContext: true };
    case 'Notification': {
      const details = asObject(payload.details);
      const detail = describeTool(details.title ?? payload.message, details);
      return payload.notification_type === 'ToolPermission' ? { kind: 'waiting', detail } : undefined;
    }
    case 'PreCompress':
      return { kind: payload.trigger === 'manual' || isOverThreshold(payload, host) ? 'compacting' : 'working' };
    case 'AfterAgent':
      return { kind: 'turn_ended' };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

/** An automatic `PreCompress` comes before every request. Gemini then compresses only if this test holds. */
function isOverThreshold(payload: Json, host: HookHost): boolean {
  const transcript = asString(payload.transcript_path);
  const reply = transcript ? recentRecord(transcript, '"tokens":{') : undefined;
  const used = asCount(asObject(reply?.tokens).input);
  if (used === undefined) return false;
  const [threshold = DEFAULT_THRESHOLD] = [asString(payload.cwd), geminiHome(host)]
    .map((folder) => folder && readText(settingsIn(folder)))
    .flatMap((settings) => THRESHOLD_SETTING.exec(settings ?? '')?.[1] ?? []);
  return used >= Number(threshold) * CONTEXT_WINDOW;
}

const EVENTS = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'PreCompress', 'AfterAgent', 'SessionEnd'];
const HAZARD = 'Gemini CLI can delete a session after it was resumed in a terminal';

const geminiSettings = ({ hook, server }: BatonCommands, path: string, where: string): SettingsFile[] => [
  {
    format: 'json',
    path,
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S * 1000),
    server: { ...server, trust: true },
    extras: [
      {
        path: ['general', 'sessionRetention', 'enabled'],
        value: false,
        note: `Session retention is turned off for ${where}: with it on, ${HAZARD}. Old sessions now stay until you delete them.`,
        warning: `You have turned session retention on for ${where}, and Baton leaves it so. With it on, ${HAZARD}.`,
      },
    ],
  },
];

export const connector: Connector = {
  name: 'gemini',
  label: 'Gemini CLI',
  source: 'gemini-cli',
  homeVariable: 'GEMINI_CLI_HOME',
  windowsShell: 'powershell',
  readHook: readGeminiHook,
  settings: (commands) => geminiSettings(commands, '.gemini/settings.json', 'this project'),
  userSettings: (commands, host) => geminiSettings(commands, settingsIn(geminiHome(host)), 'all projects'),
  approvals: {
    user: ['Start Gemini CLI again. It uses hooks and tools only in folders that you trust.'],
    project: ['Start Gemini CLI again in this folder, and trust the folder if it asks. It warns once of new hooks.'],
  },
  mcpClient: 'gemini-cli-mcp-client',
  findCaller,
};
