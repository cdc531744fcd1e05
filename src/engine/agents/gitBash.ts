import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../disk/processes';
import { findProgram } from '../../disk/programs';
import type { Connector } from '../../sources/connector';

const BASH_VARIABLE = 'CLAUDE_CODE_GIT_BASH_PATH';

/** Without Git Bash, the agent gives its hooks to PowerShell, which cannot run a line for a POSIX shell. */
export function gitBashNotes({ label, windowsShell }: Connector, env: Env, platform = process.platform): string[] {
  if (platform !== 'win32' || windowsShell !== 'sh' || placesOfBash(env).some(existsSync)) return [];
  return [
    `Baton’s hooks for ${label} need Git Bash, which was not found. Install Git for Windows, or set ${BASH_VARIABLE} to its bash.exe.`,
  ];
}

/** Git for Windows has a git.exe one folder below its top, and another two folders below it. */
function placesOfBash(env: Env): string[] {
  const git = findProgram('git', env);
  const aboveGit = git === undefined ? [] : [join(git, '../..'), join(git, '../../..')];
  const usual = env.ProgramFiles === undefined ? [] : [join(env.ProgramFiles, 'Git')];
  const installed = [...aboveGit, ...usual].map((folder) => join(folder, 'bin', 'bash.exe'));
  return [env[BASH_VARIABLE] ?? [], installed].flat();
}
