import { FileError } from '../../disk/fileError';
import { UsageError } from '../../base/problem';
import type { Session } from '../../model/session';
import type { Workspace } from '../../catalog/workspace';
import { recordBaseline } from '../checkpoints/baseline';
import { TraceLock } from '../traceBridge/lock';
import { storeTransaction } from '../transaction';
import { endLockedSession, releaseStaleLock, startLockedSession } from './ownSession';

/** The `agent-trace` program puts the name into file names and commit messages unchecked. */
export function checkAgentName(name: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N} ._@+-]{0,63}$/u.test(name)) return name;
  throw new UsageError(
    'An agent’s name starts with a letter or digit, and has at most 64 of those, spaces and . _ @ + -',
  );
}

const unreadable = (error: FileError): FileError =>
  new FileError(error.file, `${error.reason}. Clear Current Session (baton clear --current) moves it to the trash`);

/** Takes the `agent-trace` lock and starts a session. Of several callers exactly one succeeds. */
export async function connect(workspace: Workspace, agent: string, transport: 'cli' | 'mcp' = 'cli'): Promise<Session> {
  checkAgentName(agent);
  const session = await storeTransaction(workspace, async (tx) => {
    const held = await releaseStaleLock(tx);
    if (held instanceof FileError) throw unreadable(held);
    if (held)
      throw new Error(
        `${held.agent} is connected already (session ${held.session.id}). End that with baton disconnect.`,
      );
    return startLockedSession(tx, agent, transport);
  });
  await recordBaseline(workspace, session, { turn: false });
  return session;
}

/**
 * Ends the lock's session with a final checkpoint and a recap. It does nothing and gives undefined where there is no
 * lock, or where `only` is given and the lock is another session's.
 */
export async function disconnect(workspace: Workspace, only?: Session): Promise<Session | undefined> {
  const held = await TraceLock.read(workspace);
  if (held instanceof FileError) throw unreadable(held);
  if (!held || (only && !held.isFor(only))) return undefined;
  return endLockedSession(workspace, held, async (tx, session) => {
    await held.release(tx);
    return tx.reload(session);
  });
}
