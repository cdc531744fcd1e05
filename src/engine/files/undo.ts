import { formatProblem, type Problem } from '../../base/problem';
import type { FileDiff } from '../../model/checkpoint';
import { isStuck, undoChanges } from '../../store/snapshots/apply';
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
  /** Files with newer edits that cannot be merged. A later undo puts them back once those are out of the way. */
  left: Skipped[];
}

/**
 * The restore or revert that an undo would take back: the last that changed this workspace or was asked for here. One
 * that can get no further comes after all the others.
 */
export async function lastRestore(workspace: Workspace): Promise<UndoRecord | undefined> {
  const { root, store, whereabouts } = workspace;
  store.current.checkFormat();
  const snapshots = store.snapshots();
  if (!snapshots.repository.exists()) return undefined;
  snapshots.repository.open();
  const log = new UndoLog(snapshots.repository);
  const { records, problems } = log.read();
  const passOver = (problem: Problem): void =>
    workspace.warn?.(`${formatProblem(problem)}, so an undo passes over it.`);
  problems.forEach(passOver);
  let stuck: UndoRecord | undefined;
  for (const record of records.reverse()) {
    // Format 1 has the checkout's place, as it is after a move, only in the snapshot.
    const moved = record.workspace === undefined ? await snapshots.checkoutOf(record.before) : undefined;
    const { checkout, gone } = await checkoutOf(workspace, {
      snapshot: record.before,
      checkout: moved ?? record.checkout,
    });
    const isAskedForHere = whereabouts.presentPath(record.workspace ?? root) === root;
    if (gone !== undefined && isAskedForHere) {
      passOver({
        file: log.fileOf(record.number),
        cause: `it is for ${gone}, which is not a checkout of this workspace`,
      });
    }
    if (gone !== undefined || (checkout !== root && !isAskedForHere)) continue;
    const found = { ...record, checkout };
    if (!isStuck(found)) return found;
    stuck ??= found;
  }
  return stuck;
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
