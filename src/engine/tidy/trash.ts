import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import { collectSnapshots } from '../files/space';
import { storeTransaction } from '../transaction';

export type { TrashBatch };

/** Emptying the trash is final. It returns how many bytes it freed, snapshots included. */
export async function emptyTrash(workspace: Workspace): Promise<number> {
  const { store } = workspace;
  if (!store.isEnabled()) return 0;
  const used = (): number => store.trash.size() + store.snapshots().size();
  const before = used();
  await storeTransaction(workspace, (tx) => tx.trash.empty());
  await collectSnapshots(workspace);
  return Math.max(before - used(), 0);
}
