import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mask } from '../../analysis/secrets/mask';
import { messageOf } from '../../base/problem';
import { listOf } from '../../base/text';
import type { Workspace } from '../../catalog/workspace';
import { digest } from '../../disk/digest';
import { isUsable, repositoryAbove } from '../../disk/gitFolders';
import { withLock } from '../../disk/lock';
import type { Env } from '../../disk/processes';
import { makeFolder } from '../../disk/write';
import { UsersGit, type UsersGitOptions } from './usersGit';

/** On a remote, shared sessions lie below this ref, which no clone, fetch or pull of git's own asks for. */
export const SHARED_REFS = 'refs/baton/sessions/';
/** The folder lies beside the store and not in it, because a store can come with a clone, and git believes its settings. */
const FOLDER = 'baton-sharing';
const ANSWER_WITHIN_MS = 20_000;
/** The settings of the user's repository that say how to reach a remote. */
const TRANSPORT =
  /^(?:(?:credential|http|url|ssh|protocol)\.|core\.(?:sshcommand|askpass|gitproxy)$|remote\..+\.(?:url|pushurl|proxy\w*|uploadpack|receivepack|vcs)$)/;

export interface RemoteName {
  name: string;
  /** The address is without any login, for showing. */
  url: string;
}

export type Connecting = Pick<UsersGitOptions, 'mayPrompt' | 'signal'>;

/** Gives the remotes of the workspace's repository, with the one that sharing uses by default first. */
export async function remotesOf({ root, scope }: Workspace): Promise<RemoteName[]> {
  const repository = repositoryAbove(root);
  if (!repository || !isUsable(repository)) return [];
  const git = new UsersGit(root, scope.env);
  const names = (await git.text(['remote'])).split('\n').filter(Boolean);
  const remotes: RemoteName[] = [];
  for (const name of names.sort((a, b) => Number(b === 'origin') - Number(a === 'origin'))) {
    const urls = await git.text(['remote', 'get-url', '--push', '--all', '--', name]);
    remotes.push({ name, url: mask(urls.replace(/(?<=:\/\/)[^/\s]*@/g, '').replaceAll('\n', ' and ')) });
  }
  return remotes;
}

export async function chooseRemote(workspace: Workspace, name: string | undefined): Promise<RemoteName> {
  const remotes = await remotesOf(workspace);
  const [first] = remotes;
  if (!first)
    throw new Error('This folder has no git remote. Add one, or share the session as a file with baton export.');
  const isClear = remotes.length === 1 || first.name === 'origin';
  const chosen = name === undefined && isClear ? first : remotes.find((remote) => remote.name === name);
  if (chosen) return chosen;
  const known = listOf(
    remotes.map((remote) => remote.name),
    remotes.length,
    'or',
  );
  throw new Error(
    `${name === undefined ? 'There are several remotes' : `There is no remote ${name}`}. Name one with --remote: ${known}.`,
  );
}

/**
 * A remote, as seen from a bare repository that holds nothing but shared records. The user's own refs and objects never
 * change, and no snapshot is within reach of a push.
 */
export class Remote {
  private constructor(
    readonly name: RemoteName,
    private readonly users: UsersGit,
    private readonly variables: Env,
    private readonly connecting: Connecting,
  ) {}

  /** Runs `work` as the only user of that repository. */
  static async use<T>(
    workspace: Workspace,
    name: RemoteName,
    connecting: Connecting,
    work: (remote: Remote) => Promise<T>,
  ): Promise<T> {
    const { root, scope } = workspace;
    const users = new UsersGit(root, scope.env);
    const folder = join(repositoryAbove(root)?.commonDir ?? root, FOLDER);
    makeFolder(folder, 0o700);
    return withLock(join(folder, 'baton.lock'), async () => {
      if (!existsSync(join(folder, 'HEAD'))) {
        const format = await users.text(['rev-parse', '--show-object-format']);
        await users.run(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, folder]);
      }
      const variables = { GIT_DIR: folder, ...(await borrowedSettings(users, folder)) };
      return work(new Remote(name, users, variables, connecting));
    });
  }

  /** Local refs below this one mirror the remote's. */
  get mirror(): string {
    return `refs/${digest(this.name.url, 12)}/`;
  }

  /** Runs git in the bare repository. It starts in the checkout, to which a remote's path may be relative. */
  async git(args: readonly string[], options: UsersGitOptions = {}): Promise<Buffer> {
    return (await this.users.run(args, { ...options, variables: { ...this.variables, ...options.variables } })).stdout;
  }

  async gitText(args: readonly string[], options?: UsersGitOptions): Promise<string> {
    return (await this.git(args, options)).toString().trim();
  }

  /** The commits of the shared records on the remote, by their names below `SHARED_REFS`. */
  async list(prefix = ''): Promise<Map<string, string>> {
    const listing = await this.connect(
      'reach',
      ['ls-remote', '--refs', '--', this.name.name, `${SHARED_REFS}${prefix}*`],
      ANSWER_WITHIN_MS,
    );
    const refs = listing.matchAll(/^([0-9a-f]+)\trefs\/baton\/sessions\/([0-9a-f-]{1,80})\r?$/gm);
    return new Map(Array.from(refs, ([, commit = '', name = '']) => [name, commit]));
  }

  async fetch(names: readonly string[]): Promise<void> {
    if (names.length === 0) return;
    const input = names.map((name) => `+${SHARED_REFS}${name}:${this.mirror}fetched/${name}\n`).join('');
    const flags = ['--quiet', '--no-tags', '--no-prune', '--no-recurse-submodules', '--no-auto-gc', '--stdin'];
    await this.connect('fetch from', ['fetch', ...flags, '--', this.name.name], undefined, input);
  }

  /** Sets a record on the remote, or with an empty `commit` deletes it. */
  async push(commit: string, names: readonly string[]): Promise<void> {
    const flags = ['--quiet', '--no-verify', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
    const refs = names.map((name) => `${commit}:${SHARED_REFS}${name}`);
    await this.connect('push to', ['push', ...flags, '--', this.name.name, ...refs]);
  }

  /** A user who may be typing a password has all the time they need. */
  private async connect(doing: string, args: string[], withinMs?: number, input?: string): Promise<string> {
    const { mayPrompt, signal } = this.connecting;
    const deadline = withinMs === undefined || mayPrompt ? undefined : AbortSignal.timeout(withinMs);
    const signals = [signal, deadline].filter((one) => one !== undefined);
    try {
      const stalls = ['-c', 'http.lowSpeedLimit=1', '-c', 'http.lowSpeedTime=60'];
      return await this.gitText([...stalls, ...args], { mayPrompt, input, signal: AbortSignal.any(signals) });
    } catch (error) {
      signal?.throwIfAborted();
      const reason = deadline?.aborted ? `it gave no answer in ${ANSWER_WITHIN_MS / 1000} seconds` : messageOf(error);
      throw new Error(`Could not ${doing} ${this.name.name} (${this.name.url}): ${reason}`, { cause: error });
    }
  }
}

/** Passes on the settings for reaching remotes that git finds in the user's repository and not in the bare one. */
async function borrowedSettings(users: UsersGit, folder: string): Promise<Env> {
  const seen = new Set((await users.settings({ GIT_DIR: folder })).map((setting) => setting.join('\n')));
  const missing = (await users.settings()).filter(
    (setting) => TRANSPORT.test(setting[0]) && !seen.has(setting.join('\n')),
  );
  const given = Number(users.env.GIT_CONFIG_COUNT ?? 0);
  const variables = missing.flatMap(([name, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${given + index}`, name],
    [`GIT_CONFIG_VALUE_${given + index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(given + missing.length) };
}
