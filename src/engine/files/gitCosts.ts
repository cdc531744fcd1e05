import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit } from '../../disk/git';
import type { UserRepository } from '../../disk/gitFolders';
import type { Env } from '../../disk/processes';
import { mask } from '../../analysis/secrets/mask';
import { listOf, plural } from '../../base/text';
import { repositoryAround } from '../../store/snapshots/userRepositories';
import { commitsSince, gitPosition, type GitPosition } from '../checkpoints/gitPosition';
import type { Period } from './owners';

const NAMED_COMMITS = 3;
const READ_STEPS = 500;

/** Git keeps one of these in its directory while that operation waits to be finished. */
const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'git revert',
  BISECT_LOG: 'bisection',
};

const operationIn = ({ gitDir }: UserRepository): string | undefined =>
  Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitDir, name)))?.[1];

const placeOf = ({ branch }: GitPosition): string =>
  branch === undefined ? 'a detached HEAD' : `the branch ${branch}`;

/** Says how the repository has moved on since a checkpoint, which a change of files alone does not follow. */
export async function gitWarnings(
  checkout: string,
  env: Env,
  then: GitPosition | undefined,
  at: string,
): Promise<string[]> {
  const repository = await repositoryAround(checkout, env);
  const now = repository && (await gitPosition(checkout, env));
  if (!repository || !now) return [];
  const operation = operationIn(repository);
  const commits =
    then && then.commit !== now.commit ? await commitsSince(checkout, env, { commit: then.commit, at }) : [];
  const warnings = [
    operation && `A ${operation} is under way. Changing files now may undo its work so far.`,
    then &&
      then.branch !== now.branch &&
      `The checkpoint was made on ${placeOf(then)}, and its checkout is on ${placeOf(now)}.`,
    commits.length > 0 &&
      `${plural(commits.length, 'later commit')} will stay, so git may show their work as undone: ${listOf(commits, NAMED_COMMITS)}.`,
  ];
  return warnings.flatMap((warning) => (warning ? mask(warning) : []));
}

/** Lists the files that a merge, a pull, a rebase, a reset or a checkout brought in during a period, going by git's reflog. */
export async function filesMergedIn(checkout: string, env: Env, { since, until }: Period): Promise<Set<string>> {
  const format = ['--date=unix', '--format=%H %gd %gs', `--max-count=${READ_STEPS}`];
  const log = (await askGit(['log', '--walk-reflogs', ...format, 'HEAD', '--'], checkout, env)) ?? '';
  const steps = Array.from(log.matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm), ([, commit = '', second, what = '']) => ({
    commit,
    // The reflog has whole seconds.
    isMerge: isWithin(Number(second) * 1000, Date.parse(since) - 999, Date.parse(until ?? '')) && !isOwnCommit(what),
  })).reverse();
  const paths = new Set<string>();
  const add = async (...range: string[]): Promise<void> => {
    const names = await askGit(
      ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff', '--relative', ...range, '--'],
      checkout,
      env,
    );
    for (const path of names?.split('\0') ?? []) paths.add(path);
  };
  // A merge that stopped on a conflict is not in the reflog yet.
  await add('HEAD...MERGE_HEAD');
  let from: string | undefined;
  for (const [position, { commit, isMerge }] of steps.entries()) {
    if (!isMerge) from = commit;
    if (!isMerge || steps[position + 1]?.isMerge || from === undefined) continue;
    await add(from, commit);
  }
  return paths;
}

const isWithin = (time: number, since: number, until: number): boolean => time >= since && !(time > until);

/** A git revert takes work back, which is the agent's own doing just as a commit is. */
const isOwnCommit = (step: string): boolean => /^(?:commit(?! \(merge\))|revert)\b/.test(step);
