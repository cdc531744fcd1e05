import { join } from 'node:path';
import { relativeInside } from '../../disk/paths';
import type { Checkpoint, FileDiff } from '../../model/checkpoint';
import type { Session } from '../../model/session';
import { attempt } from '../../base/problem';
import { listOf } from '../../base/text';
import { agentFolders, sourceById } from '../../sources';
import { toFileDiff } from '../../store/snapshots/differences';
import type { Skipped } from '../../store/snapshots/manifest';
import { planRestore, planRevert, type Plan } from '../../store/snapshots/plan';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import type { Found } from '../sessions/find';
import { baseOf, checkoutOf, LATE_BASE_NOTE } from './diff';
import { filesMergedIn, gitWarnings } from './gitCosts';
import { ownersIn, periodOf, workingWarning, type Ownership } from './owners';
import { settingCosts } from './settingCosts';
import { renamedIgnoredFiles, unheldEdits, type Interval } from './unheld';

const NAMED_FILES = 5;
const RENAMED = 'it may be an ignored file under a new name, which Baton could not bring back';
export const AGENTS_OWN = 'it lies in an agent’s own folder';

/** `change` is what will happen to the file. The remark says what else that costs, or why the file is not ticked. */
export type PreviewFile = FileDiff & Ownership & { remark?: string };
export type Conflict = Skipped & Ownership;

/** A restore or revert, fixed and not yet carried out. */
export interface Preview {
  action: 'restore' | 'revert';
  /** For the files that came with a shared session, the id is the session's. */
  checkpoint: Pick<Checkpoint, 'id' | 'label' | 'title'>;
  isShared?: boolean;
  session: Session;
  files: PreviewFile[];
  conflicts: Conflict[];
  /** Files that stay as they are, since Baton has no copy or changing them could lose something. */
  left: Skipped[];
  /** A warning, where an agent is at work in the checkout. */
  working: string | null;
  /** The user should have read these before any file changes. */
  warnings: string[];
  notes: string[];
  plan: Plan;
}

/** Changes no file of the user's. */
export async function previewChanges(
  workspace: Workspace,
  action: Preview['action'],
  target: Required<Found>,
): Promise<Preview> {
  const { session, checkpoint } = target;
  const { plan, interval, gone } = await planFor(workspace, action, checkpoint);
  const { checkout } = plan;
  const { env } = workspace.scope;
  const isRevert = action === 'revert';
  const owners = await ownersIn(
    workspace,
    { ...session, checkout },
    interval.period,
    isRevert ? checkpoint.doubtful : [],
  );
  const renamed = renamedIgnoredFiles(interval, plan.changes);
  const isAgents = inAgentFolders(workspace, checkout);
  const reasonToSpare = (path: string): string | undefined =>
    isAgents(path) ? AGENTS_OWN : renamed.likely.has(path) ? RENAMED : undefined;
  const spared = plan.changes.flatMap(({ path }) =>
    [reasonToSpare(path) ?? []].flat().map((reason) => ({ path, reason })),
  );
  const changes = plan.changes.filter(({ path }) => reasonToSpare(path) === undefined);

  const git = <T>(ask: () => Promise<T>): Promise<T | undefined> => bestEffort(workspace, 'Asking git', ask);
  const mergedIn = isRevert ? await git(() => filesMergedIn(checkout, env, interval.period)) : undefined;
  const byUser = gone === undefined ? await editedBetweenTurns(workspace, target, plan) : new Set();
  const settings = await settingCosts(workspace.store.snapshots().repository, changes);
  const doubtOf = ({ path, change }: FileDiff): string | undefined => {
    if (owners.own.paths.has(path)) return undefined;
    if (mergedIn?.has(path)) return 'git only merged it in';
    const mayBeCopy = isRevert && change === 'deleted' && renamed.vanished.length > 0;
    return mayBeCopy ? `it may hold what ${listOf(renamed.vanished, NAMED_FILES)} held` : undefined;
  };
  const files = changes.map(toFileDiff).map((file): PreviewFile => {
    const { owner, ticked } = owners.of(file.path);
    const doubt = doubtOf(file);
    const isUsers =
      byUser.has(file.path) && file.change !== 'added' && !owner?.sessions.some((key) => key !== session.key);
    const remarks = [
      doubt,
      settings.get(file.path),
      isUsers && `holds an edit of yours, which ${isRevert ? 'stays' : 'goes too'}`,
    ];
    const remark = remarks.filter(Boolean).join('; ') || undefined;
    return { ...file, owner, ticked: ticked && doubt === undefined && gone === undefined, remark };
  });

  const listed = new Set([...plan.changes, ...plan.conflicts, ...plan.left].map(({ path }) => path));
  const unheld = unheldEdits(interval, owners).filter(({ path }) => !listed.has(path));
  const then = attempt([], checkpoint.id, () => workspace.store.session(session).checkpoints.data(checkpoint.id).git);
  return {
    action,
    checkpoint,
    session,
    files,
    conflicts: plan.conflicts.map((conflict) => ({ ...conflict, ...owners.of(conflict.path) })),
    left: [...plan.left, ...spared, ...unheld],
    working: workingWarning(workspace, checkout),
    warnings: [
      ...(gone === undefined
        ? []
        : [`It was made in ${gone}, which is no longer a checkout here. The files that you tick go to ${checkout}.`]),
      ...((await git(() => gitWarnings(checkout, env, then, checkpoint.createdAt))) ?? []),
      ...Array.from(settings, ([path, cost]) => `Changing ${path} ${cost}.`),
    ],
    notes: [
      ...(checkout === workspace.root ? [] : [`These are the files in ${checkout}.`]),
      ...(isRevert && checkpoint.base?.late ? [LATE_BASE_NOTE] : []),
    ],
    plan: { ...plan, changes },
  };
}

/** An agent's transcripts and settings are never put back, since that would cut its sessions short. */
export function inAgentFolders({ scope }: Workspace, checkout: string): (path: string) => boolean {
  // A worktree that an agent keeps in its own folder is a project like any other.
  const folders = agentFolders(scope).filter((folder) => relativeInside(checkout, folder) !== undefined);
  return (path) => folders.some((folder) => relativeInside(folder, join(checkout, path)) !== undefined);
}

async function planFor(
  workspace: Workspace,
  action: Preview['action'],
  checkpoint: Checkpoint,
): Promise<{ plan: Plan; interval: Interval; gone?: string }> {
  const { id, snapshot, createdAt, filesNote } = checkpoint;
  if (snapshot === null) throw new Error(`${id} holds no files. ${filesNote ?? ''}`.trim());
  const { checkout, gone } = await checkoutOf(workspace, { ...checkpoint, snapshot });
  const snapshots = workspace.store.snapshots();
  if (action === 'restore') {
    const plan = await planRestore(snapshots, checkout, snapshot);
    const [before, after] = [await snapshots.manifestOf(snapshot), await snapshots.manifestOf(plan.present)];
    return {
      plan,
      gone,
      interval: { checkout, before, after, period: { since: checkpoint.span?.until ?? createdAt } },
    };
  }
  const base = await baseOf(workspace, checkpoint);
  if (base === null) {
    throw new Error(
      `${id} cannot be reverted: there is no snapshot from before it. Restore another checkpoint instead.`,
    );
  }
  const plan = await planRevert(snapshots, checkout, base, snapshot);
  const [before, after] = [await snapshots.manifestOf(base), await snapshots.manifestOf(snapshot)];
  return { plan, gone, interval: { checkout, before, after, period: periodOf(checkpoint) } };
}

/** Finds the files that changed after a checkpoint, between the end of one turn and the start of the next. */
async function editedBetweenTurns(
  workspace: Workspace,
  { session, checkpoint }: Required<Found>,
  plan: Plan,
): Promise<Set<string>> {
  const paths = new Set<string>();
  if (!sourceById(session.source)?.hasTurns || plan.changes.length === 0) return paths;
  const snapshots = workspace.store.snapshots();
  const addGap = async (end: string | undefined, start: string): Promise<void> => {
    const isComparable =
      end !== undefined && end !== start && (await snapshots.has(end)) && (await snapshots.has(start));
    for (const { path } of isComparable ? await snapshots.compare(end, start) : []) paths.add(path);
  };
  const all = workspace.store.session(session).checkpoints.records();
  let end: string | undefined;
  for (const record of all.slice(all.findIndex((one) => 'id' in one && one.id === checkpoint.id))) {
    if (record.type === 'export' || record.checkout !== checkpoint.checkout) continue;
    if (record.type === 'baseline') await addGap(end, record.snapshot);
    // A checkpoint without a span was not made at a turn's end.
    if (record.type === 'baseline' || record.span) end = (record.type === 'checkpoint' && record.snapshot) || undefined;
  }
  await addGap(end, plan.present);
  return paths;
}
