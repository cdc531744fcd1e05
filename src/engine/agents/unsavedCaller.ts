import type { Session, SessionRef } from '../../model/session';
import { isoTime } from '../../base/time';
import { connectorOfClient } from '../../sources/connectors';
import { isPlainArgument } from '../../sources/source';
import { writeSignal } from '../../store/signals';
import type { Workspace } from '../../catalog/workspace';
import { storeTransaction } from '../transaction';
import type { ToolCall } from './caller';

// An agent can call Baton before its session is on disk. The editor saves a chat up to a minute late, and Copilot CLI
// holds back the first records of its log.

/** A session whose id is known from a call, whether or not its transcript exists yet. */
export type NamedCaller = SessionRef & { agent: string };

/** The session that the caller's agent names in the server's environment. */
export function callerNamedByAgent({ scope }: Workspace, { client }: ToolCall): NamedCaller | undefined {
  const connector = connectorOfClient(client);
  const id = connector?.callerId?.(scope);
  if (!connector || id === undefined || !isPlainArgument(id)) return undefined;
  return { source: connector.source, id, agent: connector.name };
}

/** Lists the session under the key that its transcript will have, so that what it saves meanwhile stays with it. */
export async function listUnsavedCaller(workspace: Workspace, caller: NamedCaller, checkout: string): Promise<Session> {
  const { agent, ...named } = caller;
  const at = isoTime(Date.now());
  const session = await storeTransaction(workspace, (tx) => {
    const writer = tx.writer(named);
    writer.update({ head: { agent, title: null, cwd: checkout, startedAt: at, updatedAt: at, stop: null } });
    // A session with neither a transcript nor a journal is not listed.
    writer.appendToJournal([{ kind: 'system', key: `unsaved:${at}`, at, text: 'The agent called Baton.' }]);
    writeSignal(workspace.store.current, named, { turn: 'open', presence: 'unknown', at });
    return tx.find(named);
  });
  if (!session) throw new Error(`The session ${named.id} could not be listed.`);
  return session;
}
