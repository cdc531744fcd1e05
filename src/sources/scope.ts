import { isAbsolutePath, realPath, relativeInside } from '../disk/paths';
import type { Env } from '../disk/processes';

/** Whose sessions to find, and where the tools keep theirs. A source never reads `process.env` or asks for the home. */
export class Scope {
  /** With links resolved. */
  readonly root: string;
  /** The root and the repository's other worktrees, with links resolved. */
  readonly checkouts: readonly string[];
  /** Every known way to write the checkouts, for tools that name a folder after the path. */
  readonly spellings: readonly string[];
  private readonly placed = new Map<string, string | undefined>();

  constructor(
    root: string,
    worktrees: readonly string[],
    readonly home: string,
    readonly env: Env,
    /** An id prefix. A source may skip other sessions, except handoffs, which are needed to build the chain. */
    readonly focus?: string,
    readonly allProjects = false,
  ) {
    this.root = realPath(root);
    this.checkouts = [...new Set([this.root, ...worktrees.map(realPath)])];
    this.spellings = [...new Set([...this.checkouts, root, ...worktrees])];
  }

  /** `root` only anchors the relative paths in variables. */
  static ofAllProjects(root: string, home: string, env: Env): Scope {
    return new Scope(root, [], home, env, undefined, true);
  }

  /** Whether the sessions that ran in a folder are wanted. */
  includes(folder: string): boolean {
    return this.allProjects || this.checkoutOf(folder) !== undefined;
  }

  /** The innermost checkout that holds a recorded folder. Undefined means another project. */
  checkoutOf(folder: string): string | undefined {
    if (!this.placed.has(folder) && isAbsolutePath(folder)) {
      const real = realPath(folder);
      const holders = this.checkouts.filter((checkout) => relativeInside(checkout, real) !== undefined);
      this.placed.set(folder, holders.sort((a, b) => b.length - a.length)[0]);
    }
    return this.placed.get(folder);
  }

  /** A variable's value. Blank counts as unset. */
  variable(name: string): string | undefined {
    return this.env[name]?.trim() || undefined;
  }
}
