import { isDeepStrictEqual } from 'node:util';
import { asObjects } from '../../session/json';
import type { SessionHead } from '../../session/session';
import { SERVER_NAME, type Connector, type McpCall } from '../connector';
import { recentRecord } from '../recentRecord';
import { readGeminiHook } from './hooks';
import { geminiSettings } from './setup';

const LIKELY_CALLERS = 8;

export const geminiConnector: Connector = {
  name: 'gemini',
  label: 'Gemini CLI',
  source: 'gemini-cli',
  homeVariable: 'GEMINI_CLI_HOME',
  windowsShell: 'powershell',
  readHook: readGeminiHook,
  settings: geminiSettings,
  approvals: ['Start Gemini CLI again in this folder, and trust the folder if it asks. It warns once of new hooks.'],
  mcpClient: 'gemini-cli-mcp-client',
  findCaller,
};

/** Gemini names no session, but it writes a call to its transcript before it makes it. */
function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const name = `mcp_${SERVER_NAME}_${call.tool}`;
  const isPending = ({ file }: SessionHead): boolean =>
    asObjects(recentRecord(file, `"name":"${name}","args"`)?.toolCalls).some(
      (made) => made.name === name && made.status === 'scheduled' && isDeepStrictEqual(made.args, call.arguments),
    );
  // A sub-agent's call is in a file of its own, and the user may have given the server another name.
  return sessions.slice(0, LIKELY_CALLERS).find(isPending) ?? sessions[0];
}
