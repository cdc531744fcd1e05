import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readText, statIfPresent } from './read';

// These functions read git's own files and start no program, since they also run in a folder that is not trusted.

/** Baton only ever reads the user's own repositories. */
export interface UserRepository {
  root: string;
  gitDir: string;
  /** This folder holds the config and `info/exclude`. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

export interface Worktrees {
  /** The main checkout comes first, and then every linked one. */
  folders: string[];
  /** Git registers the worktrees in this folder, so a watcher finds new ones here. */
  registry?: string;
}

export function repositoryAt(root: string): UserRepository | undefined {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit)) return undefined;
  const gitDir = pointerIn(dotGit) ?? dotGit;
  return { root, gitDir, commonDir: pointerIn(join(gitDir, 'commondir')) ?? gitDir };
}

export function findWorktrees(root: string): Worktrees {
  const commonDir = repositoryAt(root)?.commonDir;
  if (commonDir === undefined) return { folders: [] };
  const registry = join(commonDir, 'worktrees');
  const linked = listFolder(registry).flatMap(({ name }) => pointerIn(join(registry, name, 'gitdir')) ?? []);
  const main = commonDir === join(dirname(commonDir), '.git') ? [commonDir] : [];
  return { folders: [...main, ...linked].map((path) => dirname(path)), registry };
}

/** Git points from one folder to another with a file that holds a path, which may be relative to that file. */
function pointerIn(file: string): string | undefined {
  if (!statIfPresent(file)?.isFile()) return undefined;
  const target = (readText(file) ?? '').replace(/^gitdir: /, '').trim();
  return target === '' ? undefined : resolve(dirname(file), target);
}

/** The nearest folder at or above `start` that has `.agent-trace` or `.git`, else `start`. */
export function findRoot(start: string): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.agent-trace')) || existsSync(join(folder, '.git'))) return folder;
    if (dirname(folder) === folder) return resolve(start);
  }
}
