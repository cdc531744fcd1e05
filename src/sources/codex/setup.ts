import { HOOK_TIMEOUT_S, type BatonCommands } from '../connector';
import { hooksOn, type SettingsFile } from '../settings/settingsFile';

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

export const codexSettings = ({ hook, server, variables }: BatonCommands): SettingsFile[] => [
  { format: 'json', path: '.codex/hooks.json', hooks: hooksOn(EVENTS, hook, timeoutOf) },
  {
    format: 'toml',
    path: '.codex/config.toml',
    // Codex starts a server with almost no environment.
    server: { ...server, env_vars: variables, default_tools_approval_mode: 'approve' },
  },
];
