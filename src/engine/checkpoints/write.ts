import { TURN_CLOSING_REASONS, type Checkpoint, type CheckpointReason } from '../../model/checkpoint';
import { checkpointTitle, renderCheckpoint } from '../../render/formats/checkpointText';
import { mask } from '../../analysis/secrets/mask';
import type { Session } from '../../model/session';
import { emptyState } from '../../model/state';
import { oneLine } from '../../base/text';
import { isoTime } from '../../base/time';
import type { CheckpointStore } from '../../store/checkpointStore';
import type { CheckpointRecord } from '../../store/schemas';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import type { CapturedFiles } from './capture';
import { memoryOf } from '../sessions/memory';
import type { Transaction } from '../transaction';

/** A generator or a checkout of another branch can change thousands of files, which nobody reads as a list. */
const RECORDED_FILES = 200;

export interface CheckpointRequest {
  reason: CheckpointReason;
  label?: string;
  trigger?: string;
}

export async function writeCheckpoint(
  tx: Transaction,
  session: Session,
  { reason, label, trigger }: CheckpointRequest,
  { snapshot, checkout, filesNote, git }: CapturedFiles,
): Promise<Checkpoint> {
  const { workspace } = tx;
  const checkpointStore = workspace.store.session(session).checkpoints;
  const log = await workspace.log(session);
  const [state, covers] = [log.state(), log.coverage()];
  const previous = checkpointStore.list().at(-1);
  const before =
    previous && (await bestEffort(workspace, 'Reading the last checkpoint', () => checkpointStore.data(previous.id)));
  const base = snapshot === null ? null : currentBase(checkpointStore);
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
    filesNote,
    changed: await changedFiles(workspace, base?.snapshot, snapshot),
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

/** The record keeps the changed files, so that a working memory knows of a command's edits without running git. */
async function changedFiles(
  workspace: Workspace,
  base: string | undefined,
  snapshot: string | null,
): Promise<CheckpointRecord['changed']> {
  if (!base || !snapshot || base === snapshot) return undefined;
  const diffs = await bestEffort(workspace, 'Comparing the snapshot', async () => {
    const snapshots = workspace.store.snapshots();
    return (await snapshots.has(base)) ? snapshots.compare(base, snapshot) : [];
  });
  return diffs
    ?.slice(0, RECORDED_FILES)
    .map(({ path, change }) => ({ path: mask(path), deleted: change === 'deleted' }));
}

/** The base is the start of the turn under way, else the session's previous snapshot, even a cleared one. */
export function currentBase(checkpointStore: CheckpointStore): Checkpoint['base'] {
  let base: Checkpoint['base'] = null;
  let inTurn = false;
  for (const record of checkpointStore.ledger.read().records) {
    if (record.type === 'baseline') {
      base = { snapshot: record.snapshot, at: record.at, late: record.late };
      inTurn = record.turn;
    } else if (record.type === 'checkpoint') {
      inTurn &&= !TURN_CLOSING_REASONS.includes(record.reason);
      if (record.snapshot !== null && !inTurn) base = { snapshot: record.snapshot, at: record.createdAt, late: false };
    }
  }
  return base;
}
