import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FileError, onFile } from '../../disk/fileError';
import { GitMissingError } from '../../disk/git';
import { findProgram } from '../../disk/programs';
import { realPath } from '../../disk/paths';
import type { Env } from '../../disk/processes';
import { statIfPresent } from '../../disk/read';
import { remove } from '../../disk/write';
import type { FileDiff } from '../../session/checkpoint';
import { Capture } from './capture';
import { CheckoutCache } from './checkoutCache';
import { differences, toFileDiff } from './differences';
import { folderSize } from './housekeeping';
import { readManifests, type Skipped } from './manifest';
import { checkedId, objectSizes, readObjects } from './objects';
import { PrivateIndex } from './privateIndex';
import { Repository } from './repository';
import { isOrdinaryPath } from './treePaths';

const ATTEMPTS = 3;
/** Windows limits the length of a command. */
const PATHS_PER_CALL = 100;

export interface Snapshot {
  id: string;
  skipped: Skipped[];
}

/** The files of a workspace's checkouts at chosen moments. */
export class Snapshots {
  readonly repository: Repository;
  private readonly maxFileBytes: number;

  constructor({ folder, env, maxFileBytes }: { folder: string; env: Env; maxFileBytes: number }) {
    this.repository = new Repository(folder, env);
    this.maxFileBytes = maxFileBytes;
  }

  /** The snapshot stays until a collection finds that nothing needs it. */
  take(checkout: string): Promise<Snapshot> {
    return this.withPresent(checkout, (snapshot) => {
      this.repository.keep(snapshot.id);
      return snapshot;
    });
  }

  /** Runs `work` on a snapshot of the present that is only sure to last until `work` is done. */
  async withPresent<T>(checkout: string, work: (present: Snapshot, scratch: string) => Promise<T> | T): Promise<T> {
    this.checkCanCapture(checkout);
    return this.repository.write(async (scratch) => work(await this.capture(realPath(checkout), scratch), scratch));
  }

  async compare(from: string, to: string): Promise<FileDiff[]> {
    this.repository.open();
    return (await differences(this.repository, from, to)).changes.map(toFileDiff);
  }

  /** As `git diff` prints it. */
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

  /** It stores nothing: the present goes into a temporary repository that borrows the snapshots. */
  async compareWithNow(from: string, checkout: string): Promise<FileDiff[]> {
    this.checkCanCapture(checkout);
    const folder = onFile(tmpdir(), () => mkdtempSync(join(tmpdir(), 'baton-present-')));
    try {
      const temporary = new Repository(folder, this.repository.env, this.repository);
      temporary.open();
      const { id } = await this.capture(realPath(checkout), temporary.path('scratch'), temporary);
      return (await differences(temporary, from, id)).changes.map(toFileDiff);
    } finally {
      remove(folder);
    }
  }

  /** The folder that it was taken of. That comes from a file, so the caller has to vet it. */
  async checkoutOf(snapshot: string): Promise<string> {
    this.repository.open();
    const [manifest] = await readManifests(this.repository, [snapshot]);
    return realPath(resolve(this.repository.folder, manifest?.checkout ?? ''));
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

  /** Bytes on disk. */
  async size(): Promise<number> {
    return this.repository.exists() ? folderSize(this.repository.folder) : 0;
  }

  private checkCanCapture(checkout: string): void {
    if (findProgram('git', this.repository.env) === undefined) throw new GitMissingError();
    if (!statIfPresent(checkout)?.isDirectory()) throw new FileError(checkout, 'the folder no longer exists');
  }

  /** A file that changes while git reads it fails an attempt. The last does without the cache, which may be damaged. */
  private async capture(checkout: string, scratch: string, repository = this.repository): Promise<Snapshot> {
    const { maxFileBytes } = this;
    const cache = CheckoutCache.of(this.repository, checkout);
    for (let attempt = 1; ; attempt++) {
      const index = new PrivateIndex(repository, checkout, join(scratch, 'index'));
      const memory = attempt < ATTEMPTS ? cache.memory() : undefined;
      if (memory) cache.copyIndex(memory, index.file);
      else repository.refuseLinkedObjects();
      repository.setHead(memory?.snapshot);
      try {
        const result = await new Capture({ repository, index, checkout, maxFileBytes, memory }).run();
        if (repository === this.repository) cache.save(result.memory, index.file);
        return { id: result.memory.snapshot, skipped: result.manifest.skipped };
      } catch (error) {
        if (attempt === ATTEMPTS || error instanceof FileError) throw error;
        remove(index.file);
      }
    }
  }
}
