import { join } from 'node:path';
import { asObject, type Json } from '../../../base/json';
import type { SessionHead } from '../../../model/session';
import { baseName } from '../../../base/text';
import {
  commonIdentity,
  HOOK_TIMEOUT_S,
  hookReply,
  type BatonCommands,
  type Connector,
  type HookEvent,
  type McpCall,
} from '../../connector';
import { recentRecord } from '../../recentRecord';
import type { SettingsFile } from '../../settings/settingsFile';
import { AGENT, copilotHome, LOG_NAME, SOURCE_ID } from './layout';

// VS Code's own agent reads the same hook folders. With the events spelled as below, both send the common form.

/** The log shows an approval as it is asked for, and VS Code has no event for one. */
const EVENTS = new Map<unknown, HookEvent>([
  ['UserPromptSubmit', { kind: 'turn_started', takesContext: true }],
  ['PostToolUse', { kind: 'working', takesContext: true }],
  ['PreCompact', { kind: 'compacting' }],
  ['Stop', { kind: 'turn_ended' }],
  ['SessionEnd', { kind: 'closed' }],
]);

/** VS Code names a transcript of its own in every event. Copilot CLI names its log, or nothing. */
function isFromEditor({ transcript_path: transcript }: Json): boolean {
  return typeof transcript === 'string' && baseName(transcript) !== LOG_NAME;
}

/** Copilot CLI reports a sub-agent as a session with the sub-agent's id, which no list holds. */
const readHook = (payload: Json): HookEvent | undefined =>
  payload.agent_id === undefined ? EVENTS.get(payload.hook_event_name) : undefined;

function reply(payload: Json, context: string): Json {
  if (isFromEditor(payload)) return hookReply(payload, context);
  return context ? { additionalContext: context } : {};
}

const callerId = ({ env }: Pick<McpCall, 'env'>): string | undefined => env.COPILOT_AGENT_SESSION_ID;

/** The id in the server's environment is only the first choice, because the server may outlast that session. */
function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const named = sessions.find(({ id }) => id === callerId(call));
  const madeTheCall = ({ file, liveness }: SessionHead): boolean => {
    if (liveness.turn === 'finished') return false;
    const start = recentRecord(file, `"mcpToolName":${JSON.stringify(call.tool)}`);
    const given = asObject(asObject(start?.data).arguments);
    return start !== undefined && Object.entries(call.arguments).every(([key, value]) => given[key] === value);
  };
  return named && named.liveness.turn !== 'finished' ? named : (sessions.find(madeTheCall) ?? named);
}

function settingsIn(hookFile: string, serverFile: string, { hook, server }: BatonCommands): SettingsFile[] {
  const handlers = [{ type: 'command', command: hook, timeout: HOOK_TIMEOUT_S }];
  const hooks = Object.fromEntries(Array.from(EVENTS.keys(), (event) => [String(event), handlers]));
  return [
    { format: 'whole', path: hookFile, text: `${JSON.stringify({ hooks }, null, 2)}\n` },
    { format: 'json', path: serverFile, server: { type: 'stdio', ...server, tools: ['*'] } },
  ];
}

const IN_THE_EDITOR = 'VS Code’s own chat runs the same hooks, unless chat.useHooks is off.';

export const connector: Connector = {
  name: AGENT,
  label: 'Copilot CLI',
  source: SOURCE_ID,
  homeVariable: 'COPILOT_HOME',
  windowsShell: 'powershell',
  identify: (payload) => ({ ...commonIdentity(payload), source: isFromEditor(payload) ? 'vscode-chat' : SOURCE_ID }),
  reply,
  readHook,
  // Copilot also reads `.mcp.json`, but disconnecting either agent would take the server there from both.
  settings: (commands) => settingsIn('.github/hooks/baton.json', '.github/mcp.json', commands),
  userSettings: (commands, host) =>
    settingsIn(join(copilotHome(host), 'hooks', 'baton.json'), join(copilotHome(host), 'mcp-config.json'), commands),
  approvals: {
    user: ['Start Copilot CLI again.', IN_THE_EDITOR],
    project: ['Start Copilot CLI again in this folder, and trust the folder if it asks.', IN_THE_EDITOR],
  },
  asksBeforeTools: true,
  mcpClient: 'copilot-cli',
  findCaller,
  callerId,
};
