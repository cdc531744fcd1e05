import { dirname, resolve } from 'node:path';
import { findWorktrees } from '../../disk/gitFolders';
import { isEnabled } from '../../store/layout';

/** The folder itself if it is enabled, else an enabled checkout of the same repository, which lists its sessions too. */
export const enabledCheckout = (folder: string): string | undefined =>
  isEnabled(folder) ? folder : findWorktrees(folder).folders.find(isEnabled);

/** The nearest enabled workspace that lists an agent working in `start`. */
export function findEnabledRoot(start: string): string | undefined {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    const root = enabledCheckout(folder);
    if (root !== undefined || dirname(folder) === folder) return root;
  }
}
