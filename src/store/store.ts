import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withLock } from '../disk/lock';
import type { Env } from '../disk/processes';
import { createExclusive, makeFolder, writeJson } from '../disk/write';
import { attempt, type Problem } from '../base/problem';
import { sessionKey, type SessionRef } from '../model/session';
import { markChanged } from './signals';
import { checkFormat, FORMAT_VERSION, isEnabled, storeFolder, storePath } from './layout';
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

/** Baton's own data for one workspace: `.agent-trace/baton/`. */
export class Store {
  readonly folder: string;
  readonly trash: Pick<Trash, 'list' | 'size'>;
  private readonly sessions = new Map<string, SessionFolder>();

  constructor(
    private readonly root: string,
    private readonly env: Env,
  ) {
    this.folder = storeFolder(root);
    this.trash = new Trash(root);
  }

  isEnabled(): boolean {
    return isEnabled(this.root);
  }

  path(...parts: string[]): string {
    return storePath(this.root, ...parts);
  }

  /** Creates whatever is missing, and throws if the store is not ours to write. */
  create(): void {
    checkFormat(this.root);
    makeFolder(dirname(this.folder), 0o700);
    makeFolder(this.folder, 0o700);
    const files = { '.gitignore': '*\n', 'format.json': `${JSON.stringify({ version: FORMAT_VERSION })}\n` };
    for (const [name, content] of Object.entries(files)) {
      if (!existsSync(this.path(name))) createExclusive(this.path(name), content);
    }
  }

  /** Runs `work` as the only writer. The lock is not re-entrant. */
  exclusive<T>(work: (locked: LockedStore) => Promise<T> | T): Promise<T> {
    const written = new Set<SessionFolder>();
    const locked: LockedStore = {
      trash: new Trash(this.root),
      writer: (session) => {
        const folder = this.session(session);
        return new SessionWriter(folder, () => {
          written.add(folder);
          markChanged(this.root, session);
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
    const key = sessionKey({ source, id });
    const folder = this.sessions.get(key) ?? new SessionFolder(this.root, { source, id });
    this.sessions.set(key, folder);
    return folder;
  }

  snapshots(): Snapshots {
    return new Snapshots({ folder: this.path('snapshots'), env: this.env, maxFileBytes: this.limits().maxFileBytes });
  }

  /**
   * The limits are a copy of the editor's settings, for hooks and the command line. A damaged copy gives the defaults
   * and adds to `problems`.
   */
  limits(problems: Problem[] = []): Limits {
    return attempt(problems, this.folder, () => readWith(limits, this.path('limits.json'))) ?? DEFAULT_LIMITS;
  }

  setLimits(next: Limits): void {
    checkFormat(this.root);
    const problems: Problem[] = [];
    const isSaved = isDeepStrictEqual(this.limits(problems), next) && problems.length === 0;
    if (!isSaved) writeJson(this.path('limits.json'), next);
  }

  /** Finds the damage in the files that belong to no session. */
  problems(): Problem[] {
    const problems: Problem[] = [];
    this.limits(problems);
    const inTrash = attempt(problems, this.folder, () => this.trash.list().problems) ?? [];
    const inSnapshots = attempt(problems, this.folder, () => this.snapshots().problems()) ?? [];
    return [...problems, ...inTrash, ...inSnapshots];
  }
}
