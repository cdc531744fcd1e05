import { relative } from 'node:path';
import { FileError } from '../../disk/fileError';
import { confined, relativeInside } from '../../disk/paths';
import { OWN_SOURCE, sessionKey, type Session } from '../../model/session';
import { plural } from '../../base/text';
import { SOURCES } from '../../sources';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import type { Found } from '../sessions/find';
import { endLockedSession } from '../sessions/ownSession';
import { currentExport, makeWayForExport } from '../traceBridge/exports';
import { TraceLock, trashLock } from '../traceBridge/lock';
import { isTrashableSharedFile } from '../traceBridge/traceFolder';
import { storeTransaction, transaction } from '../transaction';

/** Moves one checkpoint, or all of a session's, to the trash. Its events stay. Undefined where it has none. */
export async function clearCheckpoints(
  workspace: Workspace,
  { session, checkpoint }: Found,
): Promise<TrashBatch | undefined> {
  if (workspace.checkpoints(session).length === 0) return undefined;
  return transaction(workspace, session, (tx) => {
    const { folder, markChanged } = tx.writer(session);
    const ids = folder.checkpoints
      .list()
      .map(({ id }) => id)
      .filter((id) => id === (checkpoint?.id ?? id));
    if (ids.length === 0) return undefined;
    const shared = currentExport(workspace, session);
    const batch = tx.trash.put(
      {
        kind: 'checkpoints',
        description: `${plural(ids.length, 'checkpoint')} of “${session.title}”`,
        sessions: [folder.session],
        checkpoints: ids,
      },
      [...folder.checkpoints.filesOf(ids), ...(shared?.owner && ids.includes(shared.owner) ? [shared.file] : [])],
    );
    markChanged();
    tx.noteCheckpointChange(session);
    return batch;
  });
}

/**
 * Releases the `agent-trace` lock, with a recap; with no lock, removes a tool's pointer to its current session.
 * Either goes to the trash, and no history is deleted. With `source`, only that tool's. Undefined where there is none.
 */
export async function clearCurrent(workspace: Workspace, source?: string): Promise<TrashBatch | undefined> {
  const isWanted = (id: string): boolean => id === (source ?? id);
  const lock = isWanted(OWN_SOURCE) ? await TraceLock.read(workspace) : undefined;
  if (lock instanceof FileError) return storeTransaction(workspace, (tx) => trashLock(tx));
  if (lock) return endLockedSession(workspace, lock, trashLock);
  const tools = SOURCES.filter(({ id }) => isWanted(id));
  const [marker] = tools.flatMap((tool) => tool.currentMarker?.find(workspace.scope, workspace.catalog.files) ?? []);
  if (marker === undefined) return undefined;
  const description = `the link ${relative(workspace.root, marker)}`;
  const batch = await storeTransaction(workspace, (tx) =>
    tx.trash.put({ kind: 'current', description, sessions: [], checkpoints: [] }, [marker]),
  );
  // The link is another tool's file, which a transaction does not read again.
  await workspace.refresh();
  return batch;
}

export interface RestoredBatch extends TrashBatch {
  /** These paths stay in the trash, because something newer is in their place. */
  blocked: string[];
}

/** Undoes the latest clear or clean-up, or the one named. Undefined where there is none. */
export async function undoClear(workspace: Workspace, batchId?: string): Promise<RestoredBatch | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  return storeTransaction(workspace, async (tx) => {
    const { trash } = tx;
    const batch = trash.list().batches.findLast(({ id, undone }) => !undone && id === (batchId ?? id));
    if (!batch) return undefined;
    const sessions = (): Session[] => batch.sessions.flatMap((ref) => workspace.session(sessionKey(ref)) ?? []);
    const root = originOf(workspace, batch);
    const returning = batch.paths.map((path) => trash.locate(path, root));
    for (const session of batch.kind === 'current' ? [] : sessions()) makeWayForExport(tx, session, returning);
    const blocked = trash.restore(batch, (path) => restorable(workspace, root, trash.locate(path, root)));
    for (const ref of batch.sessions) {
      tx.writer(ref).update(batch.kind === 'cleanup' ? { cleanedThrough: ref.cleanedThrough } : {});
    }
    // A batch may hold another tool's link, which a transaction does not read again.
    await workspace.refresh();
    for (const session of batch.kind === 'checkpoints' ? sessions() : []) tx.noteCheckpointChange(session);
    return { ...batch, blocked };
  });
}

/** A batch may come from another worktree. The files of one that is gone return to this workspace. */
function originOf({ root, whereabouts }: Workspace, batch: TrashBatch): string {
  const origin = whereabouts.presentPath(batch.root ?? root);
  return whereabouts.checkoutOf(origin) === undefined ? root : origin;
}

/**
 * Checks that a file goes back only to a place that Baton trashes from. A batch's manifest cannot be trusted, because
 * it may have come with a cloned repository.
 */
function restorable({ scope, store }: Workspace, root: string, path: string): string {
  const inStore = ['sessions', 'briefings'].some((name) => relativeInside(store.path(name), path));
  if (inStore) return store.path(path);
  if (isTrashableSharedFile(root, path)) return confined(root, path);
  if (SOURCES.some((source) => source.currentMarker?.places(scope).includes(path))) return path;
  throw new FileError(path, 'Baton never trashed anything from here, so it restores nothing here');
}
