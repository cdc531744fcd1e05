import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FileError, onFile, toFileError } from '../../disk/fileError';
import { git, type GitOptions, type GitResult } from '../../disk/git';
import { withLock } from '../../disk/lock';
import { confined } from '../../disk/paths';
import type { Env } from '../../disk/processes';
import { listFolder, readText, statIfPresent } from '../../disk/read';
import { makeFolder, remove, writeAtomic } from '../../disk/write';
import { messageOf, REPAIR_ADVICE, type Problem } from '../../base/problem';

const NO_HEAD = 'ref: refs/heads/none\n';
/** These attributes outrank every `.gitattributes`, so bytes are stored as they are. */
const ATTRIBUTES = '* -text -eol -crlf -filter -ident -working-tree-encoding !diff !merge\n';
/** Files with which git would reach into another repository, or see another history. */
const REDIRECTS = [
  'commondir',
  'packed-refs',
  'shallow',
  'info/grafts',
  'objects/info/alternates',
  'objects/info/http-alternates',
];
/** Every folder that is written to, but for the 256 that hold loose objects. */
const FOLDERS = [
  'info',
  'objects',
  'objects/info',
  'objects/pack',
  'refs',
  'refs/snapshots',
  'checkouts',
  'undo',
  'scratch',
];

/** How git words the failures of a disk. */
const DISK_FAILURES = Object.entries({
  ENOSPC: /No space left|Out of diskspace/,
  EDQUOT: /quota exceeded/i,
  EFBIG: /File too large|SIGXFSZ/,
  EROFS: /Read-only file system/,
});

/** How git words a damaged or missing object. */
const DAMAGE = /corrupt|is empty|unable to (?:read|unpack)|bad (?:\w+ )?object|inflate|packfile/;

export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

export interface RepositoryOptions {
  /** Another repository whose objects this one may read. */
  borrowsFrom?: Repository;
  /** This is told of each damaged file that a write has found and set aside. */
  onDamage?: (problem: Problem) => void;
}

/**
 * The private, bare git repository that holds the snapshots. A cloned project can bring this folder with it, so nothing
 * in it that steers git is believed.
 */
export class Repository {
  constructor(
    readonly folder: string,
    readonly env: Env,
    readonly options: RepositoryOptions = {},
  ) {}

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  exists(): boolean {
    return fs.existsSync(confined(dirname(this.folder), basename(this.folder)));
  }

  /** Creates the repository, or puts its settings back to Baton's own. Writes nothing where all is in order. */
  open(): void {
    if (!this.exists()) makeFolder(this.folder, 0o700);
    for (const name of ['', ...FOLDERS]) {
      makeFolder(this.path(name));
      refuseLinks(this.path(name));
    }
    for (const name of REDIRECTS) if (fs.existsSync(this.path(name))) remove(this.path(name));
    if (!isObjectId(readText(this.path('HEAD'))?.trim() ?? '')) this.setHead(undefined);
    this.put('info/attributes', ATTRIBUTES);
    this.put('config', this.config());
  }

  /** This check for links is too slow for `open`, which runs before every use. */
  refuseLinkedObjects(): void {
    for (const entry of listFolder(this.path('objects'))) {
      if (entry.isDirectory()) refuseLinks(this.path('objects', entry.name));
    }
  }

  /** Runs `work` as the only writer, with an empty folder for its temporary files. */
  async write<T>(work: (scratch: string) => Promise<T>): Promise<T> {
    this.open();
    return withLock(this.path('baton.lock'), async () => {
      for (const { name } of listFolder(this.path('scratch'))) remove(this.path('scratch', name));
      // The folder gets a new name each time, since the git of a killed Baton may still write to the last one.
      const scratch = onFile(this.folder, () => fs.mkdtempSync(this.path('scratch', 'run-')));
      try {
        return await work(scratch);
      } finally {
        remove(scratch);
      }
    });
  }

  ignoresCase(): boolean {
    return fs.existsSync(this.path('hEAD'));
  }

  keep(snapshot: string): void {
    writeAtomic(this.path('refs', 'snapshots', snapshot), `${snapshot}\n`);
  }

  /** When each snapshot was last taken, in milliseconds. */
  kept(): Map<string, number> {
    const folder = this.path('refs', 'snapshots');
    return new Map(listFolder(folder).map(({ name }) => [name, statIfPresent(join(folder, name))?.mtimeMs ?? 0]));
  }

  /** Leaves a ref for each of these snapshots, and for no other. */
  keepOnly(snapshots: ReadonlySet<string>): void {
    this.setHead(undefined);
    for (const snapshot of snapshots) this.put(`refs/snapshots/${snapshot}`, `${snapshot}\n`);
    for (const { name } of listFolder(this.path('refs', 'snapshots'))) {
      if (!snapshots.has(name)) remove(this.path('refs', 'snapshots', name));
    }
  }

  setHead(snapshot: string | undefined): void {
    this.put('HEAD', snapshot === undefined ? NO_HEAD : `${snapshot}\n`);
  }

  /** Writes a file of the repository unless it already says that. */
  put(name: string, text: string): void {
    if (readText(this.path(name)) !== text) writeAtomic(this.path(name), text);
  }

  async git(args: readonly string[], options: Partial<Omit<GitOptions, 'env'>> = {}): Promise<GitResult> {
    // The quotes keep git from splitting the path at a colon or semicolon.
    const { borrowsFrom } = this.options;
    const borrowed = borrowsFrom && {
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${borrowsFrom.path('objects').replace(/["\\]/g, '\\$&')}"`,
    };
    const variables = { GIT_DIR: this.folder, GIT_NO_REPLACE_OBJECTS: '1', ...borrowed, ...options.variables };
    try {
      return await git(args, { cwd: this.folder, ...options, env: this.env, variables });
    } catch (error) {
      const code = DISK_FAILURES.find(([, words]) => words.test(messageOf(error)))?.[0];
      if (code) throw toFileError(this.folder, Object.assign(new Error(code, { cause: error }), { code }));
      throw DAMAGE.test(messageOf(error))
        ? new Error(`${messageOf(error)}. ${REPAIR_ADVICE}`, { cause: error })
        : error;
    }
  }

  /** Runs a git command that answers with one object id. */
  async gitId(...call: Parameters<Repository['git']>): Promise<string> {
    return (await this.git(...call)).stdout.toString().trim();
  }

  private config(): string {
    const settings = {
      repositoryFormatVersion: 0,
      bare: true,
      fileMode: process.platform !== 'win32',
      ignoreCase: this.ignoresCase(),
      precomposeUnicode: process.platform === 'darwin',
      longPaths: true,
      // Git flushes packs by itself, and single objects only on request. Before 2.36 it ignores both settings.
      fsync: 'loose-object',
      fsyncMethod: 'batch',
    };
    const lines = Object.entries(settings).map(([name, value]) => `\t${name} = ${String(value)}\n`);
    return `[core]\n${lines.join('')}[index]\n\tversion = 4\n`;
  }
}

function refuseLinks(folder: string): void {
  const odd = listFolder(folder).find((entry) => !entry.isFile() && !entry.isDirectory());
  if (odd) {
    throw new FileError(
      join(folder, odd.name),
      'it is a symbolic link or a special file, which Baton does not follow; remove it',
    );
  }
}
