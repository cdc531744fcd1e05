import { HOOK_TIMEOUT_S, SERVER_NAME, type BatonCommands } from '../connector';
import { hooksOn, type SettingsFile } from '../settings/settingsFile';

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

export const claudeSettings = ({ hook, server }: BatonCommands): SettingsFile[] => [
  {
    format: 'json',
    path: '.claude/settings.local.json',
    personal: true,
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S),
    extras: [
      { path: ['enabledMcpjsonServers'], value: SERVER_NAME, inList: true },
      { path: ['permissions', 'allow'], value: `mcp__${SERVER_NAME}`, inList: true },
    ],
  },
  // The only file of a project from which Claude Code takes servers.
  { format: 'json', path: '.mcp.json', server: { type: 'stdio', ...server } },
];
