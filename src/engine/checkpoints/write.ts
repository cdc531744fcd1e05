import type { Checkpoint, CheckpointReason, Coverage, FileDiff } from '../../model/checkpoint';
import { checkpointTitle, renderCheckpoint } from '../../render/formats/checkpointText';
import { mask } from '../../analysis/secrets/mask';
import type { Session } from '../../model/session';
import { emptyState, type State } from '../../model/state';
import { listOf, oneLine } from '../../base/text';
import { isoTime } from '../../base/time';
import type { CheckpointRecord } from '../../store/schemas';
import type { TurnWork } from '../../catalog/recentTurns';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { namedByOthers } from '../files/owners';
import { startIn } from './baseline';
import type { CapturedFiles } from './capture';
import { memoryOf } from '../sessions/memory';
import type { Transaction } from '../transaction';

/** A generator or a checkout of another branch can change thousands of files, which nobody reads as a list. */
const RECORDED_FILES = 200;
const NAMED_FILES = 5;

/** A session at one point of its log. */
export interface Moment {
  state: State;
  covers: Coverage;
  turn: TurnWork | undefined;
}

export interface CheckpointRequest {
  reason: CheckpointReason;
  label?: string;
  trigger?: string;
  /** The default is the session as it is now. */
  moment?: Moment;
  span?: Checkpoint['span'];
  /** Picks the changed files that may not be the turn's doing, besides those that its baseline doubts. */
  isDoubtful?: (path: string) => boolean;
}

export async function writeCheckpoint(
  tx: Transaction,
  session: Session,
  request: CheckpointRequest,
  { snapshot, checkout, filesNote, git }: CapturedFiles,
): Promise<Checkpoint> {
  const { workspace } = tx;
  const { reason, label, trigger, span } = request;
  const checkpointStore = workspace.store.session(session).checkpoints;
  const { state, covers, turn } = request.moment ?? (await presentMoment(workspace, session));
  const previous = checkpointStore.list().at(-1);
  const before =
    previous && (await bestEffort(workspace, 'Reading the last checkpoint', () => checkpointStore.data(previous.id)));
  const start = snapshot === null || checkout === undefined ? undefined : startIn(workspace, { ...session, checkout });
  const base = start?.base ?? null;
  const diffs = await changedFiles(workspace, base?.snapshot, snapshot);
  const named = new Set(turn?.edits);
  const early = new Set(start?.open?.doubtful);
  const isDoubtful = ({ path }: FileDiff): boolean =>
    (early.has(path) && !named.has(path)) || request.isDoubtful?.(path) === true;
  const doubtful = diffs?.filter(isDoubtful).map(({ path }) => path) ?? [];
  const certain = diffs?.filter((diff) => !isDoubtful(diff));
  // Other sessions are read only for a change that this turn's own record does not explain.
  const theirs =
    base && certain?.some(({ path }) => !named.has(path))
      ? await bestEffort(workspace, 'Reading the other sessions', () =>
          namedByOthers(workspace, session, { since: base.at }),
        )
      : undefined;
  const snapshotDiffers = base !== null && snapshot !== (previous?.snapshot ?? base.snapshot);
  const record: CheckpointRecord = {
    type: 'checkpoint',
    id: checkpointStore.newId(),
    createdAt: isoTime(Date.now()),
    reason,
    label: oneLine(mask(label ?? '')) || null,
    title: checkpointTitle(state, before?.state ?? emptyState(), snapshotDiffers),
    covers,
    snapshot,
    checkout,
    base,
    filesNote: [filesNote, doubtful.length > 0 && doubtNote(doubtful)].filter(Boolean).join(' ') || null,
    // The record keeps the changed files, so that a working memory knows of a command's edits without running git.
    changed: certain
      ?.filter(({ path }) => named.has(path) || !theirs?.has(path))
      .slice(0, RECORDED_FILES)
      .map(({ path, change }) => ({ path: mask(path), deleted: change === 'deleted' })),
    doubtful: doubtful.length > 0 ? doubtful : undefined,
    span,
    trigger,
  };
  const checkpoint = checkpointStore.describe(record);
  tx.saveHead(session);
  const memory = await memoryOf(workspace, session, { state, checkpoints: [...checkpointStore.everMade(), record] });
  const markdown = renderCheckpoint({ checkpoint, session, memory });
  tx.writer(session).addCheckpoint(record, { state, git, sessionTitle: session.title }, markdown);
  tx.noteCheckpointChange(session);
  return checkpoint;
}

export async function presentMoment(workspace: Workspace, session: Session): Promise<Moment> {
  const log = await workspace.log(session);
  return { state: log.state(), covers: log.coverage(), turn: structuredClone(log.tally.turn) };
}

const doubtNote = (paths: readonly string[]): string =>
  mask(
    `Doubtful: ${listOf(paths, NAMED_FILES)}. Baton cannot tell this turn’s changes there from those before or after it.`,
  );

async function changedFiles(
  workspace: Workspace,
  base: string | undefined,
  snapshot: string | null,
): Promise<FileDiff[] | undefined> {
  if (!base || !snapshot || base === snapshot) return undefined;
  return bestEffort(workspace, 'Comparing the snapshot', async () => {
    const snapshots = workspace.store.snapshots();
    return (await snapshots.has(base)) ? snapshots.compare(base, snapshot) : [];
  });
}
