import type { FileDiff } from '../../model/checkpoint';
import { undoChanges } from '../../store/snapshots/apply';
import { changeKind } from '../../store/snapshots/differences';
import type { Skipped } from '../../store/snapshots/manifest';
import { UndoLog, type UndoRecord } from '../../store/snapshots/undoLog';
import type { Workspace } from '../../catalog/workspace';
import { prepareStore } from '../transaction';
import { checkoutOf } from './diff';

export type { UndoRecord };

export interface Undone {
  /** "restore of cp-…" */
  what: string;
  changed: Pick<FileDiff, 'path' | 'change'>[];
  /** Files with newer edits. A later undo puts them back once those are out of the way. */
  left: Skipped[];
}

/** The restore or revert that an undo would take back: the last that changed this workspace or was asked for here. */
export async function lastRestore(workspace: Workspace): Promise<UndoRecord | undefined> {
  const { root, store, whereabouts } = workspace;
  store.current.checkFormat();
  const { repository } = store.snapshots();
  if (!repository.exists()) return undefined;
  repository.open();
  for (const record of new UndoLog(repository).read().records.reverse()) {
    // Format 1 has the checkout's place, as it is after a move, only in the snapshot.
    const { checkout, gone } = await checkoutOf(workspace, {
      snapshot: record.before,
      checkout: record.workspace && record.checkout,
    });
    const isOurs = checkout === root || whereabouts.presentPath(record.workspace ?? root) === root;
    if (isOurs && gone === undefined) return { ...record, checkout };
  }
  return undefined;
}

export async function undoRestore(workspace: Workspace, record: UndoRecord): Promise<Undone> {
  await prepareStore(workspace);
  const { changed, left } = await undoChanges(workspace.store.snapshots(), record);
  return {
    what: record.what,
    changed: changed.map((change) => ({ path: change.path, change: changeKind(change) })),
    left,
  };
}
