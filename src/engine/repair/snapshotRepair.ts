import { existsSync } from 'node:fs';
import { isLocked } from '../../disk/lock';
import { mask } from '../../analysis/secrets/mask';
import type { Problem } from '../../base/problem';
import { listOf, plural } from '../../base/text';
import { replaceLog } from '../../store/recordLog';
import type { LedgerRecord } from '../../store/schemas';
import { Losses } from '../../store/snapshots/losses';
import { keepVersions } from '../../store/snapshots/manifest';
import { writeChecked } from '../../store/snapshots/objectFiles';
import { objectSizes, readWhatIsSound, writeObject } from '../../store/snapshots/objects';
import { isObjectId, Repository } from '../../store/snapshots/repository';
import { versionsIn } from '../../store/snapshots/differences';
import { UndoLog } from '../../store/snapshots/undoLog';
import type { Store } from '../../store/store';
import type { Workspace } from '../../catalog/workspace';
import { captureFiles } from '../checkpoints/capture';
import { readSnapshotUse } from '../files/snapshotUse';
import { storeTransaction, type Transaction } from '../transaction';

const NAMED_FILES = 10;
const ALL_LOST = 'No snapshot: it was damaged.';

/** Finds what the checkpoints and the undo records need and the snapshots no longer hold. */
async function survey(store: Store): Promise<{ losses: Losses; problems: Problem[] }> {
  const { repository } = store.snapshots();
  const { checkpoints, baselines } = await readSnapshotUse(store);
  const undos = new UndoLog(repository).read().records;
  const own = [...checkpoints.flatMap(({ snapshot }) => snapshot ?? []), ...undos.map(({ before }) => before)];
  const bases = [...checkpoints.flatMap(({ base }) => base?.snapshot ?? []), ...baselines];
  const losses = await Losses.in(repository, repository.exists() ? [...own, ...bases].filter(isObjectId) : []);
  // A base may have been deleted on purpose, with the checkpoint that it was the snapshot of.
  const whole = new Set(own.filter((snapshot) => !losses.of(snapshot)));
  const paths = new Set([...own, ...bases].flatMap((snapshot) => losses.of(snapshot) ?? []));
  const causes = [
    whole.size > 0 && `it has lost ${plural(whole.size, 'snapshot')}`,
    paths.size > 0 && mask(`it has lost a copy of ${listOf([...paths], NAMED_FILES)}`),
  ];
  return { losses, problems: causes.flatMap((cause) => (cause ? [{ file: repository.folder, cause }] : [])) };
}

export async function lostFromSnapshots(store: Store): Promise<Problem[]> {
  const { repository } = store.snapshots();
  if (repository.exists()) repository.open();
  return (await survey(store)).problems;
}

/** Tells of a checkout's last restore if that never got to its end. */
export function cutOffRestores(store: Store): Problem[] {
  const { repository } = store.snapshots();
  if (!repository.exists() || isLocked(repository.path('baton.lock'))) return [];
  const log = new UndoLog(repository);
  const latest = new Map(log.read().records.map((record) => [record.checkout, record]));
  return [...latest.values()]
    .filter(({ unfinished }) => unfinished)
    .map(({ number, what, checkout }) => ({
      file: log.fileOf(number),
      cause: `the ${what} in ${checkout} was cut off halfway. Undo it (baton restore --undo), or run it again`,
    }));
}

/** Gets lost objects back from the working files and from the user's own repository. Returns what stays lost. */
export async function repairSnapshots(workspace: Workspace): Promise<string[]> {
  const { store, scope } = workspace;
  const { repository } = store.snapshots();
  if (repository.exists()) await writeChecked(repository, () => mendRefs(repository), true);
  if ((await lostFromSnapshots(store)).length === 0) return [];
  for (const checkout of scope.checkouts.filter((path) => existsSync(path))) await captureFiles(workspace, checkout);
  return storeTransaction(workspace, (tx) =>
    writeChecked(repository, async () => {
      let { losses } = await survey(store);
      while (await borrowFromUser(store, losses.missingObjects())) ({ losses } = await survey(store));
      return [...(await mendLedgers(tx, losses)), ...(await mendUndoRecords(repository, losses))];
    }),
  );
}

function mendRefs(repository: Repository): void {
  for (const name of [...repository.kept().keys()].filter(isObjectId))
    repository.put(`refs/snapshots/${name}`, `${name}\n`);
}

/** An object is named by its content, so the user's repository has the very same one if it was ever committed. */
async function borrowFromUser(store: Store, ids: readonly string[]): Promise<boolean> {
  const commonDir = store.location.repository?.commonDir;
  if (commonDir === undefined) return false;
  const { repository } = store.snapshots();
  const borrowsFrom = new Repository(commonDir, repository.env);
  const found = await readWhatIsSound(new Repository(repository.folder, repository.env, { borrowsFrom }), ids);
  for (const { type, bytes } of found) writeObject(repository, type, bytes);
  return found.length > 0;
}

/** Points each record at a snapshot of what is left. Returns a sentence for each checkpoint that has lost files. */
async function mendLedgers(tx: Transaction, losses: Losses): Promise<string[]> {
  const { workspace } = tx;
  const { store } = workspace;
  const gone: string[] = [];
  const mendBase = async <T extends { snapshot: string }>(base: T): Promise<T> => ({
    ...base,
    snapshot: (await losses.mend(base.snapshot)) ?? base.snapshot,
  });
  const needed = new Set((await readSnapshotUse(store)).checkpoints.map(({ id }) => id));
  const mend = async (record: LedgerRecord): Promise<LedgerRecord> => {
    if (record.type === 'baseline') return mendBase(record);
    if (record.type === 'export' || record.snapshot === null || !needed.has(record.id)) return record;
    if (!losses.wasAskedFor(record.snapshot)) return record;
    const lost = losses.of(record.snapshot);
    const base = lost && record.base ? await mendBase(record.base) : null;
    if (lost?.length === 0) return { ...record, base };
    const note = lost ? mask(`Damaged, and left out: ${listOf(lost, NAMED_FILES)}.`) : ALL_LOST;
    gone.push(`${record.id} (${record.label ?? record.title}): ${note}`);
    const snapshot = (await losses.mend(record.snapshot)) ?? null;
    return { ...record, snapshot, base, filesNote: [record.filesNote, note].filter(Boolean).join(' ') };
  };
  for (const session of workspace.storedSessions()) {
    const { folder, markChanged } = tx.writer(session);
    const records = folder.checkpoints.records();
    const mended: LedgerRecord[] = [];
    for (const record of records) mended.push(await mend(record));
    if (JSON.stringify(mended) === JSON.stringify(records)) continue;
    replaceLog(folder.checkpoints.ledger.locate(), mended);
    markChanged();
  }
  return gone;
}

async function mendUndoRecords(repository: Repository, losses: Losses): Promise<string[]> {
  const log = new UndoLog(repository);
  const gone: string[] = [];
  for (const record of log.read().records.filter(({ before }) => losses.of(before)?.length !== 0)) {
    const held = await objectSizes(repository, versionsIn(record.changes));
    const changes = record.changes.filter(({ from }) => !from || held.has(from.blob));
    const lost = record.changes.filter((change) => !changes.includes(change)).map(({ path }) => path);
    if (lost.length > 0)
      gone.push(mask(`An undo of the ${record.what} cannot bring back ${listOf(lost, NAMED_FILES)}.`));
    log.save({ ...record, changes, before: await keepVersions(repository, held.keys()) });
  }
  return gone;
}
