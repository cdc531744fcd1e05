import { pacer } from '../../disk/pace';
import { listFolder, statIfPresent } from '../../disk/read';
import { remove } from '../../disk/write';
import { CheckoutCache } from './checkoutCache';
import { objectFiles, writeChecked } from './objectFiles';
import { asLines, checkedId, objectSizes } from './objects';
import { isObjectId, type Repository } from './repository';
import { UndoLog } from './undoLog';

/** A file takes at least one block of the disk. */
const BLOCK_BYTES = 4096;
const LEAST_WORTH_PACKING = 1024 * 1024;
/** Every snapshot looks at each single object, so their number has a limit of its own. */
const MOST_LOOSE_OBJECTS = 3000;

/** Packing rewrites the whole pack, so it waits until the single objects take a quarter as much room. */
export function needsPacking(repository: Repository): boolean {
  const bytesIn = (paths: string[]): number =>
    paths.reduce(
      (sum, path) => sum + Math.max(statIfPresent(repository.path('objects', path))?.size ?? 0, BLOCK_BYTES),
      0,
    );
  const files = objectFiles(repository);
  const loose = files.filter((path) => !path.startsWith('pack/'));
  const packed = bytesIn(files.filter((path) => path.startsWith('pack/')));
  return loose.length > MOST_LOOSE_OBJECTS || bytesIn(loose) > Math.max(LEAST_WORTH_PACKING, packed / 4);
}

/**
 * Packs the snapshots that `needed` names and those that an undo needs, and deletes everything else for good.
 * `needed` is asked once no snapshot can be taken any more.
 */
export async function collect(repository: Repository, needed: () => Iterable<string>): Promise<void> {
  if (!repository.exists()) return;
  await writeChecked(repository, async () => {
    repository.refuseLinkedObjects();
    const kept = await withUndo(repository, needed());
    // An index must not name objects that are about to go.
    for (const cache of CheckoutCache.all(repository)) if (!kept.has(cache.memory()?.snapshot ?? '')) cache.drop();
    repository.keepOnly(kept);
    const pack = await repository.gitId(['pack-objects', '--revs', '--delta-base-offset', '-q', 'objects/pack/pack'], {
      input: asLines([...kept]),
    });
    // Git only writes the new pack, and Baton deletes the old objects itself. A git process can outlive a killed Baton
    // and its lock, so a git that deleted could remove a snapshot that was taken in the meantime.
    const pace = pacer();
    for (const { name } of listFolder(repository.path('objects', 'pack'))) {
      if (!name.startsWith(`pack-${checkedId(pack)}.`)) remove(repository.path('objects', 'pack', name));
    }
    for (const { name } of listFolder(repository.path('objects'))) {
      if (name !== 'pack' && name !== 'info') remove(repository.path('objects', name));
      await pace();
    }
  });
}

/** About how many bytes would remain after collecting all but these snapshots. */
export async function bytesNeededBy(repository: Repository, snapshots: Iterable<string>): Promise<number> {
  const input = asLines([...(await withUndo(repository, snapshots))]);
  const objects = await repository.git(['rev-list', '--objects', '--no-object-names', '--stdin'], { input });
  const { stdout } = await repository.git(['cat-file', '--buffer', '--batch-check=%(objectsize:disk)'], {
    input: objects.stdout,
  });
  return stdout
    .toString()
    .split('\n')
    .reduce((sum, size) => sum + Number(size), 0);
}

/** Adds the snapshots that an undo needs, and leaves out any that the repository does not have. */
async function withUndo(repository: Repository, snapshots: Iterable<string>): Promise<Set<string>> {
  const undone = new UndoLog(repository).read().records.map(({ before }) => before);
  const wanted = new Set([...snapshots, ...undone].filter(isObjectId));
  return new Set((await objectSizes(repository, [...wanted])).keys());
}
