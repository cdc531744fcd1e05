import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { digest } from '../../disk/digest';
import { FileError, onFile } from '../../disk/fileError';
import { listFolder } from '../../disk/read';
import { move, remove, writeJson } from '../../disk/write';
import { readWith } from '../schemas';
import { permissionsSchema } from './manifest';
import { endsInChecksum } from './objectFiles';
import { isObjectId, type Repository } from './repository';

const objectId = z.string().check(z.refine(isObjectId));
const paths = z.array(z.string());

/** The memory holds what the last snapshot of a checkout learned, so that the next looks only at what changed. */
const checkoutMemory = z.object({
  snapshot: objectId,
  tree: objectId,
  /** This is a digest of the ignore rules and the size limit that the index was built under. */
  rules: z.string(),
  /** These folders of the checkout are repositories. */
  nested: paths,
  /** These files may change again with no trace in their timestamps. */
  unsettled: paths,
  /** The user tracks these files although they are ignored. `trackedFrom` is a digest of the list's inputs. */
  tracked: paths,
  trackedFrom: z.string(),
  /** These files and folders are closed to other users. */
  private: permissionsSchema,
  /** These files were changed so shortly before that git may not notice a change of their permissions. */
  recent: paths,
  takenAt: z.number(),
});
export type CheckoutMemory = z.infer<typeof checkoutMemory>;

/** A checkout's index and memory. Losing them costs only time. */
export class CheckoutCache {
  private constructor(private readonly folder: string) {}

  /** The name depends on where the store is on this disk, so an index that came with a clone is never used. */
  static of(repository: Repository, checkout: string): CheckoutCache {
    const { ino } = onFile(repository.folder, () => fs.statSync(repository.folder, { bigint: true }));
    return new CheckoutCache(repository.path('checkouts', digest(`${ino}\0${checkout}`)));
  }

  static all(repository: Repository): CheckoutCache[] {
    const folder = repository.path('checkouts');
    return listFolder(folder).map(({ name }) => new CheckoutCache(join(folder, name)));
  }

  memory(): CheckoutMemory | undefined {
    try {
      const memory = readWith(checkoutMemory, join(this.folder, 'memory.json'));
      return memory && fs.existsSync(this.indexOf(memory.snapshot)) ? memory : undefined;
    } catch (error) {
      // A damaged cache is the same as none, and the next snapshot replaces it.
      if (error instanceof FileError) return undefined;
      throw error;
    }
  }

  /** Git does not check an index that it reads, and a damaged one could give a file another file's content. */
  async soundMemory(): Promise<CheckoutMemory | undefined> {
    const memory = this.memory();
    return memory && (await endsInChecksum(this.indexOf(memory.snapshot))) ? memory : undefined;
  }

  /** Git works on a copy, so a run that is killed leaves the index as it was, and no lock beside it. */
  copyIndex({ snapshot }: CheckoutMemory, to: string): void {
    const index = this.indexOf(snapshot);
    onFile(to, () => {
      fs.copyFileSync(index, to, fs.constants.COPYFILE_FICLONE);
      // Git rereads the files that are no older than its index, so the copy must not look newer.
      const seconds = Math.floor(fs.statSync(index).mtimeMs / 1000);
      fs.utimesSync(to, seconds, seconds);
    });
  }

  save(memory: CheckoutMemory, index: string): void {
    const kept = this.indexOf(memory.snapshot);
    if (fs.existsSync(index)) move(index, kept);
    writeJson(join(this.folder, 'memory.json'), memory);
    for (const { name } of listFolder(this.folder)) {
      if (name !== 'memory.json' && join(this.folder, name) !== kept) remove(join(this.folder, name));
    }
  }

  drop(): void {
    remove(this.folder);
  }

  indexOf(snapshot: string): string {
    return join(this.folder, `${snapshot}.index`);
  }
}
