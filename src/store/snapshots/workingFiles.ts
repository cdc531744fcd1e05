import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { objectId } from '../../disk/gitObjects';
import { randomHex } from '../../disk/digest';
import { retryWhileBusy } from '../../disk/busy';
import { errorCode, ifPresent, onFile, toFileError } from '../../disk/fileError';
import { confined } from '../../disk/paths';
import { listFolder, openFile, signatureOf } from '../../disk/read';
import { flush, makeFolder } from '../../disk/write';
import { MODES, sameVersion, type Change, type Version } from './differences';
import type { Permissions } from './manifest';
import { foldersOf } from './treePaths';

const CHUNK_BYTES = 1024 * 1024;

export const NO_COPY = 'Baton holds no copy of the file that is there now';
export const CHANGED_SINCE = 'it has changed since';

/** The files of one checkout, as a restore reads and writes them: never through a link. */
export class WorkingFiles {
  private readonly names = new Map<string, Set<string>>();

  constructor(readonly checkout: string) {}

  /** A disk that ignores case also finds a file under another spelling. Each folder is listed only once. */
  isSpelled(path: string): boolean {
    let folder = this.checkout;
    return path.split('/').every((name) => {
      const names = this.names.get(folder) ?? new Set(listFolder(folder).map((entry) => entry.name.normalize()));
      this.names.set(folder, names);
      folder = join(folder, name);
      return names.has(name.normalize());
    });
  }

  /** Gives undefined for a missing file, and where a folder on the way is not a real folder. */
  stats(path: string): fs.Stats | undefined {
    return this.fileOnTheWay(path) === undefined ? this.lstat(path) : undefined;
  }

  /** Differs whenever the file may. A folder counts as no file. */
  signature(path: string): string {
    const stats = this.stats(path);
    return signatureOf(stats?.isDirectory() ? undefined : stats);
  }

  /** Gives null where the path holds no file. */
  versionAt(path: string): Version | null {
    const stats = this.stats(path);
    return stats ? this.versionOf(path, stats) : null;
  }

  /** Tells by its bytes whether the path holds exactly this version. */
  holds(path: string, version: Version | null): boolean {
    const stats = this.stats(path);
    if (!stats || stats.isDirectory()) return version === null;
    return version !== null && sameVersion(version, this.versionOf(path, stats));
  }

  /** Says why a change would destroy more than its `from` version. `deleted` names the files that go before it. */
  obstacle({ path, from, to }: Change, deleted: ReadonlySet<string>): string | undefined {
    if (!this.holds(path, from) && !(from === null && this.isAliasOf(path, deleted)))
      return from ? CHANGED_SINCE : NO_COPY;
    if (from || !to) return undefined;
    const above = this.fileOnTheWay(path);
    const inTheWay = above === undefined ? this.filesIn(path) : [above];
    for (const other of inTheWay) if (!deleted.has(other)) return `${other} is in the way`;
    return undefined;
  }

  /** Deletes a file, and the folders that this leaves empty. */
  delete(path: string): void {
    const file = this.writable(path);
    onFile(file, () => fs.unlinkSync(file));
    for (const folder of foldersOf(path).reverse()) {
      try {
        fs.rmdirSync(join(this.checkout, folder));
      } catch {
        // The folder is not empty, or it is in use. Either way it can stay.
        return;
      }
    }
  }

  /** Moves a prepared file into place in one step. */
  install(staged: string, path: string, privateFolders: Permissions): void {
    const file = this.writable(path);
    for (const folder of foldersOf(path)) {
      const closed = privateFolders[folder];
      makeFolder(join(this.checkout, folder), closed === undefined ? undefined : closed | 0o700);
    }
    if (this.lstat(path)?.isDirectory()) this.removeEmptyFolders(path);
    try {
      retryWhileBusy(() => fs.renameSync(staged, file));
    } catch (error) {
      if (errorCode(error) !== 'EXDEV') throw toFileError(file, error);
      onFile(file, () => copyAcrossDisks(staged, file));
    }
  }

  private writable(path: string): string {
    confined(this.checkout, dirname(path));
    return join(this.checkout, path);
  }

  private lstat(path: string): fs.Stats | undefined {
    const file = join(this.checkout, path);
    return ifPresent(file, () => fs.lstatSync(file, { throwIfNoEntry: false }));
  }

  private fileOnTheWay(path: string): string | undefined {
    return foldersOf(path)
      .map((folder) => folder.slice(0, -1))
      .find((name) => this.lstat(name)?.isDirectory() === false);
  }

  /** On a disk that ignores case, `README` is the `readme` that is being deleted. */
  private isAliasOf(path: string, deleted: ReadonlySet<string>): boolean {
    const name = path.toLowerCase();
    return [...deleted].some((other) => other.toLowerCase() === name && this.signature(other) === this.signature(path));
  }

  private *filesIn(path: string): Generator<string> {
    if (!this.lstat(path)?.isDirectory()) return;
    for (const entry of listFolder(join(this.checkout, path))) {
      if (entry.isDirectory()) yield* this.filesIn(`${path}/${entry.name}`);
      else yield `${path}/${entry.name}`;
    }
  }

  private removeEmptyFolders(path: string): void {
    const folder = join(this.checkout, path);
    for (const entry of listFolder(folder)) if (entry.isDirectory()) this.removeEmptyFolders(`${path}/${entry.name}`);
    onFile(folder, () => fs.rmdirSync(folder));
  }

  private versionOf(path: string, stats: fs.Stats): Version | null {
    const file = join(this.checkout, path);
    if (stats.isSymbolicLink()) {
      const target = onFile(file, () => fs.readlinkSync(file, 'buffer'));
      const spelled = process.platform === 'win32' ? Buffer.from(target.toString().replaceAll('\\', '/')) : target;
      return { mode: MODES.link, blob: objectId(spelled) };
    }
    const open = stats.isFile() ? openFile(file) : undefined;
    if (!open) return null;
    try {
      const { size } = open.stats;
      const hash = createHash('sha1').update(`blob ${size}\0`);
      for (let at = 0; at < size; at += CHUNK_BYTES) hash.update(open.read(at, Math.min(CHUNK_BYTES, size - at)));
      const executable = process.platform !== 'win32' && (stats.mode & 0o100) !== 0;
      return { mode: executable ? MODES.executable : MODES.file, blob: hash.digest('hex') };
    } finally {
      open.close();
    }
  }
}

function copyAcrossDisks(staged: string, file: string): void {
  const beside = join(dirname(file), `.baton-${randomHex(8)}.tmp`);
  try {
    fs.cpSync(staged, beside, { verbatimSymlinks: true });
    if (fs.lstatSync(beside).isFile()) flush(beside);
    retryWhileBusy(() => fs.renameSync(beside, file));
  } finally {
    fs.rmSync(beside, { force: true });
  }
}
