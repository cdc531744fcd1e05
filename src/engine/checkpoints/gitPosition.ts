import { askGit } from '../../disk/git';
import { isTraceRepository } from '../../disk/gitFolders';
import type { Env } from '../../disk/processes';
import { mask } from '../../analysis/secrets/mask';

export interface GitPosition {
  /** A detached HEAD has no branch. */
  branch?: string;
  commit: string;
}

const MOST_COMMITS = 50;

/** Gives undefined where git is not installed, or where the folder has no repository or no commit. */
async function ask(cwd: string, env: Env, args: readonly string[]): Promise<string[] | undefined> {
  return (await askGit(args, cwd, env))?.split('\n').filter(Boolean);
}

export async function gitPosition(checkout: string, env: Env): Promise<GitPosition | undefined> {
  const [gitDir, commit, branch] =
    (await ask(checkout, env, ['rev-parse', '--git-dir', 'HEAD', '--abbrev-ref', 'HEAD'])) ?? [];
  if (!commit || isTraceRepository(gitDir ?? '')) return undefined;
  return { commit, branch: branch === 'HEAD' ? undefined : branch };
}

/** Lists the commits newest first. It goes by the time where the commit is unknown or no longer exists. */
export async function commitsSince(
  checkout: string,
  env: Env,
  since: { commit?: string; at: string },
): Promise<string[]> {
  const log = (range: string): Promise<string[] | undefined> =>
    ask(checkout, env, ['log', `--max-count=${MOST_COMMITS}`, '--no-color', '--format=%h %s', range, '--']);
  const commits = (since.commit ? await log(`${since.commit}..HEAD`) : undefined) ?? (await log(`--since=${since.at}`));
  return (commits ?? []).map(mask);
}
