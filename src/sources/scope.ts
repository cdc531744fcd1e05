import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FormerFolder } from '../disk/gitFolders';
import { isAbsolutePath, isLocalPath, realPath, relativeInside, spelledLike, withoutLongPrefix } from '../disk/paths';
import type { Env } from '../disk/processes';

interface ScopeOptions {
  root: string;
  home: string;
  env: Env;
  worktrees?: readonly string[];
  former?: readonly FormerFolder[];
  /** An id prefix. A source may skip other sessions, except handoffs, which are needed to build the chain. */
  focus?: string;
  /** Every project's sessions are wanted, and `root` only anchors the relative paths in variables. */
  allProjects?: boolean;
}

/** Whose sessions to find, and where the tools keep theirs. A source never reads `process.env` or asks for the home. */
export class Scope {
  /** With links resolved. */
  readonly root: string;
  readonly home: string;
  readonly env: Env;
  readonly focus?: string;
  readonly allProjects: boolean;
  /** The root and the repository's other worktrees, with links resolved. */
  readonly checkouts: readonly string[];
  readonly former: readonly FormerFolder[];
  /** Every way that the checkouts are or were written, for tools that name a folder after the path. */
  readonly spellings: readonly string[];
  /** The present and former checkouts, innermost first. */
  private readonly places: readonly FormerFolder[];
  private readonly placed = new Map<string, FormerFolder | undefined>();

  constructor({ root, home, env, worktrees = [], former = [], focus, allProjects = false }: ScopeOptions) {
    this.root = realPath(root);
    this.home = home;
    this.env = env;
    this.focus = focus;
    this.allProjects = allProjects;
    this.checkouts = [...new Set([this.root, ...worktrees.map(realPath)])];
    this.former = former;
    const present = this.checkouts.map((path) => ({ path, now: path, taken: false }));
    this.places = [...present, ...former].sort((a, b) => b.path.length - a.path.length);
    this.spellings = [...new Set([...this.checkouts, root, ...worktrees, ...former.map(({ path }) => path)])];
  }

  /** Whether the sessions that ran in a folder are wanted. */
  includes(folder: string): boolean {
    return this.allProjects || this.placeOf(folder) !== undefined;
  }

  /**
   * The innermost checkout that holds a recorded path, where it is now. A removed worktree keeps its last path, and
   * undefined means another project.
   */
  checkoutOf(path: string): string | undefined {
    const place = this.placeOf(path);
    return place && (place.now ?? place.path);
  }

  /** The same checkout under the path that it had when `path` was recorded. */
  recordedCheckoutOf(path: string): string | undefined {
    return this.placeOf(path)?.path;
  }

  /** Where an agent starts to go on with work in a recorded folder: where that is now, or the root if it is gone. */
  startFolder(folder: string): string {
    const present = this.presentPath(folder);
    return isLocalPath(present) && existsSync(present) ? present : this.root;
  }

  /** Where a recorded path is now, in its checkout's spelling. It differs once that has been moved or copied. */
  presentPath(path: string): string {
    const place = this.placeOf(path);
    if (!place) return withoutLongPrefix(path);
    if (place.now === undefined || place.now === place.path) return spelledLike(place.path, path);
    return join(place.now, relativeInside(place.path, realPath(path)) ?? '');
  }

  /** Whether a recorded folder was this workspace's once, and is another project's now. */
  isTaken(folder: string): boolean {
    return this.placeOf(folder)?.taken ?? false;
  }

  /** A variable's value. Blank counts as unset. */
  variable(name: string): string | undefined {
    return this.env[name]?.trim() || undefined;
  }

  private placeOf(path: string): FormerFolder | undefined {
    if (!this.placed.has(path) && isAbsolutePath(path)) {
      const real = realPath(path);
      const holder = this.places.find((place) => relativeInside(place.path, real) !== undefined);
      this.placed.set(path, holder);
    }
    return this.placed.get(path);
  }
}
