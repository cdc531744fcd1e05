import { join } from 'node:path';
import { digest } from '../../disk/digest';
import { listFolder, statIfPresent } from '../../disk/read';
import { createExclusive, remove } from '../../disk/write';
import { DAY_MS } from '../../base/time';

/** Of all the windows that claim the same thing, exactly one gets true. They all pass the same `folder`. */
export function claimOnce(folder: string, thing: string): boolean {
  for (const { name } of listFolder(folder)) {
    const made = statIfPresent(join(folder, name))?.mtimeMs ?? Infinity;
    if (Date.now() - made > 7 * DAY_MS) remove(join(folder, name));
  }
  return createExclusive(join(folder, digest(thing)), '');
}
