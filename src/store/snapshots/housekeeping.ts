import { pacer } from '../../disk/pace';
import { listFolder } from '../../disk/read';
import { remove } from '../../disk/write';
import { CheckoutCache } from './checkoutCache';
import { asLines, checkedId, objectSizes } from './objects';
import { isObjectId, type Repository } from './repository';
import { UndoLog } from './undoLog';

const LOOSE_OBJECTS = 3000;

/** Whether enough single objects have piled up to be worth packing. Like git, it judges by one of their 256 folders. */
export const needsPacking = (repository: Repository): boolean =>
  listFolder(repository.path('objects', '17')).length > LOOSE_OBJECTS / 256;

/**
 * Packs the snapshots that `needed` names and those that an undo needs, and deletes everything else for good.
 * `needed` is asked once no snapshot can be taken any more.
 */
export async function collect(repository: Repository, needed: () => Iterable<string>): Promise<void> {
  if (!repository.exists()) return;
  await repository.write(async () => {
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
