import { join } from 'node:path';
import { asObject, type Json } from '../../../base/json';
import { HOOK_TIMEOUT_S, describeTool, type BatonCommands, type Connector, type HookEvent } from '../../connector';
import { hooksOn, type SettingsFile } from '../../settings/settingsFile';

function readCodexHook(payload: Json): HookEvent | undefined {
  const event = eventOf(payload);
  return event && { ...event, subagent: payload.agent_id !== undefined };
}

function eventOf(payload: Json): HookEvent | undefined {
  // The command of a patch is the whole patch.
  const input = payload.tool_name === 'apply_patch' ? {} : asObject(payload.tool_input);
  const tool = describeTool(payload.tool_name, input);
  switch (payload.hook_event_name) {
    case 'SessionStart':
      // After a compaction in a resumed thread it fires twice, so only one of the two may carry the briefing.
      return payload.source === 'compact' ? { kind: 'compacted', takesContext: true } : { kind: 'opened' };
    case 'UserPromptSubmit':
      return { kind: 'turn_started', takesContext: true };
    case 'PreToolUse':
      return { kind: 'working', detail: tool };
    case 'PostToolUse':
      return { kind: 'working', takesContext: true };
    case 'PermissionRequest':
      return { kind: 'waiting', detail: tool };
    case 'PreCompact':
      return { kind: 'compacting' };
    case 'Stop':
      return { kind: 'turn_ended' };
    case 'Interrupt':
      return { kind: 'turn_ended', stop: 'interrupted' };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

// Codex asks for approval again whenever a hook's definition changes, so nothing here may vary between versions.
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PermissionRequest',
  'PostToolUse',
  'PreCompact',
  'Stop',
  'Interrupt',
  'SessionEnd',
];
/** The most that Codex allows the hooks that run while it stops. */
const STOPPING_TIMEOUT_S = 3;

const timeoutOf = (event: string): number =>
  event === 'SessionEnd' || event === 'Interrupt' ? STOPPING_TIMEOUT_S : HOOK_TIMEOUT_S;

const codexSettings = (
  { hook, server, variables }: BatonCommands,
  inFolder: (name: string) => string,
): SettingsFile[] => [
  { format: 'json', path: inFolder('hooks.json'), hooks: hooksOn(EVENTS, hook, timeoutOf) },
  {
    format: 'toml',
    path: inFolder('config.toml'),
    // Codex starts a server with almost no environment.
    server: { ...server, env_vars: variables, default_tools_approval_mode: 'approve' },
  },
];

const APPROVE_HOOKS =
  'When Codex shows "Hooks need review", approve the hooks. Until then it skips them, in "codex exec" too.';

export const connector: Connector = {
  name: 'codex',
  label: 'Codex',
  source: 'codex',
  homeVariable: 'CODEX_HOME',
  windowsShell: 'powershell',
  readHook: readCodexHook,
  settings: (commands) => codexSettings(commands, (name) => `.codex/${name}`),
  userSettings: (commands, { home, env }) =>
    codexSettings(commands, (name) => join(env.CODEX_HOME?.trim() || join(home, '.codex'), name)),
  approvals: {
    user: ['Start Codex again.', APPROVE_HOOKS],
    project: ['Start Codex in this folder and trust the project: until then it ignores these files.', APPROVE_HOOKS],
  },
  mcpClient: 'codex-mcp-client',
  // A sub-agent has a thread of its own, and the session id of the thread that started it.
  findCaller: ({ meta }, sessions) =>
    sessions.find(({ id }) => id === meta.threadId) ?? sessions.find(({ id }) => id === meta.sessionId),
};
