import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { realPath } from './paths';
import { listFolder, readText, statIfPresent } from './read';

// These functions read git's own files and start no program, since they also run in a folder that is not trusted.

/** Baton writes nothing of git's in the user's own repositories, but for the rules in `info/exclude`. */
export interface UserRepository {
  root: string;
  gitDir: string;
  /** This folder holds the config and `info/exclude`. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

export interface Checkout {
  /** With links resolved. */
  path: string;
  /** Git registers a linked worktree under this name, and keeps it when the worktree moves. The main one has ''. */
  name: string;
}

/** A folder where one of the workspace's checkouts used to be. */
export interface FormerFolder {
  path: string;
  /** Where that checkout is now. A removed worktree is nowhere. */
  now?: string;
  /** Another project lies at the old path, as the original does after a copy. */
  taken: boolean;
}

export interface Checkouts {
  /** The main checkout comes first, and then every linked one. */
  present: Checkout[];
  /** These worktrees are still registered, but were deleted or belong to the repository that this one is a copy of. */
  lost: Checkout[];
}

export function repositoryAt(root: string): UserRepository | undefined {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit)) return undefined;
  const gitDir = pointerIn(dotGit) ?? dotGit;
  return { root, gitDir, commonDir: pointerIn(join(gitDir, 'commondir')) ?? gitDir };
}

export const isLinkedWorktree = ({ gitDir, commonDir }: UserRepository): boolean => gitDir !== commonDir;

/** The `agent-trace` program points `.git` at its private repository, whose commits are not the user's. */
export const isTraceRepository = (gitDir: string): boolean => /\.agent-trace[\\/]repo/.test(gitDir);

/** A `.git` file can outlive the repository that it points to, and an empty `.git` folder is none. */
export const isUsable = ({ commonDir }: UserRepository): boolean =>
  ['HEAD', 'objects'].every((name) => existsSync(join(commonDir, name))) && !isTraceRepository(commonDir);

/** Gives the repository that git would find from a folder, whoever it belongs to. */
export function repositoryAbove(folder: string): UserRepository | undefined {
  const repository = repositoryAt(folder);
  if (repository && isUsable(repository)) return repository;
  return dirname(folder) === folder ? undefined : repositoryAbove(dirname(folder));
}

/** Git registers the worktrees in this folder, so a watcher finds new ones here. */
export const worktreeRegistry = ({ commonDir }: UserRepository): string => join(commonDir, 'worktrees');

export const ownCheckout = (repository: UserRepository): Checkout => ({
  path: realPath(repository.root),
  name: isLinkedWorktree(repository) ? basename(repository.gitDir) : '',
});

export function checkoutsOf(repository: UserRepository): Checkouts {
  const { commonDir } = repository;
  const own = ownCheckout(repository);
  const registry = worktreeRegistry(repository);
  const main = basename(commonDir) === '.git' ? [{ path: realPath(dirname(commonDir)), name: '' }] : [];
  const linked = listFolder(registry).flatMap(({ name }) => {
    const dotGit = pointerIn(join(registry, name, 'gitdir'));
    return dotGit === undefined ? [] : [{ path: realPath(dirname(dotGit)), name }];
  });
  const pointsBack = ({ path, name }: Checkout): boolean =>
    realPath(repositoryAt(path)?.gitDir ?? '') === realPath(join(registry, name));
  const registered = [...main, ...linked.filter(pointsBack)];
  // This very worktree may have been moved or copied by hand, and then it takes the place of the registered one.
  const isOwnRegistered = registered.some(({ path }) => path === own.path);
  const present = isOwnRegistered ? registered : [...registered.filter(({ name }) => name !== own.name), own];
  return { present, lost: linked.filter((worktree) => !present.includes(worktree)) };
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
