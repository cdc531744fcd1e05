import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { relativeInside } from '../../disk/paths';
import type { Checkpoint, Drift } from '../../model/checkpoint';
import type { Session } from '../../model/session';
import type { FileState, State } from '../../model/state';
import { isoTime } from '../../base/time';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { checkpointData } from '../checkpoints/contents';
import { commitsSince, type GitPosition } from '../checkpoints/gitPosition';

/** A log's time for an edit and the file's own can be this far apart. */
const CLOCK_SLACK_MS = 2000;

/**
 * How the workspace has moved on since `checkpoint`, or since the session's last checkpoint that looked at it. What the
 * session itself did after that is part of `state`, and no drift.
 */
export async function driftOf(
  workspace: Workspace,
  session: Session,
  state: State,
  now: GitPosition | undefined,
  checkpoint?: Checkpoint,
): Promise<Drift | null> {
  const { checkout } = session;
  if (!existsSync(checkout)) return null;
  const basis =
    checkpoint ?? workspace.checkpoints(session).findLast((item) => item.hasSnapshot || item.reason === 'manual');
  const since = basis?.createdAt ?? isoTime(Date.parse(session.updatedAt) + CLOCK_SLACK_MS);
  const then =
    basis &&
    (await bestEffort(workspace, 'Reading the checkpoint', () => checkpointData(workspace, session, basis)))?.git;
  const differing = await changedSince(workspace, checkout, basis);
  const newCommits = now ? await commitsSince(checkout, workspace.scope.env, { commit: then?.commit, at: since }) : [];

  const modifiedAt = (path: string): number | undefined => {
    const file = join(checkout, path);
    return relativeInside(checkout, file) && existsSync(file) ? statSync(file).mtimeMs : undefined;
  };
  // A tool that saves late does not say when it made an edit, only that it had made it by then.
  const savedAt = workspace.listing(session.key)?.head.isSavedLate ? session.updatedAt : undefined;
  const hasChanged = ({ path, changedAt }: FileState): boolean => {
    // The times of the files here say nothing about a session that ran on another machine.
    if (session.sharedBy) return differing?.has(path) ?? false;
    const time = modifiedAt(path) ?? 0;
    if (changedAt !== null && changedAt > since) return time > Date.parse(savedAt ?? changedAt) + CLOCK_SLACK_MS;
    return differing ? differing.has(path) : Math.floor(time) > Date.parse(since);
  };
  const own = new Set(state.files.map((file) => file.path));
  const others = [...(differing ?? [])].filter((path) => !own.has(path));
  const present = (path: string): boolean => modifiedAt(path) !== undefined;
  const changed = [...state.files.filter(hasChanged).map((file) => file.path), ...others].filter(present);
  const gone = [...state.files.filter((file) => !file.deleted).map((file) => file.path), ...others].filter(
    (path) => !present(path),
  );

  const testedAt = state.lastTest?.at;
  const editedAfterTest = (time: string): boolean =>
    (state.lastChangeAt ?? '') > time || changed.some((path) => (modifiedAt(path) ?? 0) > Date.parse(time));
  const switched = then && now && then.branch !== now.branch;
  return {
    branch: switched
      ? { then: then.branch ?? then.commit.slice(0, 7), now: now.branch ?? now.commit.slice(0, 7) }
      : undefined,
    newCommits,
    changed,
    gone,
    testOutdated: testedAt ? editedAfterTest(testedAt) : false,
  };
}

/** Finds the changed files by the snapshot. It gives undefined where there is no snapshot or no git. */
async function changedSince(
  workspace: Workspace,
  checkout: string,
  basis: Checkpoint | undefined,
): Promise<Set<string> | undefined> {
  const snapshot = basis?.snapshot;
  if (!snapshot) return undefined;
  return bestEffort(workspace, 'Comparing the snapshot', async () => {
    const diffs = await workspace.store.snapshots().compareWithNow(snapshot, checkout);
    return new Set(diffs.map((diff) => diff.path));
  });
}
