import { join } from 'node:path';
import { readJson } from '../../../disk/read';
import { asCount, asObject, asString, type Json } from '../../../base/json';
import type { SessionHead } from '../../../model/session';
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
import { hooksOn, type Extra, type SettingsFile } from '../../settings/settingsFile';
import { failureReason } from './turns';

const LIKELY_CALLERS = 8;

const configFolder = ({ home, env }: HookHost): string => env.CLAUDE_CONFIG_DIR?.trim() || join(home, '.claude');

/** The id in the server's environment comes last, because `/clear` starts a new session and keeps the server. */
function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const withId = (id: unknown): SessionHead | undefined => sessions.find((session) => session.id === id);
  const toolUseId = asString(call.meta['claudecode/toolUseId']);
  const madeTheCall = ({ file }: SessionHead): boolean =>
    toolUseId !== undefined && recentRecord(file, JSON.stringify(toolUseId)) !== undefined;
  return (
    sessions.slice(0, LIKELY_CALLERS).find(madeTheCall) ??
    withId(asObject(readJson(join(configFolder(call), 'sessions', `${call.parentPid}.json`))).sessionId) ??
    withId(call.env.CLAUDE_CODE_SESSION_ID)
  );
}

/** Cursor sends the first of these fields, and Copilot CLI and VS Code send the others. Claude Code sends none. */
const FOREIGN_FIELDS = ['cursor_version', 'timestamp', 'hookEventName', 'hookName'];

/** Variables such as `COPILOT_CLI` prove nothing, because one agent inherits them when it is started in another's shell. */
function isBorrowed(payload: Json, { env }: HookHost): boolean {
  const id = asString(payload.session_id);
  const isClaudeCode = id !== undefined && id === env.CLAUDE_CODE_SESSION_ID;
  return !isClaudeCode && FOREIGN_FIELDS.some((field) => field in payload);
}

function readClaudeHook(payload: Json, { env }: HookHost): HookEvent | undefined {
  const event = eventOf(payload);
  return (
    event && {
      ...event,
      subagent: payload.agent_id !== undefined,
      contextWindow: asCount(asObject(payload.context_window).context_window_size),
      projectFolder: env.CLAUDE_PROJECT_DIR,
    }
  );
}

function eventOf(payload: Json): HookEvent | undefined {
  const tool = describeTool(payload.tool_name, asObject(payload.tool_input));
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return payload.source === 'compact' ? { kind: 'compacted', takesContext: true } : { kind: 'opened' };
    case 'UserPromptSubmit':
      return { kind: 'turn_started' };
    case 'PreToolUse':
      return { kind: 'working', detail: tool };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return payload.is_interrupt === true ? { kind: 'turn_ended', stop: 'interrupted' } : { kind: 'working' };
    case 'PermissionRequest':
      return { kind: 'waiting', detail: tool };
    case 'Notification':
      return payload.notification_type === 'permission_prompt'
        ? { kind: 'waiting', detail: asString(payload.message) }
        : undefined;
    case 'PreCompact':
      return { kind: 'compacting' };
    case 'Stop':
      return { kind: 'turn_ended' };
    case 'StopFailure':
      return { kind: 'turn_ended', stop: failureReason(payload.error, failureText(payload)) };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

const failureText = (payload: Json): string =>
  asString(payload.last_assistant_message) ?? asString(payload.error_details) ?? '';

/** Nothing fires when an approval is given, so the end of the tool call is what ends `waiting`. */
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'PreCompact',
  'Stop',
  'StopFailure',
  'SessionEnd',
];

const ALLOW_TOOLS: Extra = { path: ['permissions', 'allow'], value: `mcp__${SERVER_NAME}`, inList: true };

const claudeSettings = ({ hook, server }: BatonCommands): SettingsFile[] => [
  {
    format: 'json',
    path: '.claude/settings.local.json',
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S),
    extras: [{ path: ['enabledMcpjsonServers'], value: SERVER_NAME, inList: true }, ALLOW_TOOLS],
  },
  // The only file of a project from which Claude Code takes servers.
  { format: 'json', path: '.mcp.json', server: { type: 'stdio', ...server } },
];

const claudeUserSettings = ({ hook, server }: BatonCommands, host: HookHost): SettingsFile[] => [
  {
    format: 'json',
    path: join(configFolder(host), 'settings.json'),
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S),
    extras: [ALLOW_TOOLS],
  },
  {
    format: 'json',
    path: join(host.env.CLAUDE_CONFIG_DIR?.trim() || host.home, '.claude.json'),
    restless: true,
    server: { type: 'stdio', ...server },
  },
];

export const connector: Connector = {
  name: 'claude',
  label: 'Claude Code',
  source: 'claude-code',
  homeVariable: 'CLAUDE_CONFIG_DIR',
  windowsShell: 'sh',
  readHook: readClaudeHook,
  isBorrowed,
  settings: claudeSettings,
  userSettings: claudeUserSettings,
  approvals: {
    user: ['Start Claude Code again.'],
    project: ['Start Claude Code again in this folder, and trust the folder if it asks.'],
  },
  mcpClient: 'claude-code',
  findCaller,
};
