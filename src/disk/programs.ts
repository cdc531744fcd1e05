import { devNull } from 'node:os';
import which from 'which';
import type { Env } from './processes';

/** Searches PATH alone: Windows would also run a `git.exe` that lies in the current folder. */
export function findProgram(name: string, env: Env): string | undefined {
  const path = env.PATH ?? env.Path ?? '';
  const found = which.sync(name, { path: path || devNull, pathExt: env.PATHEXT, all: true, nothrow: true }) ?? [];
  const folders = path.toLowerCase().split(process.platform === 'win32' ? ';' : ':');
  const onPath = (program: string): boolean =>
    folders.some((folder) => folder !== '' && program.toLowerCase().startsWith(folder));
  return /[\\/]/.test(name) || process.platform !== 'win32' ? found[0] : found.find(onPath);
}
