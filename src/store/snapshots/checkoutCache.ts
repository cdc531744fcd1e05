import * as fs from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../disk/digest';
import { FileError, onFile } from '../../disk/fileError';
import { listFolder, readJson } from '../../disk/read';
import { move, remove, writeJson } from '../../disk/write';
import { asObject, asString } from '../../session/json';
import { asStrings } from './manifest';
import { isObjectId, type Repository } from './repository';

/** What the last snapshot of a checkout learned, so that the next looks only at what changed. */
export interface CheckoutMemory {
  snapshot: string;
  tree: string;
  /** A digest of the ignore rules and the size limit that the index was built under. */
  rules: string;
  /** The repositories inside the checkout. */
  nested: string[];
  /** Files that may change again with no trace in their timestamps. */
  unsettled: string[];
  /** The ignored files that the user tracks all the same, and a digest of what that was worked out from. */
  tracked: string[];
  trackedFrom: string;
}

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
    let saved;
    try {
      saved = asObject(readJson(join(this.folder, 'memory.json')));
    } catch (error) {
      if (error instanceof FileError) return undefined;
      throw error;
    }
    const text = (name: keyof CheckoutMemory): string => asString(saved[name]) ?? '';
    if (!isObjectId(text('snapshot')) || !isObjectId(text('tree'))) return undefined;
    if (!fs.existsSync(this.indexOf(text('snapshot')))) return undefined;
    return {
      snapshot: text('snapshot'),
      tree: text('tree'),
      rules: text('rules'),
      nested: asStrings(saved.nested),
      unsettled: asStrings(saved.unsettled),
      tracked: asStrings(saved.tracked),
      trackedFrom: text('trackedFrom'),
    };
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

  private indexOf(snapshot: string): string {
    return join(this.folder, `${snapshot}.index`);
  }
}
