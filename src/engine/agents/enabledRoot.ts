import { dirname } from 'node:path';
import { findRoot } from '../../disk/gitFolders';
import { realPath } from '../../disk/paths';
import type { StoreFolder } from '../../store/layout';
import { StoreLocation } from '../../store/location';

export interface EnabledRoot {
  root: string;
  store: StoreFolder;
}

/** The nearest enabled workspace that lists an agent working in `start`. */
export function findEnabledRoot(start: string, home: string): EnabledRoot | undefined {
  for (let root = findRoot(realPath(start)); ; root = findRoot(dirname(root))) {
    const store = new StoreLocation(root, home).current;
    if (store.exists()) return { root, store };
    if (dirname(root) === root) return undefined;
  }
}
