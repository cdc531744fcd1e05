import { FileError } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import type { Checkpoint } from '../../model/checkpoint';
import type { CheckpointStore } from '../../store/checkpointStore';
import { SessionIndex } from '../../store/sessionIndex';
import { UndoLog } from '../../store/snapshots/undoLog';
import type { Store } from '../../store/store';
import { startOfTurn } from '../checkpoints/baseline';

/** A snapshot is taken before its checkpoint is written. This is how long that may take. */
const UNRECORDED_MS = 5 * 60_000;

/** Which snapshots the store's records refer to, at one moment. */
export interface SnapshotUse {
  at: number;
  /** The list includes the checkpoints in the trash. */
  checkpoints: Pick<Checkpoint, 'id' | 'snapshot' | 'base'>[];
  /** The starts of the turns that have no closing checkpoint yet. */
  baselines: string[];
  /** When each snapshot was last written into a ledger. */
  recordedAt: Map<string, number>;
  /** Some record could not be read, so a snapshot that none names may still be wanted. */
  damaged: boolean;
  /** The checkpoints that thinning may delete, oldest first. */
  expendable(): Checkpoint[];
}

/** Reads the store itself, since a workspace may list only some sources. A caller that deletes holds the lock. */
export async function readSnapshotUse(store: Store): Promise<SnapshotUse> {
  const index = new SessionIndex();
  await index.refresh(store.current);
  if (index.refusal) throw new FileError(index.refusal.file, index.refusal.cause);
  const trash = store.trash.list();
  const trashed = new Set(trash.batches.flatMap((batch) => batch.checkpoints));
  // A batch that cannot be read may hold any checkpoint.
  const mayBeTrashed = (id: string): boolean => trashed.has(id) || trash.problems.length > 0;
  const unpinned: CheckpointStore[] = [];
  const use: SnapshotUse = {
    at: Date.now(),
    checkpoints: [],
    baselines: [],
    recordedAt: new Map(),
    damaged: new UndoLog(store.snapshots().repository).read().problems.length > 0,
    expendable: () => unpinned.flatMap(expendableIn).sort((one, other) => one.createdAt.localeCompare(other.createdAt)),
  };
  const pace = pacer();
  for (const { record: session } of index.all()) {
    use.damaged ||= !session;
    if (!session) continue;
    const checkpointStore = store.session(session).checkpoints;
    const present = new Set([...checkpointStore.list().map(({ id }) => id), ...checkpointStore.withoutData()]);
    const nextBase = startOfTurn(checkpointStore).base;
    use.damaged ||= checkpointStore.problems().length > 0;
    if (!session.pinned) unpinned.push(checkpointStore);
    for (const record of checkpointStore.records()) {
      if (record.type === 'export' || record.snapshot === null) continue;
      const at = record.type === 'baseline' ? record.at : record.createdAt;
      use.recordedAt.set(record.snapshot, Math.max(Date.parse(at), use.recordedAt.get(record.snapshot) ?? 0));
      if (record.type === 'baseline' && at === nextBase?.at) use.baselines.push(record.snapshot);
      if (record.type === 'checkpoint' && (present.has(record.id) || mayBeTrashed(record.id)))
        use.checkpoints.push(record);
    }
    await pace();
  }
  const known = new Set(use.checkpoints.map(({ id }) => id));
  use.damaged ||= [...trashed].some((id) => !known.has(id));
  return use;
}

/** `takenAt` tells when each stored snapshot was last taken. */
export function neededSnapshots(
  use: SnapshotUse,
  takenAt: ReadonlyMap<string, number>,
  without: readonly Checkpoint[] = [],
): string[] {
  const dropped = new Set(without.map(({ id }) => id));
  const unaccounted = [...takenAt].filter(([snapshot, taken]) => {
    const recorded = use.recordedAt.get(snapshot);
    if (recorded === undefined && use.damaged) return true;
    return Math.floor(taken) > Math.max(recorded ?? 0, use.at - UNRECORDED_MS);
  });
  return [
    ...use.checkpoints.flatMap(({ id, snapshot, base }) =>
      dropped.has(id) ? [] : [snapshot ?? [], base?.snapshot ?? []].flat(),
    ),
    ...use.baselines,
    ...unaccounted.map(([snapshot]) => snapshot),
  ];
}

/** Thinning spares the last checkpoint with files, and any that the user made, labelled or annotated. */
function expendableIn(checkpointStore: CheckpointStore): Checkpoint[] {
  return checkpointStore
    .list()
    .filter(({ hasSnapshot }) => hasSnapshot)
    .slice(0, -1)
    .filter(({ id, reason, label }) => reason !== 'manual' && label === null && !checkpointStore.isAnnotated(id));
}
