import { devNull } from 'node:os';
import { delimiter, dirname, resolve } from 'node:path';
import which from 'which';
import { isSamePath } from './paths';
import type { Env } from './processes';

/** Searches PATH alone: Windows would also run a `git.exe` that lies in the current folder. */
export function findProgram(name: string, env: Env): string | undefined {
  const path = env.PATH ?? env.Path ?? '';
  const found = which.sync(name, { path: path || devNull, pathExt: env.PATHEXT, all: true, nothrow: true }) ?? [];
  if (/[\\/]/.test(name) || process.platform !== 'win32') return found[0];
  const folders = path.replaceAll('"', '').split(delimiter).filter(Boolean);
  return found.find((program) => folders.some((folder) => isSamePath(resolve(folder), dirname(program))));
}
