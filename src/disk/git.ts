import { spawn } from 'node:child_process';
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
export function git(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env, variables, input, accept = (exitCode) => exitCode === 0 } = options;
  const program = findProgram('git', env);
  if (program === undefined) return Promise.reject(new GitMissingError());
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
  return new Promise((resolve, reject) => {
    const stdout: Buffer[] = [];
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
    // Git may exit without reading its input; its exit code tells what happened.
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', reject).on('close', (exitCode, signal) => {
      if (exitCode !== null && accept(exitCode)) resolve({ stdout: Buffer.concat(stdout), stderr, exitCode });
      else reject(new Error(`git failed in ${cwd}: ${stderr.trim() || (signal ?? `exit code ${String(exitCode)}`)}`));
    });
  });
}
