import { existsSync } from 'node:fs';
import { realPath } from '../../disk/paths';
import { checkpointBefore, type Checkpoint, type FileDiff } from '../../model/checkpoint';
import { mask } from '../../analysis/secrets/mask';
import { stateDiff, type StateDiff } from '../../model/stateDiff';
import { emptyState, type State } from '../../model/state';
import { attemptAsync, formatProblem, type Problem } from '../../base/problem';
import type { Skipped } from '../../store/snapshots/manifest';
import type { Workspace } from '../../catalog/workspace';
import { checkpointData } from '../checkpoints/contents';
import type { Found } from '../sessions/find';
import { ownersIn, periodOf, type Ownership } from './owners';
import { unheldEdits } from './unheld';

type Target = Required<Found>;

export const LATE_BASE_NOTE = 'The snapshot at the start of this turn came late, and may have missed its first edit.';

/** `base`: what the checkpoint itself changed. `now`: what has changed since. */
export type Against = 'base' | 'previous' | 'now' | Target;

export interface Side {
  label: string;
  snapshot: string | null;
  /** The checkout is set where this side is the present. That side's snapshot is not stored, and cannot be read. */
  checkout?: string;
}

export interface Comparison {
  from: Side;
  to: Side;
  /** A checkpoint's own changes name their owner where another session was at work, or where they are doubtful. */
  files: (FileDiff & Partial<Pick<Ownership, 'owner'>>)[];
  /** These files were edited too, and no snapshot shows how. */
  unheld: Skipped[];
  meaning: StateDiff;
  /** The notes say why files are missing from the comparison, or may be. */
  notes: string[];
}

/** Lists what a checkpoint changed against its base. The list is empty where either snapshot is missing. */
export async function checkpointChanges(workspace: Workspace, checkpoint: Checkpoint): Promise<FileDiff[]> {
  const base = await baseOf(workspace, checkpoint);
  return base && checkpoint.snapshot ? workspace.store.snapshots().compare(base, checkpoint.snapshot) : [];
}

/** Where `against` is a checkpoint, it becomes the `to` side, even if it is the older of the two. */
export async function compareCheckpoint(workspace: Workspace, target: Target, against: Against): Promise<Comparison> {
  const own = await sideOf(workspace, target);
  if (against === 'now') return compareWithPresent(workspace, target, own);
  const from = typeof against === 'object' ? own : await sideBefore(workspace, target, against);
  const to = typeof against === 'object' ? await sideOf(workspace, against) : own;
  const files =
    from.snapshot && to.snapshot ? await workspace.store.snapshots().compare(from.snapshot, to.snapshot) : [];
  const comparison = comparisonOf(from, to, files);
  return against === 'base' ? withOwners(workspace, target, comparison) : comparison;
}

async function withOwners(
  workspace: Workspace,
  { session, checkpoint }: Target,
  comparison: Comparison,
): Promise<Comparison> {
  const { from, to } = comparison;
  if (from.snapshot === null || to.snapshot === null) return comparison;
  const snapshots = workspace.store.snapshots();
  const { checkout, gone } = await checkoutOf(workspace, { ...checkpoint, snapshot: to.snapshot });
  const period = periodOf(checkpoint);
  const owners = await ownersIn(workspace, { ...session, checkout: gone ?? checkout }, period, checkpoint.doubtful);
  const [before, after] = [await snapshots.manifestOf(from.snapshot), await snapshots.manifestOf(to.snapshot)];
  const shown = new Set(comparison.files.map(({ path }) => path));
  return {
    ...comparison,
    files: comparison.files.map((file) => ({ ...file, owner: owners.of(file.path).owner ?? undefined })),
    unheld: unheldEdits({ checkout: gone ?? checkout, before, after, period }, owners).filter(
      ({ path }) => !shown.has(path),
    ),
  };
}

async function compareWithPresent(
  workspace: Workspace,
  { session, checkpoint }: Target,
  from: FullSide,
): Promise<Comparison> {
  const { snapshot } = from;
  const state = (await workspace.log(session)).state();
  const now = { label: 'now', state, notes: [] };
  if (snapshot === null) return comparisonOf(from, { ...now, snapshot, checkout: session.checkout }, []);
  const { checkout } = await checkoutOf(workspace, { ...checkpoint, snapshot });
  return workspace.store
    .snapshots()
    .lookAtPresent(checkout, async (snapshots, present) =>
      comparisonOf(from, { ...now, snapshot: present, checkout }, await snapshots.compare(snapshot, present)),
    );
}

const comparisonOf = (from: FullSide, to: FullSide, files: FileDiff[]): Comparison => ({
  from: { label: from.label, snapshot: from.snapshot },
  to: { label: to.label, snapshot: to.snapshot, checkout: to.checkout },
  files,
  unheld: [],
  meaning: stateDiff(from.state, to.state),
  notes: [...new Set([...from.notes, ...to.notes])],
});

/** The changed lines of a comparison's files, masked. */
export async function patchOf(workspace: Workspace, { from, to, files }: Comparison): Promise<string> {
  const paths = files.map(({ path }) => path);
  const before = from.snapshot;
  if (before === null || to.snapshot === null || paths.length === 0) return '';
  const stored = workspace.store.snapshots();
  if (to.checkout === undefined) return mask(await stored.patch(before, to.snapshot, paths));
  return mask(await stored.lookAtPresent(to.checkout, (snapshots, present) => snapshots.patch(before, present, paths)));
}

export const readFromSnapshot = (workspace: Workspace, snapshot: string, path: string): Promise<Buffer | undefined> =>
  workspace.store.snapshots().read(snapshot, path);

/** Gives the recorded base, or null where that snapshot was deleted with an earlier checkpoint. */
export async function baseOf(workspace: Workspace, { base }: Checkpoint): Promise<string | null> {
  return base && (await workspace.store.snapshots().has(base.snapshot)) ? base.snapshot : null;
}

/**
 * Finds where the folder that a snapshot was taken of is now. Where it is `gone`, as a removed worktree is, the
 * workspace's own folder stands in for it.
 */
export async function checkoutOf(
  { root, store, whereabouts }: Workspace,
  taken: { snapshot: string; checkout?: string },
): Promise<{ checkout: string; gone?: string }> {
  const recorded = taken.checkout ?? (await store.snapshots().checkoutOf(taken.snapshot)) ?? root;
  const checkout = realPath(whereabouts.presentPath(recorded));
  const isThere = whereabouts.checkoutOf(checkout) !== undefined && existsSync(checkout);
  return isThere ? { checkout } : { checkout: root, gone: checkout };
}

type FullSide = Side & { state: State; notes: string[] };

async function sideOf(workspace: Workspace, { session, checkpoint }: Target): Promise<FullSide> {
  const { id, snapshot, filesNote } = checkpoint;
  const note = filesNote ?? (snapshot === null ? 'No snapshot.' : undefined);
  const problems: Problem[] = [];
  const data = await attemptAsync(problems, id, () => checkpointData(workspace, session, checkpoint));
  const notes = [...(note === undefined ? [] : [`${id}: ${note}`]), ...problems.map(formatProblem)];
  return { label: id, snapshot, state: data?.state ?? emptyState(), notes };
}

async function sideBefore(
  workspace: Workspace,
  { session, checkpoint }: Target,
  against: 'base' | 'previous',
): Promise<FullSide> {
  const all = workspace.checkpoints(session);
  const earlier = all.slice(
    0,
    all.findIndex(({ id }) => id === checkpoint.id),
  );
  const { base } = checkpoint;
  const useBase = base !== null && (against === 'base' || earlier.length === 0);
  const previous = useBase ? checkpointBefore(all, checkpoint) : earlier.at(-1);
  const side = previous && (await sideOf(workspace, { session, checkpoint: previous }));
  if (side && (!useBase || (side.snapshot === base.snapshot && !base.late))) return side;

  const snapshot = await baseOf(workspace, checkpoint);
  const missing =
    checkpoint.hasSnapshot && !snapshot ? ['There is no earlier snapshot to compare its files with.'] : [];
  const notes = base?.late ? [LATE_BASE_NOTE, ...missing] : missing;
  return { label: 'its start', snapshot, state: side?.state ?? emptyState(), notes };
}
