import { pacer } from '../../disk/pace';
import {
  deletionsFirst,
  differences,
  diffTrees,
  versionsIn,
  reversed,
  sameVersion,
  type Change,
  type CountedChange,
} from './differences';
import { keepVersions, unheldIn, type Manifest, type Permissions, type Skipped } from './manifest';
import { mergeBack } from './merge';
import type { Snapshots } from './snapshots';
import { covers, foldersOf } from './treePaths';
import { NO_COPY, WorkingFiles } from './workingFiles';

/** The fixed list of what a restore or revert will do. */
export interface Plan {
  checkout: string;
  /** This snapshot of the present lasts for a few minutes. */
  present: string;
  changes: CountedChange[];
  /** These folders were private, and are made so where they are made again. */
  folders: Permissions;
  /** Files that it would have changed, and has to leave alone. */
  left: Skipped[];
  /** Files of a revert that later edits do not let it change. */
  conflicts: Skipped[];
}

const NOT_HELD_THEN = 'it was there at the time, but Baton held no copy of it';
export const NOT_HELD_NOW = 'it is ignored or left out of snapshots now';

/** What it takes to make a checkout as it was at `target`. */
export function planRestore(snapshots: Snapshots, checkout: string, target: string): Promise<Plan> {
  return snapshots.withPresent(checkout, async (present) => {
    const { changes, unknown, manifests } = await differences(snapshots.repository, present.id, target);
    const files = new WorkingFiles(checkout);
    const worktrees = new Set(manifests.from?.worktrees);
    const plan: Plan = { checkout, present: present.id, changes, folders: {}, left: [], conflicts: [] };
    for (const change of unknown) {
      const { path, to } = change;
      if (!to) plan.left.push({ path, reason: NOT_HELD_THEN });
      else if (covers(worktrees, path)) plan.left.push({ path, reason: 'it lies in another worktree now' });
      else if (!files.holds(path, to)) changes.push(change);
    }
    return completed(snapshots, plan, manifests.to);
  });
}

/** What it takes to undo the changes from `base` to `snapshot` and keep all that came later. */
export function planRevert(snapshots: Snapshots, checkout: string, base: string, snapshot: string): Promise<Plan> {
  const { repository } = snapshots;
  return snapshots.withPresent(checkout, async (present, scratch) => {
    const { changes, unknown, manifests } = await differences(repository, base, snapshot);
    const later = new Map((await diffTrees(repository, snapshot, present.id)).map(({ path, to }) => [path, to]));
    const unheld = unheldIn(await snapshots.manifestOf(present.id));
    const left = unknown.map(({ path, from }) => ({ path, reason: from ? NO_COPY : NOT_HELD_THEN }));
    const plan: Plan = { checkout, present: present.id, changes: [], folders: {}, left, conflicts: [] };
    for (const change of changes) {
      const { path } = change;
      const now = later.has(path) ? (later.get(path) ?? null) : change.to;
      if (!now && covers(unheld, path)) plan.left.push({ path, reason: NOT_HELD_NOW });
      else if (sameVersion(now, change.to)) plan.changes.push(reversed(change));
      else if (!sameVersion(now, change.from)) {
        const merged = await mergeBack(repository, scratch, change, now);
        if (typeof merged === 'string') plan.conflicts.push({ path, reason: merged });
        else if (!sameVersion(merged.from, merged.to)) plan.changes.push(merged);
      }
    }
    return completed(snapshots, plan, manifests.from);
  });
}

/** Adds what was private in the snapshot that the plan goes back to. */
export async function completed({ repository }: Snapshots, plan: Plan, target: Manifest | undefined): Promise<Plan> {
  // A plan is shown and applied after the lock is released, and no other snapshot holds its merged versions.
  if (plan.changes.length > 0) await keepVersions(repository, versionsIn(plan.changes));
  const closed = new Map(Object.entries(target?.private ?? {}));
  const changes = plan.changes.map((change) => ({
    ...change,
    to: change.to && { ...change.to, permissions: closed.get(change.path) },
  }));
  return withoutObstacles({ ...plan, changes, folders: privateFoldersOf(changes, target) });
}

export function privateFoldersOf(changes: readonly Change[], manifest: Manifest | undefined): Permissions {
  const folders = new Set(changes.flatMap(({ path }) => foldersOf(path)));
  return Object.fromEntries(Object.entries(manifest?.private ?? {}).filter(([path]) => folders.has(path)));
}

/** Moves the changes that would destroy something Baton does not hold to `left`. */
export async function withoutObstacles<T extends Pick<Plan, 'checkout' | 'left'> & { changes: Change[] }>(
  plan: T,
): Promise<T> {
  const files = new WorkingFiles(plan.checkout);
  const deleted = new Set<string>();
  const reasons = new Map<string, string>();
  const pace = pacer();
  for (const change of deletionsFirst(plan.changes)) {
    const reason = files.obstacle(change, deleted);
    if (reason !== undefined) reasons.set(change.path, reason);
    else if (!change.to) deleted.add(change.path);
    await pace();
  }
  return {
    ...plan,
    changes: plan.changes.filter(({ path }) => !reasons.has(path)).sort(byPath),
    left: [...plan.left, ...Array.from(reasons, ([path, reason]) => ({ path, reason }))].sort(byPath),
  };
}

const byPath = (one: { path: string }, other: { path: string }): number => (one.path < other.path ? -1 : 1);
