import { join } from 'node:path';
import { isAbsolutePath, realPath, relativeInside } from '../disk/paths';
import { foldersOf, type Session, type SessionFolders } from '../model/session';
import type { Scope } from '../sources/scope';

/** Where a session works, as one workspace sees it. */
export interface SessionPlace extends Pick<Session, 'cwd' | 'checkout'> {
  /** The folders in which it has worked, as its tool recorded them. */
  recorded: string[];
  isElsewhere: boolean;
}

/** `fallback` is the checkout of a session that has worked in none of the workspace's. */
export function sessionPlace(folders: SessionFolders, scope: Scope, fallback: string): SessionPlace {
  const now = worktreeOfShell(folders, scope) ?? folders.cwd;
  const recorded = [...foldersOf(folders), now];
  const ours = recorded.filter((folder) => scope.checkoutOf(folder) !== undefined);
  const checkout = scope.checkoutOf(ours.at(-1) ?? now) ?? fallback;
  return {
    cwd: scope.presentPath(now),
    checkout,
    recorded,
    isElsewhere: !ours.includes(now) || scope.isTaken(now) || !scope.checkouts.includes(checkout),
  };
}

/** A shell's `cd` takes a session along only from one checkout of the workspace to another. */
function worktreeOfShell({ cwd, shellCwd = cwd }: SessionFolders, scope: Scope): string | undefined {
  const [from, to] = [scope.checkoutOf(cwd), scope.checkoutOf(shellCwd)];
  return from === undefined || from === to ? undefined : scope.recordedCheckoutOf(shellCwd);
}

/**
 * Makes a session's paths relative to the checkout that held them. Only the checkouts in which the session has worked
 * count, so that a sub-agent's edit in a worktree of its own is never taken for an edit of the session's file.
 */
export class SessionPaths {
  /** Innermost first. */
  private checkouts: string[];
  private readonly folders = new Set<string>();
  private readonly known = new Map<string, string | undefined>();

  constructor(
    private readonly place: Pick<SessionPlace, 'cwd' | 'checkout' | 'recorded'>,
    private readonly scope: Scope,
  ) {
    this.checkouts = [place.checkout];
    this.workedIn([place.checkout, ...place.recorded]);
  }

  workedIn(folders: Iterable<string>): void {
    for (const folder of folders) {
      if (this.folders.has(folder)) continue;
      this.folders.add(folder);
      const { scope } = this;
      const checkout = scope.checkoutOf(folder);
      if (checkout === undefined) continue;
      const movedFrom = scope.former.filter(({ now, taken }) => now === checkout && !taken).map(({ path }) => path);
      const all = new Set([...this.checkouts, checkout, scope.recordedCheckoutOf(folder) ?? checkout, ...movedFrom]);
      if (all.size > this.checkouts.length) this.known.clear();
      this.checkouts = [...all].sort((a, b) => b.length - a.length);
    }
  }

  /** Places a path that is absolute or relative to the session's folder. Undefined where it leads outside. */
  fromTool(path: string): string | undefined {
    if (!this.known.has(path)) this.known.set(path, pathInAny(this.checkouts, this.place.cwd, path));
    return this.known.get(path);
  }

  /** A relative path in Baton's journal starts at a checkout, wherever the session has gone since. */
  fromJournal(path: string): string | undefined {
    const { checkout } = this.place;
    return isAbsolutePath(path) ? this.fromTool(path) : pathInAny([checkout], checkout, path);
  }
}

/** A recorded path relative to the first of the checkouts that holds it. */
export function pathInAny(checkouts: readonly string[], cwd: string, path: string): string | undefined {
  if (path.includes('\0')) return undefined;
  const isAbsolute = isAbsolutePath(path);
  const full = isAbsolute ? path : join(realPath(cwd), path.replaceAll('\\', '/'));
  for (const checkout of checkouts) {
    const inside =
      relativeInside(checkout, full) ?? (isAbsolute ? relativeInside(checkout, realPath(full)) : undefined);
    if (inside !== undefined) return process.platform === 'win32' ? casedAsOnDisk(checkout, inside) : inside;
  }
  return undefined;
}

/** A tool may name one file in several letter cases, and git knows only the disk's. A link keeps its own name. */
function casedAsOnDisk(checkout: string, path: string): string {
  const onDisk = relativeInside(checkout, realPath(join(checkout, path)));
  return onDisk?.toLowerCase() === path.toLowerCase() ? onDisk : path;
}
