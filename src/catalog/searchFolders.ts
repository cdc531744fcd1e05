/** Where the search index lies. The engine writes it, and the catalog removes the filters of deleted transcripts. */
import { join } from 'node:path';
import { cacheFolder } from '../disk/cacheFolder';
import { digest } from '../disk/digest';
import type { Env } from '../disk/processes';
import { listFolder } from '../disk/read';
import { remove } from '../disk/write';

const DIGEST = /^[\da-f]{16}$/;

export interface User {
  home: string;
  env: Env;
}

export const indexFolder = (user: User): string => join(cacheFolder(user), 'search');

/** Each workspace has a folder, so that a search can tell from the names alone which filters have lost their file. */
export const filterFolder = (index: string, root: string): string => join(index, digest(root));

export const filterName = (path: string): string => digest(path);

export const filtersIn = (folder: string): string[] =>
  listFolder(folder)
    .map(({ name }) => name)
    .filter((name) => DIGEST.test(name));

/** Removes the filters of these files, whichever workspaces have searched them. */
export function removeFilters(user: User, paths: readonly string[]): void {
  const index = indexFolder(user);
  for (const folder of filtersIn(index)) {
    for (const path of paths) remove(join(index, folder, filterName(path)));
  }
}
