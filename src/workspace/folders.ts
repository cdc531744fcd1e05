import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readText, statIfPresent } from '../disk/read';

/** The nearest folder at or above `start` that has `.agent-trace` or `.git`, else `start`. */
export function findRoot(start: string): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.agent-trace')) || existsSync(join(folder, '.git'))) return folder;
    if (dirname(folder) === folder) return resolve(start);
  }
}

export interface Worktrees {
  /** Every checkout of the repository, the main one first. */
  folders: string[];
  /** Where git registers them, to watch for new ones. */
  registry?: string;
}

const pathIn = (file: string): string | undefined => {
  const target = statIfPresent(file)?.isFile()
    ? readText(file)
        ?.replace(/^gitdir: /, '')
        .trim()
    : undefined;
  return target ? resolve(dirname(file), target) : undefined;
};

/** Read from git's own files: this runs on every start, also in a folder that is not trusted. */
export function findWorktrees(root: string): Worktrees {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit)) return { folders: [] };
  const gitDir = pathIn(dotGit) ?? dotGit;
  const commonDir = pathIn(join(gitDir, 'commondir')) ?? gitDir;
  const registry = join(commonDir, 'worktrees');
  const linked = listFolder(registry).flatMap(({ name }) => pathIn(join(registry, name, 'gitdir')) ?? []);
  const main = commonDir === join(dirname(commonDir), '.git') ? [commonDir] : [];
  return { folders: [...main, ...linked].map((path) => dirname(path)), registry };
}
