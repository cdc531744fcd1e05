import { join } from 'node:path';
import { readJson } from '../../disk/read';
import { asObject, asString } from '../../session/json';
import type { SessionHead } from '../../session/session';
import type { Connector, McpCall } from '../connector';
import { recentRecord } from '../recentRecord';
import { readClaudeHook } from './hooks';
import { claudeSettings } from './setup';

const LIKELY_CALLERS = 8;

export const claudeConnector: Connector = {
  name: 'claude',
  label: 'Claude Code',
  source: 'claude-code',
  homeVariable: 'CLAUDE_CONFIG_DIR',
  windowsShell: 'sh',
  readHook: readClaudeHook,
  settings: claudeSettings,
  approvals: ['Start Claude Code again in this folder, and trust the folder if it asks.'],
  mcpClient: 'claude-code',
  findCaller,
};

/** The id in the server's environment comes last, because `/clear` starts a new session and keeps the server. */
function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const withId = (id: unknown): SessionHead | undefined => sessions.find((session) => session.id === id);
  const toolUseId = asString(call.meta['claudecode/toolUseId']);
  const madeTheCall = ({ file }: SessionHead): boolean =>
    toolUseId !== undefined && recentRecord(file, JSON.stringify(toolUseId)) !== undefined;
  const root = call.env.CLAUDE_CONFIG_DIR?.trim() || join(call.home, '.claude');
  return (
    sessions.slice(0, LIKELY_CALLERS).find(madeTheCall) ??
    withId(asObject(readJson(join(root, 'sessions', `${call.parentPid}.json`))).sessionId) ??
    withId(call.env.CLAUDE_CODE_SESSION_ID)
  );
}
