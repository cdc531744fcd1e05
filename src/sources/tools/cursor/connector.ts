import { join } from 'node:path';
import { asArray, asCount, asString, type Json } from '../../../base/json';
import type { StopReason } from '../../../model/entry';
import type { SessionHead } from '../../../model/session';
import { isLive, statusOf } from '../../../model/status';
import {
  HOOK_TIMEOUT_S,
  PROJECT_VARIABLE,
  type BatonCommands,
  type Connector,
  type HookEvent,
  type HookIdentity,
  type McpCall,
} from '../../connector';
import { hooksOn, type SettingsFile } from '../../settings/settingsFile';

/**
 * Cursor refuses a tool whose hook gives no verdict, so none of the hooks that come before a tool is used. Neither is
 * `sessionStart`, which Cursor does not wait for and which could therefore end a turn that has begun.
 */
const EVENTS = ['beforeSubmitPrompt', 'postToolUse', 'postToolUseFailure', 'preCompact', 'stop', 'sessionEnd'];

const STOPS = new Map<unknown, StopReason>([
  ['aborted', 'interrupted'],
  ['error', 'error'],
]);

const identify = (payload: Json): HookIdentity => ({
  id: asString(payload.conversation_id) ?? asString(payload.session_id),
  event: asString(payload.hook_event_name),
  // On Windows a root is written like the path of a URL.
  cwd: asString(asArray(payload.workspace_roots)[0])?.replace(/^\/(?=[a-z]:)/i, ''),
});

function readHook(payload: Json): HookEvent | undefined {
  switch (payload.hook_event_name) {
    case 'beforeSubmitPrompt':
      return { kind: 'turn_started' };
    case 'postToolUse':
      return { kind: 'working', takesContext: true };
    case 'postToolUseFailure':
      // The hook of an interrupted call may come after `stop`, and must not open the turn again.
      return payload.is_interrupt === true ? undefined : { kind: 'working' };
    case 'preCompact':
      return { kind: 'compacting', contextWindow: asCount(payload.context_window_size) };
    case 'stop':
      return { kind: 'turn_ended', stop: STOPS.get(payload.status) };
    case 'sessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

function reply(payload: Json, context: string): Json {
  if (payload.hook_event_name === 'beforeSubmitPrompt') return { continue: true };
  return context ? { additional_context: context } : {};
}

/** Cursor names no chat in a call, and one server serves all the chats of a window. */
function findCaller({ tool }: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const live = sessions.filter(({ liveness }) => isLive(statusOf(liveness, Date.now())));
  const atWork = live.filter(({ liveness }) => liveness.turn !== 'finished');
  return atWork.find(({ liveness }) => liveness.detail?.endsWith(tool)) ?? atWork[0] ?? live[0];
}

const settingsIn = (folder: string, { hook, server }: BatonCommands): SettingsFile[] => [
  {
    format: 'json',
    path: `${folder}/hooks.json`,
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S),
    hasFlatHooks: true,
    extras: [{ path: ['version'], value: 1, neededBy: ['hooks'] }],
  },
  {
    format: 'json',
    path: `${folder}/mcp.json`,
    // The editor may start a server in the home folder, and fills in this placeholder.
    server: { type: 'stdio', ...server, env: { [PROJECT_VARIABLE]: '${workspaceFolder}' } },
  },
];

const APPROVE_SERVER = 'Turn on the server "baton" in Cursor’s MCP settings if it is off, and start a new chat.';

export const connector: Connector = {
  name: 'cursor',
  label: 'Cursor',
  source: 'cursor',
  homeVariable: 'CURSOR_CONFIG_DIR',
  windowsShell: 'powershell',
  identify,
  reply,
  readHook,
  settings: (commands) => settingsIn('.cursor', commands),
  userSettings: (commands, { home }) => settingsIn(join(home, '.cursor'), commands),
  approvals: {
    user: [APPROVE_SERVER],
    project: ['Trust this folder in Cursor if it asks.', APPROVE_SERVER],
  },
  mcpClient: 'cursor-vscode',
  findCaller,
};
