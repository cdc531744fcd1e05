import { FileError } from '../../disk/fileError';
import { remove } from '../../disk/write';
import type { Stop } from '../../session/entry';
import { sessionKey, type Session } from '../../session/session';
import { isoTime } from '../../session/time';
import { lockFile, SOURCE_ID } from '../../sources/agent-trace/files';
import { isLockLive, readSettledLock, type Lock } from '../../sources/agent-trace/lock';
import type { Workspace } from '../../workspace/workspace';
import { TOO_LATE, type Capture } from '../checkpoints/capture';
import { remember } from '../remember';
import { writeRecap } from '../traceFiles/exports';
import { writeCheckpoint } from '../checkpoints/write';

const STOPS: Record<'ended' | 'stale', Stop> = {
  ended: { reason: 'completed' },
  stale: { reason: 'interrupted', message: 'It went stale.' },
};

/** What an `agent-trace` session's closing checkpoint is triggered by: more events can lead to one more. */
export async function closingTrigger(workspace: Workspace, session: Session): Promise<string> {
  return `end:${(await workspace.log(session)).coverage().events}`;
}

/** Gives an `agent-trace` session its final checkpoint and its recap, once. In a transaction. */
export async function closeSession(
  workspace: Workspace,
  session: Session,
  how: 'ended' | 'stale',
  capture: Capture,
): Promise<void> {
  const folder = workspace.store.session(session);
  const trigger = await closingTrigger(workspace, session);
  if (!folder.checkpoints.hasFired(trigger)) {
    const at = how === 'stale' ? session.updatedAt : isoTime(Date.now());
    const closed = { ...session, stop: STOPS[how], updatedAt: at };
    remember(workspace, closed);
    folder.journal.append(await folder.journal.missing([{ kind: 'turn_end', key: trigger, at, ...STOPS[how] }]));
    await workspace.refresh([folder.path()]);
    await writeCheckpoint(workspace, closed, { reason: how, trigger }, capture);
  }
  await writeRecap(workspace, session, how);
}

export async function sessionOfLock(workspace: Workspace, lock: Lock): Promise<Session> {
  await workspace.refresh(workspace.ownPaths({ source: SOURCE_ID, id: lock.session_id }));
  const session = workspace.session(sessionKey({ source: SOURCE_ID, id: lock.session_id }));
  if (!session) throw new FileError(lockFile(workspace.root), 'another program has just changed it; try again');
  return session;
}

/** Removes the lock unless the other program has replaced it meanwhile. */
export async function removeLock(workspace: Workspace, lock: Lock): Promise<void> {
  const now = await readSettledLock(workspace.root);
  if (!(now instanceof FileError) && now?.session_id === lock.session_id) remove(lockFile(workspace.root));
}

/** Closes a stale lock's session and removes the lock. Returns what is left: a live lock, an unreadable one, or none. */
export async function releaseStaleLock(workspace: Workspace): Promise<Lock | FileError | undefined> {
  const lock = await readSettledLock(workspace.root);
  if (!lock || lock instanceof FileError || isLockLive(lock)) return lock;
  const session = await sessionOfLock(workspace, lock);
  await closeSession(workspace, session, 'stale', TOO_LATE);
  await removeLock(workspace, lock);
  await workspace.refresh(workspace.ownPaths(session));
  return undefined;
}
