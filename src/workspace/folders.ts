import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath, relativeInside } from '../disk/paths';

/** The nearest folder at or above `start` that has `.agent-trace` or `.git`, else `start`. */
export function findRoot(start: string): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.agent-trace')) || existsSync(join(folder, '.git'))) return folder;
    if (dirname(folder) === folder) return resolve(start);
  }
}

/** A real path as it is reached through the first of `folders` that holds it, which may be a link. */
export function respell(path: string, folders: readonly string[]): string {
  for (const folder of folders) {
    const inside = relativeInside(realPath(folder), path);
    if (inside !== undefined) return join(folder, inside);
  }
  return path;
}
