import { FileError } from '../../disk/fileError';
import type { FileDiff } from '../../model/checkpoint';
import { checkFormat } from '../../store/layout';
import { undoChanges } from '../../store/snapshots/apply';
import { changeKind } from '../../store/snapshots/differences';
import type { Skipped } from '../../store/snapshots/manifest';
import { UndoLog, type UndoRecord } from '../../store/snapshots/undoLog';
import type { Workspace } from '../../catalog/workspace';

export type { UndoRecord };

export interface Undone {
  /** "restore of cp-…" */
  what: string;
  changed: Pick<FileDiff, 'path' | 'change'>[];
  /** Files with newer edits. A later undo puts them back once those are out of the way. */
  left: Skipped[];
}

/** The restore or revert that an undo would take back. */
export function lastRestore(workspace: Workspace): UndoRecord | undefined {
  checkFormat(workspace.root);
  const { repository } = workspace.store.snapshots();
  if (!repository.exists()) return undefined;
  repository.open();
  const log = new UndoLog(repository);
  const record = log.newest();
  if (record && !workspace.scope.checkouts.includes(record.checkout)) {
    throw new FileError(
      log.fileOf(record.number),
      `it is for ${record.checkout}, which is not a checkout of this workspace; remove it`,
    );
  }
  return record;
}

export async function undoRestore(workspace: Workspace, record: UndoRecord): Promise<Undone> {
  const { changed, left } = await undoChanges(workspace.store.snapshots(), record);
  return {
    what: record.what,
    changed: changed.map((change) => ({ path: change.path, change: changeKind(change) })),
    left,
  };
}
