import { join } from 'node:path';
import { digest } from '../disk/digest';
import { listFolder, statIfPresent } from '../disk/read';
import { createExclusive, remove } from '../disk/write';
import { DAY_MS } from '../session/time';

/** True for exactly one of all the windows that ask about the same thing. `folder` is one that they share. */
export function claimOnce(folder: string, thing: string): boolean {
  for (const { name } of listFolder(folder)) {
    const made = statIfPresent(join(folder, name))?.mtimeMs ?? Infinity;
    if (Date.now() - made > 7 * DAY_MS) remove(join(folder, name));
  }
  return createExclusive(join(folder, digest(thing)), '');
}
