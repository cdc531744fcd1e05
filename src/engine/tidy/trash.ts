import { sizeOnDisk } from '../../disk/read';
import { formatProblem, REPAIR_ADVICE } from '../../base/problem';
import { findDamage } from '../../store/damage/findDamage';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import { collectSnapshots } from '../files/space';
import { storeTransaction } from '../transaction';

export type { TrashBatch };

/** Emptying the trash is final. It returns how many bytes it freed, snapshots included. */
export async function emptyTrash(workspace: Workspace): Promise<number> {
  const { store } = workspace;
  if (!store.isEnabled()) return 0;
  const [damage] = store.trash.size() > 0 ? await findDamage(store) : [];
  if (damage) {
    throw new Error(`The trash stays as it is while the store is damaged: ${formatProblem(damage)}. ${REPAIR_ADVICE}.`);
  }
  const used = (): number => sizeOnDisk(store.folder);
  const before = used();
  await storeTransaction(workspace, (tx) => {
    const sessions = tx.trash.list().batches.flatMap((batch) => batch.sessions);
    tx.trash.empty();
    for (const session of sessions) tx.writer(session).dropUnusedParts();
  });
  await collectSnapshots(workspace);
  return Math.max(before - used(), 0);
}
