import type { Checkpoint, FileDiff } from '../../model/checkpoint';
import { listReasons } from '../../render/wording';
import type { Session } from '../../model/session';
import { listOf } from '../../base/text';
import { applyChanges } from '../../store/snapshots/apply';
import { toFileDiff } from '../../store/snapshots/differences';
import type { Skipped } from '../../store/snapshots/manifest';
import { readObjects } from '../../store/snapshots/objects';
import { planRestore, planRevert, type Plan } from '../../store/snapshots/plan';
import type { Workspace } from '../../catalog/workspace';
import type { Found } from '../sessions/find';
import { prepareStore } from '../transaction';
import { baseOf, checkoutOf, LATE_BASE_NOTE } from './diff';
import { nameOf, ownersIn, workingIn, type Ownership, type Period } from './owners';

export type { Skipped };

/** `change` is what will happen to the file. */
export type PreviewFile = FileDiff & Ownership;
export type Conflict = Skipped & Ownership;

/** A restore or revert, fixed and not yet carried out. */
export interface Preview {
  action: 'restore' | 'revert';
  checkpoint: Checkpoint;
  session: Session;
  files: PreviewFile[];
  conflicts: Conflict[];
  /** Files that stay as they are, since changing them could lose something. */
  left: Skipped[];
  /** A warning, where an agent is at work in the checkout. */
  working: string | null;
  notes: string[];
  plan: Plan;
}

export interface Applied {
  changed: FileDiff[];
  /** Chosen files that something else wrote to at the last moment. */
  left: Skipped[];
}

/** Changes no file of the user's. */
export async function previewChanges(
  workspace: Workspace,
  action: Preview['action'],
  target: Required<Found>,
): Promise<Preview> {
  const { session, checkpoint } = target;
  const { plan, period } = await planFor(workspace, action, checkpoint);
  const ownership = await ownersIn(workspace, { ...session, checkout: plan.checkout }, period);
  const agents = workingIn(workspace, plan.checkout).map(nameOf);
  const working = agents.length > 0 ? `${listOf(agents)} may still be changing files here.` : null;
  const notes = action === 'revert' && checkpoint.base?.late ? [LATE_BASE_NOTE] : [];
  const files = plan.changes.map((change) => ({ ...toFileDiff(change), ...ownership(change.path) }));
  const conflicts = plan.conflicts.map((conflict) => ({ ...conflict, ...ownership(conflict.path) }));
  return { action, checkpoint, session, files, conflicts, left: plan.left, working, notes, plan };
}

/** Carries out the ticked files of a preview, or none of them. */
export async function applyPreview(workspace: Workspace, preview: Preview): Promise<Applied> {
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
    what: `${action} of ${checkpoint.id}`,
    checkout: plan.checkout,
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

async function planFor(
  workspace: Workspace,
  action: Preview['action'],
  checkpoint: Checkpoint,
): Promise<{ plan: Plan; period: Period }> {
  const { id, snapshot, createdAt, filesNote } = checkpoint;
  if (snapshot === null) throw new Error(`${id} holds no files. ${filesNote ?? ''}`.trim());
  const { checkout } = await checkoutOf(workspace, { ...checkpoint, snapshot });
  const snapshots = workspace.store.snapshots();
  if (action === 'restore') {
    return { plan: await planRestore(snapshots, checkout, snapshot), period: { since: createdAt } };
  }
  const base = await baseOf(workspace, checkpoint);
  if (base === null || checkpoint.base === null) {
    throw new Error(
      `${id} cannot be reverted: there is no snapshot from before it. Restore another checkpoint instead.`,
    );
  }
  const plan = await planRevert(snapshots, checkout, base, snapshot);
  return { plan, period: { since: checkpoint.base.at, until: createdAt } };
}
