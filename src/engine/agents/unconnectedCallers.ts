import { asString } from '../../base/json';
import type { Session } from '../../model/session';
import { isAtWork } from '../../model/status';
import { sourceById } from '../../sources';
import { isPlainArgument } from '../../sources/source';
import type { Workspace } from '../../catalog/workspace';
import type { ToolCall } from './caller';
import type { NamedCaller } from './unsavedCaller';

// Baton reads these agents' sessions, but no connector knows their MCP clients. The first of them is VS Code's chat,
// which calls the server that the extension offers, over one connection for all the chats of a window.

const CHAT = { source: 'vscode-chat', agent: 'copilot' };
/** The editor gives its own name as the client's. */
const EDITOR = /^(?:Visual Studio Code|VSCodium|code-server|Code - OSS)/;

const conversationOf = ({ meta }: ToolCall): string | undefined => asString(meta['vscode.conversationId']);

/** The chat that a call names. The editor names a session of any other kind by a URI. */
export function chatNamedIn(call: ToolCall): NamedCaller | undefined {
  const id = conversationOf(call);
  return id !== undefined && isPlainArgument(id) ? { ...CHAT, id } : undefined;
}

/** The session in a call's URI, else the newest one at work of the editor or the agent that the client is named after. */
export function likelyCaller(workspace: Workspace, call: ToolCall): Session | undefined {
  const sessions = workspace.sessions().filter(({ source }) => sourceById(source)?.hasTurns);
  const uri = conversationOf(call);
  if (uri !== undefined) return sessions.find(({ id }) => uri.endsWith(`/${id}`));
  const { client = '' } = call;
  // Cursor's terminal agent is called `cursor-agent`.
  const name = client.toLowerCase().replace(/-agent$/, '');
  const isClients = ({ source, agent }: Session): boolean =>
    EDITOR.test(client) ? source === CHAT.source : agent === name;
  return sessions.find((session) => isClients(session) && isAtWork(session));
}
