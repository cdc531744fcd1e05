import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { randomHex } from '../disk/digest';
import { ifPresent } from '../disk/fileError';
import { relativeInside } from '../disk/paths';
import { listFolder, readText, sizeOnDisk } from '../disk/read';
import { appendLines, move, remove, writeJson } from '../disk/write';
import { problemFrom, type Problem } from '../base/problem';
import { isoTime } from '../base/time';
import { IN_CHECKOUT, type StoreFolder } from './layout';
import { readWith, trashManifest, type TrashManifest } from './schemas';

/** What one clear or clean-up moved. */
export interface TrashBatch extends TrashManifest {
  id: string;
}

const exists = (path: string): boolean => ifPresent(path, () => lstatSync(path)) !== undefined;

/** The trash keeps what a clear or a clean-up removed, until it is restored or emptied. */
export class Trash {
  constructor(
    private readonly store: StoreFolder,
    private readonly root: string,
  ) {}

  /** The manifest comes first, so that a crash halfway can be undone like a whole batch. */
  put(what: Omit<TrashManifest, 'at' | 'paths'>, files: readonly string[]): TrashBatch {
    const { root } = this;
    const paths = files.map((file) => this.spell(file));
    const number = (this.list().batches.at(-1)?.number ?? 0) + 1;
    const manifest: TrashManifest = { ...what, at: isoTime(Date.now()), number, root, paths };
    const id = `${manifest.at.replace(/\D/g, '')}-${randomHex(4)}`;
    writeJson(this.manifestFile(id), manifest);
    files.forEach((file, index) => move(file, this.slot(id, index, file)));
    return { id, ...manifest };
  }

  /** Oldest first. */
  list(): { batches: TrashBatch[]; problems: Problem[] } {
    const batches: TrashBatch[] = [];
    const problems: Problem[] = [];
    for (const { name: id } of listFolder(this.folder())) {
      try {
        const manifest = readWith(trashManifest, this.manifestFile(id));
        if (manifest) batches.push({ id, ...manifest });
      } catch (error) {
        problems.push(problemFrom(error, join(this.folder(), id)));
      }
    }
    return { batches: batches.sort((a, b) => (a.number ?? 0) - (b.number ?? 0) || a.id.localeCompare(b.id)), problems };
  }

  /** Where a path of a manifest leads. `root` is the present place of the workspace that the batch came from. */
  locate(path: string, root: string): string {
    const inStore = path.startsWith(`${IN_CHECKOUT}/`);
    return inStore ? resolve(this.store.folder, path.slice(IN_CHECKOUT.length + 1)) : resolve(root, path);
  }

  /**
   * Moves a batch back, and returns the paths that stay in the trash because something newer is in their place.
   * `destination` locates and vets each path, since a manifest can come with a cloned repository.
   */
  restore({ id, ...manifest }: TrashBatch, destination: (path: string) => string): string[] {
    const moves = manifest.paths.map((path, index) => ({
      from: this.slot(id, index, path),
      to: destination(path),
    }));
    const blocked: string[] = [];
    for (const { from, to } of moves.reverse().filter(({ from }) => exists(from))) {
      if (!exists(to)) move(from, to);
      else if (to.endsWith('.jsonl') && lstatSync(from).isFile()) rejoinJournal(from, to);
      else blocked.push(to);
    }
    if (blocked.length > 0) writeJson(this.manifestFile(id), { ...manifest, undone: true });
    else remove(dirname(this.manifestFile(id)));
    return blocked;
  }

  size(): number {
    return sizeOnDisk(this.folder());
  }

  empty(): void {
    // The trash is renamed first, so that a crash cannot leave half a batch to undo.
    const doomed = this.store.path('trash-emptying');
    remove(doomed);
    if (exists(this.folder())) move(this.folder(), doomed);
    remove(doomed);
  }

  /** A file of the store is spelled as if the store lay in the checkout, so that a batch can move with its store. */
  private spell(file: string): string {
    const inStore = relativeInside(this.store.folder, file);
    return inStore === undefined ? relative(this.root, file).split(sep).join('/') : `${IN_CHECKOUT}/${inStore}`;
  }

  private folder(): string {
    return this.store.path('trash');
  }

  private manifestFile(id: string): string {
    return this.store.path('trash', id, 'manifest.json');
  }

  private slot(id: string, index: number, path: string): string {
    return join(this.store.path('trash', id), `${index}-${basename(path)}`);
  }
}

/** Both journals hold entries that matter, and the newer ones belong last. */
function rejoinJournal(trashed: string, current: string): void {
  appendLines(trashed, (readText(current) ?? '').split('\n').filter(Boolean));
  move(trashed, current);
}
