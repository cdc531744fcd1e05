import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FileError, onFile } from '../../disk/fileError';
import { GitMissingError } from '../../disk/git';
import { findProgram } from '../../disk/programs';
import { realPath, relativeInside } from '../../disk/paths';
import type { Env } from '../../disk/processes';
import { signatureOf, sizeOnDisk, statIfPresent } from '../../disk/read';
import { remove } from '../../disk/write';
import type { FileDiff } from '../../model/checkpoint';
import { SnapshotBuilder } from './snapshotBuilder';
import { CheckoutCache } from './checkoutCache';
import { differences, diffTrees, toFileDiff } from './differences';
import { EMPTY_MANIFEST, readManifests, writeSnapshot, type Manifest, type Skipped } from './manifest';
import { checkedId, objectSizes, readObjects } from './objects';
import { writeChecked } from './objectFiles';
import { PrivateIndex, type Progress } from './privateIndex';
import { Repository, type RepositoryOptions } from './repository';
import { isOrdinaryPath, joinWithNul } from './treePaths';

const ATTEMPTS = 3;
/** Windows limits the length of a command. */
const PATHS_PER_CALL = 100;

export interface Snapshot {
  id: string;
  skipped: Skipped[];
}

type Work<T> = (present: Snapshot, scratch: string) => Promise<T> | T;

/** `present` is the id of a snapshot that only `snapshots` holds, and only until the look is done. */
type Look<T> = (snapshots: Pick<Snapshots, 'compare' | 'patch'>, present: string) => Promise<T>;

/** Baton takes no snapshot of this folder on purpose, so this is no failure. */
export class NotCapturedError extends Error {}

interface SnapshotsOptions extends RepositoryOptions {
  folder: string;
  env: Env;
  maxFileBytes: number;
  home?: string;
  /** No snapshot holds these folders, wherever they lie. */
  excluded?: readonly string[];
}

/** The files of a workspace's checkouts at chosen moments. */
export class Snapshots {
  readonly repository: Repository;

  constructor(private readonly options: SnapshotsOptions) {
    this.repository = new Repository(options.folder, options.env, options);
  }

  /** The snapshot stays until a collection finds that nothing needs it. */
  take(checkout: string, progress?: Progress): Promise<Snapshot> {
    return this.withPresent(checkout, (snapshot) => snapshot, progress);
  }

  /** Takes a snapshot, and runs `work` before any other writer gets its turn. */
  async withPresent<T>(checkout: string, work: Work<T>, progress?: Progress): Promise<T> {
    this.checkCanCapture(checkout);
    return writeChecked(this.repository, async (scratch) => {
      const present = await this.capture(realPath(checkout), scratch, this.repository, progress);
      this.repository.keep(present.id);
      return work(present, scratch);
    });
  }

  /** Makes a snapshot that is `later`, except that the files which `isTakenBack` picks are as in `earlier`. */
  blend(earlier: string, later: string, isTakenBack: (path: string) => boolean): Promise<string> {
    const { repository } = this;
    return writeChecked(repository, async (scratch) => {
      const changes = (await diffTrees(repository, later, earlier)).filter(({ path }) => isTakenBack(path));
      if (changes.length === 0) return later;
      const entries = changes.map(({ path, to }) => `${to?.mode ?? 0} ${to?.blob ?? '0'.repeat(40)}\t${path}`);
      const variables = { GIT_INDEX_FILE: join(scratch, 'index') };
      await repository.git(['read-tree', checkedId(later)], { variables });
      await repository.git(['update-index', '--replace', '-z', '--index-info'], {
        variables,
        input: joinWithNul(entries),
      });
      const [before, after] = await readManifests(repository, [earlier, later]);
      const manifest = { ...EMPTY_MANIFEST, ...after, private: { ...before?.private, ...after?.private } };
      const blended = await writeSnapshot(repository, await repository.gitId(['write-tree'], { variables }), manifest);
      repository.keep(blended);
      return blended;
    });
  }

  async manifestOf(snapshot: string): Promise<Manifest> {
    this.repository.open();
    return (await readManifests(this.repository, [snapshot]))[0] ?? EMPTY_MANIFEST;
  }

  async compare(from: string, to: string): Promise<FileDiff[]> {
    this.repository.open();
    return (await differences(this.repository, from, to)).changes.map(toFileDiff);
  }

  /** Gives the changed lines as `git diff` prints them. */
  async patch(from: string, to: string, paths: readonly string[]): Promise<string> {
    const command = [
      '--literal-pathspecs',
      'diff-tree',
      '-r',
      '--patch',
      '--no-renames',
      '--no-ext-diff',
      '--no-textconv',
    ];
    let patch = '';
    for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
      const some = paths.slice(start, start + PATHS_PER_CALL);
      const { stdout } = await this.repository.git([
        '-c',
        'core.quotePath=false',
        ...command,
        checkedId(from),
        checkedId(to),
        '--',
        ...some,
      ]);
      patch += stdout.toString();
    }
    return patch;
  }

  /**
   * Runs `look` on the checkout's current files without writing to the store. They are captured in a temporary
   * repository that can also read the stored snapshots.
   */
  async lookAtPresent<T>(checkout: string, look: Look<T>): Promise<T> {
    this.checkCanCapture(checkout);
    const packs = (): string => signatureOf(statIfPresent(this.repository.path('objects', 'pack')));
    const before = packs();
    try {
      return await this.inTemporaryRepository(checkout, look);
    } catch (error) {
      if (packs() === before) throw error;
      // A look takes no lock, so a collection may have deleted an object that it had borrowed.
      return this.inTemporaryRepository(checkout, look);
    }
  }

  compareWithNow(from: string, checkout: string): Promise<FileDiff[]> {
    return this.lookAtPresent(checkout, (snapshots, present) => snapshots.compare(from, present));
  }

  /** Gives the folder that a snapshot of format 1 was taken of. The path comes from a file, so the caller vets it. */
  async checkoutOf(snapshot: string): Promise<string | undefined> {
    const { checkout } = await this.manifestOf(snapshot);
    return checkout && realPath(resolve(this.repository.folder, checkout));
  }

  async has(snapshot: string): Promise<boolean> {
    this.repository.open();
    return (await objectSizes(this.repository, [snapshot])).size > 0;
  }

  /** A link reads as its target. Undefined where the snapshot has no such file. */
  async read(snapshot: string, path: string): Promise<Buffer | undefined> {
    if (!isOrdinaryPath(path)) return undefined;
    this.repository.open();
    const { stdout } = await this.repository.git(['--literal-pathspecs', 'ls-tree', checkedId(snapshot), '--', path]);
    const blob = /^\d+ blob (\w+)\t/.exec(stdout.toString())?.[1];
    return blob === undefined ? undefined : (await readObjects(this.repository, [blob]))[0];
  }

  /** Gives the bytes that the repository takes on disk. */
  size(): number {
    return this.repository.exists() ? sizeOnDisk(this.repository.folder) : 0;
  }

  /** The latest snapshot of a checkout, whichever session it was taken for. */
  lastOf(checkout: string): { snapshot: string; takenAt: number } | undefined {
    return this.repository.exists() ? CheckoutCache.of(this.repository, realPath(checkout)).memory() : undefined;
  }

  private async inTemporaryRepository<T>(checkout: string, look: Look<T>): Promise<T> {
    const folder = onFile(tmpdir(), () => mkdtempSync(join(tmpdir(), 'baton-present-')));
    try {
      const temporary = new Snapshots({ ...this.options, folder, borrowsFrom: this.repository });
      temporary.repository.open();
      const { id } = await this.capture(realPath(checkout), temporary.repository.path('scratch'), temporary.repository);
      return await look(temporary, id);
    } finally {
      remove(folder);
    }
  }

  private checkCanCapture(checkout: string): void {
    const { home } = this.options;
    if (home !== undefined && relativeInside(realPath(checkout), realPath(home)) !== undefined) {
      throw new NotCapturedError('Baton never copies or restores the home folder, or one above it');
    }
    if (findProgram('git', this.repository.env) === undefined) throw new GitMissingError();
    if (!statIfPresent(checkout)?.isDirectory()) throw new FileError(checkout, 'the folder no longer exists');
  }

  /**
   * Takes a snapshot, with retries, because an attempt fails if a file changes while git reads it. The last attempt
   * does not use the cache, which may be damaged.
   */
  private async capture(
    checkout: string,
    scratch: string,
    repository: Repository,
    progress?: Progress,
  ): Promise<Snapshot> {
    const { maxFileBytes, excluded = [] } = this.options;
    const cache = CheckoutCache.of(this.repository, checkout);
    for (let attempt = 1; ; attempt++) {
      const index = new PrivateIndex(repository, checkout, join(scratch, 'index'));
      const memory = attempt < ATTEMPTS ? await cache.soundMemory() : undefined;
      if (memory) cache.copyIndex(memory, index.file);
      else repository.refuseLinkedObjects();
      repository.setHead(memory?.snapshot);
      try {
        const result = await new SnapshotBuilder({
          repository,
          index,
          checkout,
          maxFileBytes,
          memory,
          previous: memory && new PrivateIndex(repository, checkout, cache.indexOf(memory.snapshot)),
          excluded,
          ...progress,
        }).run();
        if (repository === this.repository) cache.save(result.memory, index.file);
        return { id: result.memory.snapshot, skipped: result.manifest.skipped };
      } catch (error) {
        progress?.signal?.throwIfAborted();
        if (attempt === ATTEMPTS || error instanceof FileError) throw error;
        remove(index.file);
      }
    }
  }
}
