import { spawn } from 'node:child_process';
import { mask } from '../../analysis/secrets/mask';
import { GitMissingError, runGitProcess, type GitResult } from '../../disk/git';
import type { Env } from '../../disk/processes';
import { findProgram } from '../../disk/programs';

/** These would point git at another repository, as they do inside a git hook. */
const PLACE_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+)$/;
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never', SSH_ASKPASS_REQUIRE: 'never' };

export interface UsersGitOptions {
  variables?: Env;
  input?: string | Buffer;
  /** Exit codes that are an answer and not a failure. */
  accept?: (exitCode: number) => boolean;
  /** Git and SSH may ask for a password on the user's terminal. */
  mayPrompt?: boolean;
  signal?: AbortSignal;
}

/**
 * Runs git as the user would, with their settings, credentials and SSH set-up. Only sharing does so. The git that takes
 * snapshots has none of these, and can reach no network.
 */
export class UsersGit {
  constructor(
    readonly cwd: string,
    readonly env: Env,
  ) {}

  async run(args: readonly string[], options: UsersGitOptions = {}): Promise<GitResult> {
    const { variables, input, accept = (code) => code === 0, mayPrompt = false, signal } = options;
    const program = findProgram('git', this.env);
    if (program === undefined) throw new GitMissingError();
    signal?.throwIfAborted();
    const inherited = Object.fromEntries(Object.entries(this.env).filter(([name]) => !PLACE_VARIABLES.test(name)));
    // SSH asks on the terminal whatever its input is, and a process group of its own has no terminal.
    const detached = !mayPrompt && process.platform !== 'win32';
    const child = spawn(program, ['-c', 'core.hooksPath=/dev/null', ...args], {
      cwd: this.cwd,
      env: { ...inherited, GIT_OPTIONAL_LOCKS: '0', ...(mayPrompt ? {} : NO_PROMPTS), ...variables },
      detached,
      windowsHide: true,
    });
    const stop = (): unknown => (detached && child.pid ? process.kill(-child.pid) : child.kill());
    signal?.addEventListener('abort', stop);
    const result = await runGitProcess(child, input).finally(() => signal?.removeEventListener('abort', stop));
    signal?.throwIfAborted();
    if (!accept(result.exitCode))
      throw new Error(mask(result.stderr.trim()) || `git ended with code ${result.exitCode}`);
    return result;
  }

  /** Gives the output without its last line end. */
  async text(args: readonly string[], options?: UsersGitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\r?\n$/, '');
  }

  /** Gives undefined where git answers no, as for a setting or a commit that does not exist. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    return (await this.text(args, { accept: (code) => code <= 1 })) || undefined;
  }

  /** The settings in force, in the order in which git reads them. */
  async settings(variables?: Env): Promise<[name: string, value: string][]> {
    const listing = await this.text(['config', '--list', '-z'], { variables });
    return listing
      .split('\0')
      .filter(Boolean)
      .map((setting) => {
        const [name = '', ...lines] = setting.split('\n');
        return [name, lines.length > 0 ? lines.join('\n') : 'true'];
      });
  }
}
