import { dirname, join, relative } from 'node:path';
import { FileError } from '../../disk/fileError';
import { confined, relativeInside } from '../../disk/paths';
import { remove } from '../../disk/write';
import { sessionKey, type Session } from '../../session/session';
import { plural } from '../../session/text';
import { SOURCES } from '../../sources';
import { agentTrace } from '../../sources/agent-trace';
import type { Source } from '../../sources/source';
import { lockFile, traceFolder } from '../../sources/agent-trace/files';
import { readSettledLock } from '../../sources/agent-trace/lock';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../workspace/workspace';
import { closeLocked } from '../sessions/connect';
import type { Found } from '../find';
import { currentExport, exportNewest } from '../traceFiles/exports';
import { transaction } from '../transaction';

/** Moves one checkpoint, or all of a session's, to the trash. Its events stay. Undefined where it has none. */
export async function clearCheckpoints(
  workspace: Workspace,
  { session, checkpoint }: Found,
): Promise<TrashBatch | undefined> {
  if (workspace.checkpoints(session).length === 0) return undefined;
  return transaction(workspace, session, async () => {
    const folder = workspace.store.session(session);
    const ids = folder.checkpoints
      .list()
      .map(({ id }) => id)
      .filter((id) => id === (checkpoint?.id ?? id));
    if (ids.length === 0) return undefined;
    const shared = currentExport(workspace, session);
    const batch = workspace.store.trash.put(
      {
        kind: 'checkpoints',
        description: `${plural(ids.length, 'checkpoint')} of “${session.title}”`,
        sessions: [folder.session],
        checkpoints: ids,
      },
      [...folder.checkpoints.filesOf(ids), ...(shared?.owner && ids.includes(shared.owner) ? [shared.file] : [])],
    );
    folder.markChanged();
    await exportNewest(workspace, session);
    return batch;
  });
}

/**
 * Releases the `agent-trace` lock, with a recap; with no lock, removes a tool's pointer to its current session.
 * Either goes to the trash, and no history is deleted. With `source`, only that tool's. Undefined where there is none.
 */
export async function clearCurrent(workspace: Workspace, source?: string): Promise<TrashBatch | undefined> {
  const trash = (file: string, description: string, session?: Session): TrashBatch =>
    workspace.store.trash.put(
      {
        kind: 'current',
        description,
        sessions: session ? [{ source: session.source, id: session.id }] : [],
        checkpoints: [],
      },
      [file],
    );
  const isWanted = ({ id }: Source): boolean => id === (source ?? id);
  const lock = isWanted(agentTrace) ? await readSettledLock(workspace.root) : undefined;
  if (lock instanceof FileError) {
    return transaction(workspace, undefined, () => trash(lockFile(workspace.root), 'the unreadable session lock'));
  }
  if (lock) {
    let batch: TrashBatch | undefined;
    await closeLocked(workspace, lock, (session) => {
      batch = trash(lockFile(workspace.root), `the session lock of ${session.agent}`, session);
    });
    return batch;
  }
  const [marker] = SOURCES.filter(isWanted).flatMap((tool) => tool.currentMarker?.find(workspace.scope, workspace.catalog.files) ?? []);
  if (marker === undefined) return undefined;
  const batch = await transaction(workspace, undefined, () =>
    trash(marker, `the link ${relative(workspace.root, marker)}`),
  );
  await workspace.refresh();
  return batch;
}

export interface Undone extends TrashBatch {
  /** What stays in the trash, because something newer is in its place. */
  blocked: string[];
}

/** Undoes the latest clear or clean-up, or the one named. Undefined where there is none. */
export async function undoClear(workspace: Workspace, batchId?: string): Promise<Undone | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  return transaction(workspace, undefined, async () => {
    const { trash } = workspace.store;
    const batch = trash.list().batches.findLast(({ id, undone }) => !undone && id === (batchId ?? id));
    if (!batch) return undefined;
    const sessions = (): Session[] => batch.sessions.flatMap((ref) => workspace.session(sessionKey(ref)) ?? []);
    for (const session of batch.kind === 'current' ? [] : sessions()) {
      // It is only a copy of a checkpoint, and is written again below.
      const shared = currentExport(workspace, session);
      const comesBack = shared && batch.paths.some((path) => join(workspace.root, path) === shared.file);
      if (comesBack && shared.owner !== undefined) remove(shared.file);
    }
    const blocked = trash.restore(batch, (path) => restorable(workspace, path));
    for (const ref of batch.sessions) {
      workspace.store.session(ref).update(batch.kind === 'cleanup' ? { cleanedThrough: ref.cleanedThrough } : {});
    }
    await workspace.refresh();
    for (const session of batch.kind === 'checkpoints' ? sessions() : []) await exportNewest(workspace, session);
    return { ...batch, blocked };
  });
}

/** Only places that Baton trashes from. */
function restorable(workspace: Workspace, path: string): string {
  const { root, scope, store } = workspace;
  const inStore = ['sessions', 'briefings'].some((name) => relativeInside(store.path(name), path));
  const shared = path === lockFile(root) || dirname(path) === join(traceFolder(root), 'session_checkpoints');
  if (inStore || shared) return confined(root, path);
  if (SOURCES.some((source) => source.currentMarker?.places(scope).includes(path))) return path;
  throw new FileError(path, 'Baton never trashed anything from here, so it restores nothing here');
}
