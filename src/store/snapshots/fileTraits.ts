import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { pacer } from '../../disk/pace';
import { listFolder } from '../../disk/read';
import { attempt } from '../../base/problem';
import type { CheckoutMemory } from './checkoutCache';
import type { Permissions } from './manifest';
import type { PrivateIndex } from './privateIndex';
import type { Repository } from './repository';
import { covers, foldersOf, splitAtNul } from './treePaths';

/** Git may compare times in whole seconds only, and FAT stores them in steps of two seconds. */
export const TIMESTAMP_GRAIN_MS = 2000;
const OTHERS_READ = 0o004;

/** Finds what git does not report of a checkout: who may read a file, and a name that changed only its letter case. */
export class FileTraits {
  private readonly startedAt = Date.now();
  private folders: string[] = [];
  private touched: string[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly checkout: string,
    private readonly memory: CheckoutMemory | undefined,
  ) {}

  /**
   * Runs the survey, with what has to come before it. The names that are spelled otherwise now are taken out of the
   * index, so that the survey finds the new ones. `previous` is the index as the last snapshot left it.
   */
  async around<T>(index: PrivateIndex, previous: PrivateIndex | undefined, survey: () => Promise<T>): Promise<T> {
    const { repository, memory } = this;
    if (!memory) return survey();
    const listFolders = async (): Promise<void> => {
      const { stdout } = await repository.git(['ls-tree', '-r', '-d', '-z', '--name-only', memory.tree]);
      this.folders = splitAtNul(stdout).map((name) => `${name}/`);
    };
    const ignoresCase = repository.ignoresCase();
    if (ignoresCase) {
      await listFolders();
      await index.remove(await this.respelled(index, memory.takenAt));
    }
    const touched = previous && process.platform !== 'win32' ? previous.touchedEntries() : Promise.resolve([]);
    const steps = [survey(), touched, ignoresCase ? Promise.resolve() : listFolders()] as const;
    // No git may still be at work when a failed attempt is made again.
    await Promise.allSettled(steps);
    const [result, paths] = await Promise.all(steps);
    this.touched = paths;
    return result;
  }

  /** `added` names the files that the snapshot has just read. */
  async afterSurvey(added: readonly string[]): Promise<Pick<CheckoutMemory, 'private' | 'recent' | 'takenAt'>> {
    const { memory, startedAt } = this;
    if (process.platform === 'win32') return { private: {}, recent: [], takenAt: startedAt };
    const earlier = [...Object.keys(memory?.private ?? {}), ...(memory?.recent ?? [])];
    const paths = new Set([...this.folders, ...added.flatMap(foldersOf), ...earlier, ...this.touched, ...added]);
    const closed: [string, number][] = [];
    const recent: string[] = [];
    const pace = pacer();
    for (const path of paths) {
      const stats = this.statsOf(path);
      if (stats && (stats.mode & OTHERS_READ) === 0 && !stats.isSymbolicLink()) closed.push([path, stats.mode & 0o777]);
      if (stats?.isFile() && stats.ctimeMs > startedAt - TIMESTAMP_GRAIN_MS) recent.push(path);
      await pace();
    }
    const permissions: Permissions = Object.fromEntries(closed.sort(([one], [other]) => (one < other ? -1 : 1)));
    return { private: permissions, recent, takenAt: startedAt };
  }

  /** A rename changes the time of its folder, so only such folders are listed. */
  private async respelled(index: PrivateIndex, since: number): Promise<string[]> {
    const isChanged = (folder: string): boolean => (this.statsOf(folder)?.mtimeMs ?? 0) > since - TIMESTAMP_GRAIN_MS;
    const changed = ['', ...this.folders].filter(isChanged);
    if (changed.length === 0) return [];
    const namesIn = (folder: string): string[] =>
      listFolder(join(this.checkout, folder)).map((entry) =>
        (folder + entry.name + (entry.isDirectory() ? '/' : '')).normalize(),
      );
    const onDisk = new Set(changed.flatMap((folder) => attempt([], folder, () => namesIn(folder)) ?? []));
    const inAnyCase = new Set(Array.from(onDisk, (path) => path.toLowerCase()));
    const isRespelled = (path: string): boolean =>
      !onDisk.has(path.normalize()) && inAnyCase.has(path.normalize().toLowerCase());
    const folders = new Set(this.folders.filter(isRespelled));
    return (await index.entries()).filter((path) => isRespelled(path) || covers(folders, path));
  }

  /** The snapshot itself names a file that cannot be looked at. */
  private statsOf(path: string): Stats | undefined {
    return attempt([], path, () => lstatSync(join(this.checkout, path), { throwIfNoEntry: false }));
  }
}
