import { asObject, asObjects, type Json } from '../../session/json';
import type { SessionHead } from '../../session/session';
import { isLive, statusOf } from '../../session/status';
import { SERVER_NAME, type Connector, type McpCall } from '../connector';
import { recentRecord } from '../recentRecord';
import { readGeminiHook } from './hooks';
import { geminiSettings } from './setup';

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
  const isThisCall = (made: Json): boolean =>
    made.name === name &&
    made.status === 'scheduled' &&
    Object.entries(call.arguments).every(([key, value]) => asObject(made.args)[key] === value);
  const isPending = ({ file }: SessionHead): boolean =>
    asObjects(recentRecord(file, `"name":"${name}","args"`)?.toolCalls).some(isThisCall);
  const live = sessions.filter(({ liveness }) => isLive(statusOf(liveness, Date.now())));
  // A sub-agent's call is in a file of its own, and the user may have given the server another name.
  return live.find(isPending) ?? live.find(({ liveness }) => liveness.turn === 'open') ?? live[0];
}
