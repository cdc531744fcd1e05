import { existsSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { askGit } from '../../disk/git';
import { excludedByBaton, patternFor, setExcluded } from '../../disk/gitExclude';
import { ownCheckout, repositoryAbove, worktreeRegistry, type UserRepository } from '../../disk/gitFolders';
import { relativeInside } from '../../disk/paths';
import type { Env } from '../../disk/processes';
import { messageOf } from '../../base/problem';
import { oneLine } from '../../base/text';
import type { Workspace } from '../../catalog/workspace';

// Baton's part of an agent's project settings works only where Baton is installed, so it is kept out of commits.

const IN_WORKTREE = /^setup \w+ in ([^:]+):/;

/** Names a connection in the `info/exclude` that all of a repository's workspaces share, in words that outlast a move. */
function ownerOf(repository: UserRepository, root: string, agent: string): string {
  const place = `${ownCheckout(repository).name}:${relativeInside(repository.root, root) ?? ''}`;
  return oneLine(place === ':' ? `setup ${agent}` : `setup ${agent} in ${place}`);
}

/** Says whether git has been told to ignore this connection's files. It is undefined where there is no repository. */
export function isHidden({ root, store }: Workspace, agent: string): boolean | undefined {
  const { repository } = store.location;
  return repository && excludedByBaton(repository.commonDir).has(ownerOf(repository, root, agent));
}

/** Has git ignore exactly these paths for this connection. They are relative to the workspace. */
export function setHidden({ root, store }: Workspace, agent: string, paths: readonly string[]): void {
  const { repository } = store.location;
  if (!repository) return;
  const { commonDir } = repository;
  const folder = relativeInside(repository.root, root) ?? '';
  const patterns = paths.map((path) => patternFor(posix.join(folder, path)));
  setExcluded(commonDir, ownerOf(repository, root, agent), patterns);
  // Nobody can disconnect an agent in a worktree that has been removed.
  for (const owner of excludedByBaton(commonDir).keys()) {
    const worktree = IN_WORKTREE.exec(owner)?.[1];
    const isGone = worktree !== undefined && !existsSync(join(worktreeRegistry(repository), worktree));
    if (isGone) setExcluded(commonDir, owner, []);
  }
}

/** Warns where `git add -A` would commit Baton's part of a file although `info/exclude` lists it. */
export async function commitWarning(
  { path, file }: { path: string; file: string },
  env: Env,
  { hidden }: { hidden: boolean },
): Promise<string | undefined> {
  const repository = repositoryAbove(dirname(file));
  if (!repository) return undefined;
  const inRepository = relative(repository.root, file);
  const ask = (...args: string[]): Promise<string | undefined> =>
    askGit([...args, '--', inRepository], repository.root, env);
  const consequence = 'so a commit can take Baton’s part along';
  try {
    if (await ask('--literal-pathspecs', 'ls-files')) return `Git tracks ${path}, ${consequence}.`;
    const rule = hidden ? await ask('check-ignore', '--verbose') : undefined;
    const exception = /^(.+):\d+:!/.exec(rule ?? '')?.[1];
    return exception && `A rule in ${exception} keeps git from ignoring ${path}, ${consequence}.`;
  } catch (error) {
    return `Git may track ${path}. Baton could not ask, as ${messageOf(error)}`;
  }
}
