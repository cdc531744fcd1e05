import type { Connector } from '../connector';
import { readCodexHook } from './hooks';
import { codexSettings } from './setup';

export const codexConnector: Connector = {
  name: 'codex',
  label: 'Codex',
  source: 'codex',
  homeVariable: 'CODEX_HOME',
  windowsShell: 'powershell',
  readHook: readCodexHook,
  settings: codexSettings,
  approvals: [
    'Start Codex in this folder and trust the project: until then it ignores these files.',
    'When Codex shows "Hooks need review", approve the hooks. Until then it skips them, in "codex exec" too.',
  ],
  mcpClient: 'codex-mcp-client',
  // A sub-agent has a thread of its own, and the session id of the thread that started it.
  findCaller: ({ meta }, sessions) =>
    sessions.find(({ id }) => id === meta.threadId) ?? sessions.find(({ id }) => id === meta.sessionId),
};
