import { asString } from '../../base/json';
import type { Session, SessionRef } from '../../model/session';
import { isAtWork } from '../../model/status';
import { isoTime } from '../../base/time';
import { sourceById } from '../../sources';
import { isPlainArgument } from '../../sources/source';
import { writeSignal } from '../../store/signals';
import type { Workspace } from '../../catalog/workspace';
import { storeTransaction } from '../transaction';
import type { ToolCall } from './caller';

// Baton reads these agents' sessions, but no connector knows their MCP clients. The first of them is VS Code's chat,
// which calls the server that the extension offers, over one connection for all the chats of a window.

const CHAT = { source: 'vscode-chat', agent: 'copilot' };
/** The editor gives its own name as the client's. */
const EDITOR = /^(?:Visual Studio Code|VSCodium|code-server|Code - OSS)/;

const conversationOf = ({ meta }: ToolCall): string | undefined => asString(meta['vscode.conversationId']);

/** The chat that a call names. The editor names a session of any other kind by a URI. */
export function chatNamedIn(call: ToolCall): SessionRef | undefined {
  const id = conversationOf(call);
  return id !== undefined && isPlainArgument(id) ? { source: CHAT.source, id } : undefined;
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

/**
 * Lists a chat that the editor has not saved yet, which can take a minute. It gets the key that its file will have, so
 * that what it saves meanwhile stays in one session with its transcript.
 */
export async function listUnsavedChat(workspace: Workspace, chat: SessionRef, checkout: string): Promise<Session> {
  const at = isoTime(Date.now());
  const session = await storeTransaction(workspace, (tx) => {
    const writer = tx.writer(chat);
    writer.update({
      head: { agent: CHAT.agent, title: null, cwd: checkout, startedAt: at, updatedAt: at, stop: null },
    });
    // A session with neither a transcript nor a journal is not listed.
    writer.appendToJournal([{ kind: 'system', key: `unsaved:${at}`, at, text: 'The chat called Baton.' }]);
    writeSignal(workspace.store.current, chat, { turn: 'open', presence: 'unknown', at });
    return tx.find(chat);
  });
  if (!session) throw new Error(`Chat ${chat.id} could not be listed.`);
  return session;
}
