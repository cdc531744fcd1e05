import type { FileError } from '../../disk/fileError';
import { pidSpace, startTick } from '../../disk/processes';
import type { Stop } from '../../model/entry';
import { OWN_SOURCE, type Session, type SessionRef } from '../../model/session';
import { isLive } from '../../model/status';
import { isoTime } from '../../base/time';
import { writeSignal } from '../../store/signals';
import type { Workspace } from '../../catalog/workspace';
import { recordBaseline } from '../checkpoints/baseline';
import { captureFiles, TOO_LATE, type CapturedFiles } from '../checkpoints/capture';
import { writeCheckpoint } from '../checkpoints/write';
import { afterClose } from '../traceBridge/aroundWrite';
import { TraceLock } from '../traceBridge/lock';
import { prepareStore, storeTransaction, transaction, type Transaction } from '../transaction';

// Baton's own sessions have no transcript, so Baton starts them, keeps them alive and closes them. A session stays
// alive either through the lock of the `agent-trace` program or through a signal that names its process.

/** Baton sets this variable for an agent that it starts, which links the agent's session to the one it continues. */
export const CONTINUES_VARIABLE = 'BATON_CONTINUES';

type Ending = 'ended' | 'stale';

const STOPS: Record<Ending, Stop> = {
  ended: { reason: 'completed' },
  stale: { reason: 'interrupted', message: 'It went stale.' },
};

/** Starts a session that needs no lock, so that many can be live. It lives as long as this process. */
export async function startOwnSession(
  workspace: Workspace,
  { id, agent, checkout }: Pick<Session, 'id' | 'agent' | 'checkout'>,
): Promise<Session> {
  const ref = { source: OWN_SOURCE, id };
  const now = isoTime(Date.now());
  const head = { agent, title: null, cwd: checkout, startedAt: now, updatedAt: now, stop: null, transport: 'mcp' };
  const session = await storeTransaction(workspace, (tx) => {
    tx.writer(ref).update({ head, continues: workspace.scope.variable(CONTINUES_VARIABLE) });
    signalAlive(workspace, ref);
    return tx.find(ref);
  });
  if (!session) throw new Error(`Session ${id} could not be started.`);
  await recordBaseline(workspace, session, { turn: false });
  return session;
}

/** Takes the lock and starts its session. Of several callers, exactly one succeeds. */
export async function startLockedSession(tx: Transaction, agent: string, transport: string): Promise<Session> {
  const { workspace } = tx;
  const lock = TraceLock.take(tx, agent, transport);
  if (!lock) throw new Error('Another agent has just connected.');
  const session = await lock.loadSession(workspace);
  tx.saveHead({ ...session, continues: workspace.scope.variable(CONTINUES_VARIABLE) ?? null });
  return tx.reload(session);
}

/** Gives a sign of life for a session that this process connected or started. */
export async function heartbeat(workspace: Workspace, session: Session): Promise<void> {
  if (workspace.listing(session.key)?.stored?.signal?.presence === 'held') {
    signalAlive(workspace, session);
    return;
  }
  await transaction(workspace, session, async (tx) => {
    const lock = await TraceLock.read(workspace);
    if (lock instanceof TraceLock && lock.isLive()) lock.heartbeat(tx, session);
  });
}

/** Ends a session that `startOwnSession` started. */
export async function endOwnSession(workspace: Workspace, session: Session): Promise<void> {
  const capture = isLive(session.status) ? await captureFiles(workspace, session.checkout) : TOO_LATE;
  await transaction(workspace, session, async (tx) => {
    await closeSession(tx, tx.session, 'ended', capture);
    writeSignal(workspace.store.current, session, { turn: 'finished', presence: 'closed', at: isoTime(Date.now()) });
  });
}

/** Closes the lock's session, and then lets `release` take the lock away within the same transaction. */
export async function endLockedSession<T>(
  workspace: Workspace,
  lock: TraceLock,
  release: (tx: Transaction, session: Session) => Promise<T> | T,
): Promise<T> {
  const live = lock.isLive();
  await prepareStore(workspace);
  const capture = live ? await captureFiles(workspace, workspace.root) : TOO_LATE;
  return storeTransaction(workspace, async (tx) => {
    const session = await lock.loadSession(workspace);
    await closeSession(tx, session, live ? 'ended' : 'stale', capture);
    return release(tx, session);
  });
}

/** Closes a stale lock's session and removes the lock. Returns what is left: a live lock, an unreadable one, or none. */
export async function releaseStaleLock(tx: Transaction): Promise<TraceLock | FileError | undefined> {
  const lock = await TraceLock.read(tx.workspace);
  if (!(lock instanceof TraceLock) || lock.isLive()) return lock;
  const session = await lock.loadSession(tx.workspace);
  await closeSession(tx, session, 'stale', TOO_LATE);
  await lock.release(tx);
  await tx.refresh(session);
  return undefined;
}

/** Closes a session that has ended or gone stale by itself. `withFiles` says that the files on disk are still its own. */
export async function wrapUpOwnSession(workspace: Workspace, session: Session, withFiles: boolean): Promise<void> {
  if (workspace.store.session(session).checkpoints.hasFired(await closingTrigger(workspace, session))) return;
  const capture = withFiles ? await captureFiles(workspace, session.checkout) : TOO_LATE;
  const how = session.status === 'stale' ? 'stale' : 'ended';
  await transaction(workspace, session, (tx) => closeSession(tx, tx.session, how, capture));
}

/** Gives a session its final checkpoint and its recap, once. */
async function closeSession(tx: Transaction, session: Session, how: Ending, capture: CapturedFiles): Promise<void> {
  const writer = tx.writer(session);
  const { checkpoints, journal } = writer.folder;
  const trigger = await closingTrigger(tx.workspace, session);
  if (!checkpoints.hasFired(trigger)) {
    const at = how === 'stale' ? session.updatedAt : isoTime(Date.now());
    const closed = { ...session, stop: STOPS[how], updatedAt: at };
    tx.saveHead(closed);
    writer.appendToJournal(await journal.missing([{ kind: 'turn_end', key: trigger, at, ...STOPS[how] }]));
    await tx.refresh();
    await writeCheckpoint(tx, closed, { reason: how, trigger }, capture);
  }
  await afterClose(tx, session, how);
}

/** The trigger counts the events, so that a session which gains more after its end is closed once more. */
async function closingTrigger(workspace: Workspace, session: Session): Promise<string> {
  return `end:${(await workspace.log(session)).coverage().events}`;
}

function signalAlive({ store }: Workspace, session: SessionRef): void {
  const holder = { pid: process.pid, pidSpace: pidSpace(), startTick: startTick(process.pid) };
  writeSignal(store.current, session, { turn: 'unknown', presence: 'held', at: isoTime(Date.now()), ...holder });
}
