import { realPath } from '../disk/paths';
import type { Workspace, WorkspaceOptions } from '../catalog/workspace';
import { enabledCheckout } from './agents/enabledRoot';

/**
 * Where a worktree has no store, hooks keep its sessions in the store of another checkout. A command in that worktree
 * opens that checkout, or it would miss their checkpoints, and its first write would split them over two stores.
 */
export async function openWhereKept(
  options: WorkspaceOptions,
  open: (options: WorkspaceOptions) => Promise<Workspace>,
): Promise<Workspace> {
  const root = enabledCheckout(options.root) ?? options.root;
  if (root === options.root) return open(options);
  const there = await open({ ...options, root });
  const ours = realPath(options.root);
  const keepsOurs = there.sessions().some(({ key, checkout }) => checkout === ours && there.listing(key)?.stored);
  return keepsOurs ? there : open(options);
}
