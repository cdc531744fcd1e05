import { existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { errorCode, toFileError } from '../disk/fileError';
import { withLock } from '../disk/lock';
import type { Env } from '../disk/processes';
import { createExclusive, makeFolder, writeJson } from '../disk/write';
import { attempt, attemptAsync, formatProblem, type Problem } from '../base/problem';
import { sessionKey, type SessionRef } from '../model/session';
import { markChanged } from './signals';
import { FORMAT_FILE, FORMAT_VERSION, StoreFolder } from './layout';
import { connectionsFolder, KEEP_OUT_FILES, StoreLocation } from './location';
import { mergeStore } from './merge/mergeStore';
import { Places } from './places';
import { logProblem } from './problemLog';
import { limits, readWith, type Limits } from './schemas';
import { SessionFolder, SessionWriter } from './sessionFolder';
import { Snapshots } from './snapshots/snapshots';
import { Trash } from './trash';

const MB = 1024 * 1024;
const DEFAULT_LIMITS: Limits = { maxFileBytes: 10 * MB, maxStoreBytes: 1024 * MB };

/** A holder of the store's lock writes through this, and nobody else can write to a session or to the trash. */
export interface LockedStore {
  trash: Trash;
  writer(session: SessionRef): SessionWriter;
  /** Gives the folders of the sessions that were written to since the last call. */
  takeWritten(): string[];
}

interface StoreHost {
  home: string;
  env: Env;
  /** No snapshot holds these folders. */
  excluded: readonly string[];
}

/** Baton's own data for one repository, or for one folder that has none. */
export class Store {
  location: StoreLocation;
  private readonly sessions = new Map<string, SessionFolder>();
  /** A sandbox may make the git directory read-only. The answer is unknown until the first write. */
  private isShutOut?: boolean;

  /** `root` has its links resolved. */
  constructor(
    private readonly root: string,
    private readonly host: StoreHost,
  ) {
    this.location = new StoreLocation(root, host.home);
  }

  /** The folder that is read and written now. */
  get current(): StoreFolder {
    return this.isShutOut ? StoreFolder.inCheckout(this.root) : this.location.current;
  }

  get folder(): string {
    return this.current.folder;
  }

  get trash(): Pick<Trash, 'list' | 'size'> {
    return new Trash(this.current, this.root);
  }

  isEnabled(): boolean {
    return this.current.exists();
  }

  path(...parts: string[]): string {
    return this.current.path(...parts);
  }

  /** A file among the receipts of this workspace's connected agents. */
  connectionFile(name: string): string {
    const isShared = this.folder !== StoreFolder.inCheckout(this.root).folder;
    return this.path(connectionsFolder(isShared ? this.location.repository : undefined, this.root), name);
  }

  places(): Places {
    return new Places(this.location, this.current);
  }

  /** Looks again where the store lies, since another process may have moved it, or the folder become a repository. */
  relocate(): void {
    this.location = new StoreLocation(this.root, this.host.home);
  }

  /** Whether a store in a checkout holds something that the one being read does not. */
  isSplit(): boolean {
    return this.location.strays().some(({ folder }) => folder !== this.folder);
  }

  mayWriteInRepository(): boolean {
    const { repository, proper } = this.location;
    return repository !== undefined && mayWriteIn(proper.exists() ? proper.folder : repository.commonDir);
  }

  /**
   * Makes the store ready for a write: creates it, upgrades it, and merges into it the stores that lie in checkouts.
   * With `looksBelow`, and when it is new, those in sub-folders are looked for too.
   * It throws if the store is not ours to write, and returns why any other store could not be merged.
   */
  async prepare({ looksBelow = false } = {}): Promise<Problem[]> {
    this.relocate();
    this.current.checkFormat();
    const { repository, proper, current } = this.location;
    if (repository) this.isShutOut ??= !this.mayWriteInRepository();
    const target = this.isShutOut ? this.current : proper;
    const strays = this.isShutOut ? [] : this.location.strays(looksBelow || !proper.hasFormat());
    const merge = (stray: StoreFolder): Promise<void> =>
      mergeStore({ from: stray, into: target, repository, env: this.host.env, publish: () => writeFormat(target) });

    target.checkFormat();
    makeFolder(target.path(), 0o700);
    if (!repository || this.isShutOut) keepToolsOut(target);
    // The store that was being read has to arrive whole before anything is written.
    if (strays[0]?.folder === current.folder) await merge(current);
    writeFormat(target);
    const problems: Problem[] = [];
    for (const stray of strays.filter(({ folder }) => folder !== current.folder)) {
      await attemptAsync(problems, stray.folder, () => merge(stray));
    }
    this.relocate();
    if (!this.isShutOut) this.places().record();
    return problems;
  }

  /** Runs `work` as the only writer. The lock is not re-entrant. */
  exclusive<T>(work: (locked: LockedStore) => Promise<T> | T): Promise<T> {
    const written = new Set<SessionFolder>();
    const locked: LockedStore = {
      trash: new Trash(this.current, this.root),
      writer: (session) => {
        const folder = this.session(session);
        return new SessionWriter(folder, () => {
          written.add(folder);
          markChanged(this.current, session);
        });
      },
      takeWritten: () => {
        const paths = Array.from(written, (folder) => folder.path());
        written.clear();
        return paths;
      },
    };
    return withLock(this.path('lock'), () => work(locked));
  }

  session({ source, id }: SessionRef): SessionFolder {
    const key = `${this.folder}\0${sessionKey({ source, id })}`;
    const folder = this.sessions.get(key) ?? new SessionFolder(this.current, { source, id });
    this.sessions.set(key, folder);
    return folder;
  }

  snapshots(): Snapshots {
    return new Snapshots({
      ...this.host,
      folder: this.path('snapshots'),
      maxFileBytes: this.limits().maxFileBytes,
      onDamage: (problem) => logProblem(this.current, 'Setting a damaged file aside', formatProblem(problem)),
    });
  }

  /**
   * The limits are a copy of the editor's settings, for hooks and the command line. A damaged copy gives the defaults
   * and adds to `problems`.
   */
  limits(problems: Problem[] = []): Limits {
    return attempt(problems, this.folder, () => readWith(limits, this.path('limits.json'))) ?? DEFAULT_LIMITS;
  }

  setLimits(next: Limits): void {
    this.current.checkFormat();
    const problems: Problem[] = [];
    const isSaved = isDeepStrictEqual(this.limits(problems), next) && problems.length === 0;
    if (!isSaved) writeJson(this.path('limits.json'), next);
  }
}

/** A damaged file stays as it is until a repair. */
function writeFormat(store: StoreFolder): void {
  const isCurrent = store.hasFormat() && (store.version() ?? FORMAT_VERSION) === FORMAT_VERSION;
  if (!isCurrent) writeJson(store.path(FORMAT_FILE), { version: FORMAT_VERSION });
}

function keepToolsOut(store: StoreFolder): void {
  for (const [name, content] of Object.entries(KEEP_OUT_FILES)) {
    if (!existsSync(store.path(name))) createExclusive(store.path(name), content);
  }
}

/** Only a real write tells, because some sandboxes refuse what the folder's permissions allow. */
function mayWriteIn(folder: string): boolean {
  try {
    rmdirSync(mkdtempSync(join(folder, 'baton-probe-')));
    return true;
  } catch (error) {
    if (['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) return false;
    throw toFileError(folder, error);
  }
}
