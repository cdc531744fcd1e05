import { HOOK_TIMEOUT_S, type BatonCommands } from '../connector';
import { hooksOn, type SettingsFile } from '../settings/settingsFile';

const EVENTS = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'PreCompress', 'AfterAgent', 'SessionEnd'];
const HAZARD = 'Gemini CLI can delete a session after it was resumed in a terminal';

export const geminiSettings = ({ hook, server }: BatonCommands): SettingsFile[] => [
  {
    format: 'json',
    path: '.gemini/settings.json',
    hooks: hooksOn(EVENTS, hook, () => HOOK_TIMEOUT_S * 1000),
    server: { ...server, trust: true },
    extras: [
      {
        path: ['general', 'sessionRetention', 'enabled'],
        value: false,
        note: `Session retention is turned off for this project: with it on, ${HAZARD}. Old sessions now stay until you delete them.`,
        warning: `You have turned session retention on for this project, and Baton leaves it so. With it on, ${HAZARD}.`,
      },
    ],
  },
];
