import { resolve } from 'node:path';
import { pacer } from '../../disk/pace';
import { filesBelow } from '../../disk/read';
import { shareFile } from '../../disk/write';
import { damagedPath } from '../layout';
import { manifestIn } from '../snapshots/manifest';
import { readWhatIsSound } from '../snapshots/objects';
import { isObjectId, type Repository } from '../snapshots/repository';
import { UndoLog } from '../snapshots/undoLog';
import type { FileMerger } from './fileMerger';

/** Gives the folder that each of the arriving snapshots was taken of. */
export type CheckoutsOf = (snapshots: readonly string[]) => Promise<Map<string, string>>;

const OBJECT_OR_REF =
  /^(?:objects\/(?:[0-9a-f]{2}\/[0-9a-f]{38}|pack\/pack-\w+\.(?:pack|idx))|refs\/snapshots\/\w{40})$/;

/** Brings over the objects, the refs and the undo records. The rest of a repository is settings and caches. */
export async function mergeSnapshots(files: FileMerger, theirs: Repository, ours: Repository): Promise<CheckoutsOf> {
  const checkoutsOf: CheckoutsOf = async (snapshots) => {
    const ids = [...new Set(snapshots)].filter(isObjectId);
    // A snapshot that cannot be read is left to `doctor`.
    const commits = await readWhatIsSound(ours, ids);
    const recorded = new Map(commits.map(({ id, bytes }) => [id, manifestIn(bytes)?.checkout]));
    return new Map(ids.map((id) => [id, resolve(theirs.folder, recorded.get(id) ?? files.from.checkout)]));
  };
  if (!theirs.exists()) return checkoutsOf;
  await ours.write(async () => {
    const pace = pacer();
    // Git takes up a pack once its index is there, so the indexes come last.
    const paths = filesBelow(theirs.folder).filter((path) => OBJECT_OR_REF.test(path));
    for (const path of paths.sort((a, b) => Number(a.endsWith('.idx')) - Number(b.endsWith('.idx')))) {
      files.keepIfMissing(`snapshots/${path}`);
      await pace();
    }
    await mergeUndoLogs(files, new UndoLog(theirs), new UndoLog(ours), checkoutsOf);
  });
  return checkoutsOf;
}

async function mergeUndoLogs(
  files: FileMerger,
  theirs: UndoLog,
  ours: UndoLog,
  checkoutsOf: CheckoutsOf,
): Promise<void> {
  const { records, problems } = theirs.read();
  const known = new Set(ours.read().records.map(({ at, before }) => `${at} ${before}`));
  const checkouts = await checkoutsOf(records.map(({ before }) => before));
  for (const record of records.filter(({ at, before }) => !known.has(`${at} ${before}`))) {
    const checkout = checkouts.get(record.before) ?? record.checkout;
    ours.add(record.workspace ? record : { ...record, checkout, workspace: files.from.checkout });
  }
  for (const { file } of problems) shareFile(file, damagedPath(files.into.folder, file));
}
