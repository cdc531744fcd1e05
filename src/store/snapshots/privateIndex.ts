import { objectId } from '../../disk/gitObjects';
import type { GitResult } from '../../disk/git';
import type { Env } from '../../disk/processes';
import type { Repository } from './repository';
import { isTraceData, joinWithNul, splitAtNul } from './treePaths';

/** From this many files on, one pack is much faster and smaller than a file for each. */
const PACK_FROM_FILES = 200;
/** Git's time for one pack grows with the square of its files, so a large checkout is read in several. */
const FILES_PER_PACK = 5000;
const EMPTY_BLOB = objectId(Buffer.alloc(0));

/** How a checkout differs from the index. */
export interface Survey {
  /** New or modified. A repository that the index knows nothing of is one entry, ending in a slash. */
  changed: string[];
  /** These paths of `changed` are in the index already. */
  modified: Set<string>;
  gone: string[];
  ignored: string[];
  unreadable: string[];
}

/** Lets a caller follow and cancel a snapshot that has many files to read. */
export interface Progress {
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => unknown;
}

/** Baton's own git index of one checkout. */
export class PrivateIndex {
  /** This is true once an entry of the index has been changed. */
  touched = false;

  constructor(
    private readonly repository: Repository,
    private readonly checkout: string,
    readonly file: string,
  ) {}

  /** Uses `git status`, the only command that finds changed, deleted and ignored files in one walk of the checkout. */
  async survey(): Promise<Survey> {
    const flags = ['--untracked-files=all', '--ignored=matching', '--no-renames', '--ignore-submodules=all'];
    // Git may write the index here, or a file that was only touched would be read again every time.
    const { stdout, stderr } = await this.git(['status', '--porcelain', '-z', ...flags], undefined, {
      GIT_OPTIONAL_LOCKS: '1',
    });
    const denied = stderr.matchAll(/could not open directory '(.*)': |^(?!warning: )(.*): Permission denied$/gm);
    const unreadable = Array.from(denied, ([, folder, file]) => folder ?? file ?? '');
    const survey: Survey = { changed: [], modified: new Set(), gone: [], ignored: [], unreadable };
    for (const line of splitAtNul(stdout)) {
      const [state, path] = [line[1], line.slice(3)];
      if (state === ' ' || isTraceData(path)) continue;
      survey[state === '!' ? 'ignored' : state === 'D' ? 'gone' : 'changed'].push(path);
      if (state === 'M' || state === 'T') survey.modified.add(path);
    }
    return survey;
  }

  /** The entries that the ignore rules now match. */
  async ignoredEntries(): Promise<string[]> {
    return splitAtNul((await this.git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'])).stdout);
  }

  /**
   * Adds a placeholder entry for each nested repository, because git looks inside one only if the index already has an
   * entry there. The next survey finds the repository's files, and reports the placeholder as gone.
   */
  enter(folders: readonly string[]): Promise<void> {
    const entries = folders.map((folder) => `100644 ${EMPTY_BLOB}\t${folder}.baton-placeholder`);
    return this.update(['update-index', '--replace', '-z', '--index-info'], entries);
  }

  remove(paths: readonly string[]): Promise<void> {
    return this.update(['update-index', '--force-remove', '-z', '--stdin'], paths);
  }

  async add(paths: readonly string[], { signal, onProgress }: Progress = {}): Promise<void> {
    const packed = paths.length >= PACK_FROM_FILES && (await this.writesOnePack());
    const settings = packed ? ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1'] : [];
    const command = [...settings, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    for (let done = 0; done < paths.length; done += FILES_PER_PACK) {
      signal?.throwIfAborted();
      if (paths.length > FILES_PER_PACK) await onProgress?.(done, paths.length);
      await this.update(command, paths.slice(done, done + FILES_PER_PACK));
    }
  }

  async entries(): Promise<string[]> {
    return splitAtNul((await this.git(['ls-files', '-z'])).stdout);
  }

  /** Lists the entries whose times or size differ, as after a `chmod`. A survey would forget that. */
  async touchedEntries(): Promise<string[]> {
    return splitAtNul((await this.git(['diff-files', '-z', '--name-only', '--ignore-submodules=all'])).stdout);
  }

  async writeTree(): Promise<string> {
    return (await this.git(['write-tree'])).stdout.toString().trim();
  }

  /** Before 2.37, git would write a pack for each file. */
  private async writesOnePack(): Promise<boolean> {
    const [major = 0, minor = 0] = (await this.git(['version'])).stdout.toString().match(/\d+/g)?.map(Number) ?? [];
    return major > 2 || minor >= 37;
  }

  private async update(args: string[], items: readonly string[]): Promise<void> {
    if (items.length === 0) return;
    this.touched = true;
    await this.git(args, joinWithNul(items));
  }

  private git(args: string[], input?: string, variables?: Env): Promise<GitResult> {
    return this.repository.git(args, {
      cwd: this.checkout,
      input,
      variables: { GIT_WORK_TREE: this.checkout, GIT_INDEX_FILE: this.file, ...variables },
    });
  }
}
