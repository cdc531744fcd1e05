import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Env } from './processes';
import { findProgram } from './programs';

export class GitMissingError extends Error {
  constructor() {
    super('git was not found on PATH');
  }
}

export interface GitOptions {
  cwd: string;
  /** The caller's environment. Git gets only what it needs to start. */
  env: Env;
  /** Variables for this call. Undefined takes a default away. */
  variables?: Env;
  input?: string | Buffer;
  /** Exit codes that are an answer and not a failure. Default: 0 alone. */
  accept?: (exitCode: number) => boolean;
}

export interface GitResult {
  stdout: Buffer;
  stderr: string;
  exitCode: number;
}

/** Git knows this name on every system. Git for Windows refuses Node's `os.devNull`. */
const NOWHERE = '/dev/null';

/** Settings that name programs. A repository's own config may come from a stranger. */
const NO_PROGRAMS = [
  `core.hooksPath=${NOWHERE}`,
  'core.fsmonitor=false',
  'log.showSignature=false',
  'protocol.allow=never',
];

/** Runs git with no shell, no user or system config, and no hooks. */
export async function git(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env, variables, input, accept = (exitCode) => exitCode === 0 } = options;
  const program = findProgram('git', env);
  if (program === undefined) throw new GitMissingError();
  const child = spawn(program, [...NO_PROGRAMS.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    windowsHide: true,
    env: {
      PATH: env.PATH ?? env.Path,
      SystemRoot: env.SystemRoot,
      LC_ALL: 'C',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: NOWHERE,
      GIT_ATTR_NOSYSTEM: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      ...variables,
    },
  });
  const result = await runGitProcess(child, input);
  if (accept(result.exitCode)) return result;
  throw new Error(
    `git failed in ${cwd}: ${result.stderr.trim() || (child.signalCode ?? `exit code ${result.exitCode}`)}`,
  );
}

/** Feeds a git process and collects its output. One that a signal ended has an exit code that nobody accepts. */
export function runGitProcess(child: ChildProcessWithoutNullStreams, input?: string | Buffer): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const stdout: Buffer[] = [];
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
    // Git may exit without reading its input; its exit code tells what happened.
    child.stdin.on('error', () => undefined).end(input);
    child
      .on('error', reject)
      .on('close', (code) => resolve({ stdout: Buffer.concat(stdout), stderr, exitCode: code ?? NaN }));
  });
}

/** These variables lead git to the user's and the system's config, where `safe.directory` is set. */
const CONFIG_VARIABLES = /^(?:HOME|HOMEDRIVE|HOMEPATH|USERPROFILE|XDG_CONFIG_HOME|SUDO_UID|GIT_CONFIG_\w+)$/;
const FATAL = 128;

/**
 * Asks about the user's own repository, which it opens only if the user's own git would. It gives undefined where git
 * is not installed or has no answer, as in a folder with no repository, and throws where git refuses to look.
 */
export async function askGit(args: readonly string[], cwd: string, env: Env): Promise<string | undefined> {
  if (findProgram('git', env) === undefined) return undefined;
  const config = Object.fromEntries(Object.entries(env).filter(([name]) => CONFIG_VARIABLES.test(name)));
  const { stdout, stderr, exitCode } = await git(['-c', 'i18n.logOutputEncoding=UTF-8', ...args], {
    cwd,
    env,
    variables: { GIT_CONFIG_NOSYSTEM: undefined, GIT_CONFIG_GLOBAL: undefined, ...config },
    accept: (code) => code <= 1 || code === FATAL,
  });
  if (/dubious ownership|unsafe repository/.test(stderr)) {
    const advice = /git config --global --add safe\.directory .*/.exec(stderr)?.[0] ?? 'add it to safe.directory';
    throw new Error(`git refuses this repository, because another user owns it. If you trust it: ${advice}`);
  }
  if (exitCode === FATAL && stderr.includes('bad config')) throw new Error(`git failed in ${cwd}: ${stderr.trim()}`);
  return exitCode === 0 ? stdout.toString() : undefined;
}
