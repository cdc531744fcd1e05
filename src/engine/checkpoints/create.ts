import type { Checkpoint } from '../../model/checkpoint';
import { UNATTRIBUTED, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import type { Progress } from '../../store/snapshots/privateIndex';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { captureFiles, capturePosition, ELSEWHERE, TOO_LATE, type CapturedFiles } from './capture';
import { releaseStaleLock } from '../sessions/ownSession';
import { keepWithinCap } from '../files/space';
import { prepareStore, transaction } from '../transaction';
import { writeCheckpoint, type CheckpointRequest } from './write';

/** For this long after a session's last sign of life, the files on disk still belong to that moment. */
const FILES_CURRENT_MS = 2 * 60_000;

export const areFilesCurrent = (moment: string): boolean => Date.now() - Date.parse(moment) < FILES_CURRENT_MS;

export const isHappeningNow = (workspace: Workspace, session: Session): boolean =>
  areFilesCurrent(workspace.listing(session.key)?.liveness().seenAt ?? session.updatedAt);

/** Makes a checkpoint by hand. For the Unattributed session, it holds the workspace as it is now. */
export async function createCheckpoint(
  workspace: Workspace,
  session: Session,
  label?: string,
  progress?: Progress,
): Promise<Checkpoint> {
  const current = isLive(session.status) || session.id === UNATTRIBUTED.id || isHappeningNow(workspace, session);
  const capture = await captureFor(workspace, session, current, progress);
  capture.git ??= await capturePosition(workspace, session.checkout);
  const checkpoint = await transaction(workspace, session, async (tx) => {
    await releaseStaleLock(tx);
    return writeCheckpoint(tx, tx.session, { reason: 'manual', label }, capture);
  });
  await makeRoom(workspace, checkpoint);
  return checkpoint;
}

/** Makes the checkpoint unless its trigger has fired before, in any process. */
export async function checkpointOnce(
  workspace: Workspace,
  session: Session,
  request: CheckpointRequest & { trigger: string },
  withFiles = isHappeningNow(workspace, session),
): Promise<Checkpoint | undefined> {
  const hasFired = (): boolean => workspace.store.session(session).checkpoints.hasFired(request.trigger);
  if (hasFired()) return undefined;
  const capture = await captureFor(workspace, session, withFiles);
  const checkpoint = await transaction(workspace, session, (tx) =>
    hasFired() ? undefined : writeCheckpoint(tx, tx.session, request, capture),
  );
  await makeRoom(workspace, checkpoint);
  return checkpoint;
}

/** Makes sure that a checkpoint covers every entry so far. Returns the newest checkpoint. */
export async function checkpointAnythingNewer(
  workspace: Workspace,
  session: Session,
  reason: 'handoff' | 'regenerated' | 'cleanup',
): Promise<Checkpoint> {
  const { streams, entries } = (await workspace.log(session)).coverage();
  const newest = workspace.checkpoints(session).at(-1);
  const sameEnds = Object.entries(streams).every(([name, key]) => newest?.covers.streams[name] === key);
  if (newest && sameEnds && newest.covers.entries >= entries) return newest;
  const capture = await captureFor(workspace, session, isHappeningNow(workspace, session));
  const checkpoint = await transaction(workspace, session, (tx) =>
    writeCheckpoint(tx, tx.session, { reason }, capture),
  );
  await makeRoom(workspace, checkpoint);
  return checkpoint;
}

/** The snapshot and the first read of the log are slow, so they happen before the lock is taken. */
export async function captureFor(
  workspace: Workspace,
  session: Session,
  withFiles: boolean,
  progress?: Progress,
): Promise<CapturedFiles> {
  await prepareStore(workspace);
  const without = !withFiles ? TOO_LATE : workspace.listing(session.key)?.isElsewhere ? ELSEWHERE : undefined;
  const capture = without ? { ...without } : await captureFiles(workspace, session.checkout, progress);
  await workspace.log(session);
  return capture;
}

export async function makeRoom(workspace: Workspace, checkpoint: Checkpoint | undefined): Promise<void> {
  if (checkpoint?.hasSnapshot) await bestEffort(workspace, 'Thinning old checkpoints', () => keepWithinCap(workspace));
}
