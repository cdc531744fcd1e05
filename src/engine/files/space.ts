import { readText } from '../../disk/read';
import { remove } from '../../disk/write';
import { formatProblem, REPAIR_ADVICE, type Problem } from '../../base/problem';
import { sessionKey } from '../../model/session';
import { formatBytes } from '../../base/text';
import { findDamage } from '../../store/damage/findDamage';
import { bytesNeededBy, collect, needsPacking } from '../../store/snapshots/housekeeping';
import type { Workspace } from '../../catalog/workspace';
import { storeTransaction } from '../transaction';
import { neededSnapshots, readSnapshotUse } from './snapshotUse';

/** Thinning aims to leave this share of the cap free, so that it is not needed again at once. */
const HEADROOM = 0.1;
/** This file holds the size that the last thinning could not get below. */
const FLOOR_FILE = 'size-after-thinning';

/** Deletes the snapshots that no checkpoint, in the trash or out of it, and no undo needs. */
export async function collectSnapshots(workspace: Workspace): Promise<void> {
  const { repository } = workspace.store.snapshots();
  if (!repository.exists()) return;
  const use = await workspace.store.exclusive(() => readSnapshotUse(workspace.store));
  await collect(repository, () => neededSnapshots(use, repository.kept()));
  remove(repository.path(FLOOR_FILE));
}

/** Packs the store where that is due, and deletes old automatic checkpoints where it is over its cap. */
export async function keepWithinCap(workspace: Workspace): Promise<void> {
  const snapshots = workspace.store.snapshots();
  const { repository } = snapshots;
  const problems: Problem[] = [];
  const { maxStoreBytes } = workspace.store.limits(problems);
  for (const problem of problems)
    workspace.warn?.(`${formatProblem(problem)}. The default size for a file applies, and no cap.`);
  // No cap applies where the limits cannot be read: thinning is final, and the user's may be far above the default.
  const cap = problems.length === 0 ? maxStoreBytes : Infinity;
  const floor = Number(readText(repository.path(FLOOR_FILE))) || 0;
  const threshold = floor > cap ? floor + cap * HEADROOM : cap;
  if (snapshots.size() <= threshold && !needsPacking(repository)) return;

  // Packing alone often makes enough room.
  await collectSnapshots(workspace);
  let size = snapshots.size();
  const [damage] = size > cap * (1 - HEADROOM / 2) ? await findDamage(workspace.store) : [];
  if (damage) {
    repository.put(FLOOR_FILE, `${size}\n`);
    workspace.warn?.(
      `No old checkpoint is thinned out while the store is damaged: ${formatProblem(damage)}. ${REPAIR_ADVICE}.`,
    );
    return;
  }
  while (size > cap * (1 - HEADROOM / 2) && (await thin(workspace, size, cap))) {
    await collectSnapshots(workspace);
    size = snapshots.size();
  }
  if (size <= cap) return;
  repository.put(FLOOR_FILE, `${size}\n`);
  workspace.warn?.(
    `Snapshots take ${formatBytes(size)}, over the cap of ${formatBytes(cap)}, and the rest must be kept. ` +
      'Clear checkpoints and empty the trash, or raise the cap.',
  );
}

/** Deletes as few of the oldest checkpoints as will do. False where deleting any would not help. */
async function thin(workspace: Workspace, size: number, cap: number): Promise<boolean> {
  const { store } = workspace;
  const { repository } = store.snapshots();
  const use = await store.exclusive(() => readSnapshotUse(store));
  const candidates = use.expendable();
  const bytesWithout = (count: number): Promise<number> =>
    bytesNeededBy(repository, neededSnapshots(use, repository.kept(), candidates.slice(0, count)));

  const [now, least] = [await bytesWithout(0), await bytesWithout(candidates.length)];
  const overhead = size - now;
  // Where the cap cannot be reached, thinning stops early, to spare recent checkpoints that would free little room.
  const target = least + overhead > cap ? least + cap * HEADROOM : Math.max(least, cap * (1 - HEADROOM) - overhead);
  if (now <= target) return false;
  let [tooFew, enough] = [0, candidates.length];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if ((await bytesWithout(middle)) <= target) enough = middle;
    else tooFew = middle;
  }

  const doomed = new Set(candidates.slice(0, enough).map(({ id }) => id));
  return storeTransaction(workspace, async (tx) => {
    // The user may have annotated or pinned one in the meantime.
    const still = (await readSnapshotUse(store)).expendable().filter(({ id }) => doomed.has(id));
    for (const { id, source, sessionId } of still) tx.writer({ source, id: sessionId }).deleteCheckpoint(id);
    const thinned = new Map(still.map(({ source, sessionId: id }) => [sessionKey({ source, id }), { source, id }]));
    if (tx.trash.size() === 0) for (const session of thinned.values()) tx.writer(session).dropUnusedParts();
    return still.length > 0;
  });
}
