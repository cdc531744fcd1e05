import type { FileDiff } from '../../model/checkpoint';
import { listReasons } from '../../render/wording';
import { applyChanges } from '../../store/snapshots/apply';
import { toFileDiff } from '../../store/snapshots/differences';
import type { Skipped } from '../../store/snapshots/manifest';
import { readObjects } from '../../store/snapshots/objects';
import type { Workspace } from '../../catalog/workspace';
import { noteBrought } from '../sharing/bringFiles';
import { prepareStore } from '../transaction';
import type { Preview } from './preview';

export interface Applied {
  changed: FileDiff[];
  /** Chosen files that something else wrote to at the last moment. */
  left: Skipped[];
}

/** Carries out the ticked files of a preview, or none of them. */
export async function applyPreview(workspace: Workspace, preview: Preview): Promise<Applied> {
  const applied = await applyTicked(workspace, preview);
  if (preview.isShared) await noteBrought(workspace, preview, new Set(applied.changed.map(({ path }) => path)));
  return applied;
}

async function applyTicked(workspace: Workspace, preview: Preview): Promise<Applied> {
  const { action, checkpoint, files, conflicts, plan } = preview;
  const blocking = conflicts.filter(({ ticked }) => ticked);
  if (blocking.length > 0)
    throw new Error(`Nothing was changed. The revert conflicts in ${listReasons(blocking, 20)}.`);
  const chosen = files.filter(({ ticked }) => ticked);
  if (chosen.length === 0) return { changed: [], left: [] };
  await prepareStore(workspace);
  const paths = new Set(chosen.map(({ path }) => path));
  const changes = plan.changes.filter(({ path }) => paths.has(path));
  const request = {
    what: `${action} of ${preview.isShared ? checkpoint.title : checkpoint.id}`,
    title: checkpoint.label ?? checkpoint.title,
    checkout: plan.checkout,
    folders: plan.folders,
    workspace: workspace.root,
    changes,
  };
  const { left } = await applyChanges(workspace.store.snapshots(), request);
  for (const { path } of left) paths.delete(path);
  return { changed: changes.filter(({ path }) => paths.has(path)).map(toFileDiff), left };
}

/** The same preview with other files ticked. */
export function withTicked(preview: Preview, isTicked: (path: string) => boolean): Preview {
  const tick = <T extends { path: string }>(item: T): T => ({ ...item, ticked: isTicked(item.path) });
  return { ...preview, files: preview.files.map(tick), conflicts: preview.conflicts.map(tick) };
}

/** `id` is the blob of a file in a preview's plan. */
export async function readVersion(workspace: Workspace, id: string): Promise<Buffer | undefined> {
  const { repository } = workspace.store.snapshots();
  repository.open();
  return (await readObjects(repository, [id]))[0];
}
