import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { git } from '../../disk/git';
import { repositoryAt, type UserRepository } from '../../disk/gitFolders';
import type { Env } from '../../disk/processes';
import { signatureOf, statIfPresent } from '../../disk/read';
import { splitAtNul } from './treePaths';

/** The repository that `folder` is a part of. One that ignores the folder, as a home folder's often does, is not. */
export async function repositoryAround(folder: string, env: Env): Promise<UserRepository | undefined> {
  let root = folder;
  while (!repositoryAt(root) && dirname(root) !== root) root = dirname(root);
  const repository = repositoryAt(root);
  if (!repository || root === folder) return repository;
  const { exitCode } = await git(['check-ignore', '--quiet', '--no-index', folder], {
    cwd: root,
    env,
    variables: variablesFor(repository),
    accept: () => true,
  });
  return exitCode === 1 ? repository : undefined;
}

export const indexSignature = ({ gitDir }: UserRepository): string => signatureOf(statIfPresent(join(gitDir, 'index')));

/** The files and submodules that it tracks in `folder`, relative to that. */
export async function trackedFiles(repository: UserRepository, folder: string, env: Env): Promise<string[]> {
  if (!fs.existsSync(join(repository.gitDir, 'index'))) return [];
  return splitAtNul((await git(['ls-files', '-z'], { cwd: folder, env, variables: variablesFor(repository) })).stdout);
}

/** The user's own ignore file for all projects. Asking for one setting runs nothing that a config names. */
export async function globalExcludesFile(checkout: string, env: Env): Promise<string | undefined> {
  const { HOME = env.USERPROFILE, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = env;
  const { stdout } = await git(['config', '--path', '--get', 'core.excludesFile'], {
    cwd: checkout,
    env,
    variables: { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL },
    // Where a config cannot be read, git's default applies, and at worst a snapshot holds more.
    accept: () => true,
  });
  const configured = stdout.toString().trim();
  if (configured !== '') return resolve(checkout, configured);
  const configHome = XDG_CONFIG_HOME || (HOME && join(HOME, '.config'));
  return configHome ? join(configHome, 'git', 'ignore') : undefined;
}

const variablesFor = ({ root, gitDir }: UserRepository): Env => ({ GIT_DIR: gitDir, GIT_WORK_TREE: root });
