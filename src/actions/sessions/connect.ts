import { FileError } from '../../disk/fileError';
import { UsageError } from '../../session/problem';
import type { Session } from '../../session/session';
import { SOURCE_ID } from '../../sources/agent-trace/files';
import { isLockLive, readSettledLock, takeLock, type Lock } from '../../sources/agent-trace/lock';
import type { Workspace } from '../../workspace/workspace';
import { recordBaseline } from '../checkpoints/baseline';
import { captureFiles, TOO_LATE } from '../checkpoints/capture';
import { closeSession, releaseStaleLock, removeLock, sessionOfLock } from './close';
import { remember } from '../remember';
import { transaction } from '../transaction';

/** Set for an agent that Baton starts, so that a session it connects is linked to the one it continues. */
export const CONTINUES_VARIABLE = 'BATON_CONTINUES';

/** The other program puts the name into file names and commit messages unchecked. */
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
  const session = await transaction(workspace, undefined, async () => {
    const held = await releaseStaleLock(workspace);
    if (held instanceof FileError) throw unreadable(held);
    if (held)
      throw new Error(
        `${held.name} is connected already (session ${held.session_id}). End that with baton disconnect.`,
      );
    const lock = takeLock(workspace.root, agent, transport);
    if (!lock) throw new Error('Another agent has just connected.');
    const started = await sessionOfLock(workspace, lock);
    remember(workspace, { ...started, continues: workspace.scope.variable(CONTINUES_VARIABLE) ?? null });
    await workspace.refresh(workspace.ownPaths(started));
    return started;
  });
  await recordBaseline(workspace, session, { turn: false });
  return workspace.session(session.key) ?? session;
}

/** Ends the lock's session with a final checkpoint and a recap. Undefined where there is none, or not the one named. */
export async function disconnect(workspace: Workspace, only?: Session): Promise<Session | undefined> {
  const held = await readSettledLock(workspace.root);
  if (held instanceof FileError) throw unreadable(held);
  if (!held || (only && only.id !== held.session_id)) return undefined;
  const session = await closeLocked(workspace, held, () => removeLock(workspace, held));
  return workspace.session(session.key) ?? session;
}

/** Closes the lock's session, then lets `release` take the lock away within the same transaction. */
export async function closeLocked(
  workspace: Workspace,
  lock: Lock,
  release: (session: Session) => unknown,
): Promise<Session> {
  const live = isLockLive(lock);
  workspace.store.create();
  const capture = live ? await captureFiles(workspace, workspace.root) : TOO_LATE;
  return transaction(workspace, { source: SOURCE_ID, id: lock.session_id }, async () => {
    const session = await sessionOfLock(workspace, lock);
    await closeSession(workspace, session, live ? 'ended' : 'stale', capture);
    await release(session);
    return session;
  });
}
