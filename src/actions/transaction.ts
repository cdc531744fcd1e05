import type { SessionRef } from '../session/session';
import { ensureMinimalStore } from '../sources/agent-trace/minimalStore';
import type { Workspace } from '../workspace/workspace';
import { archiveShared } from './traceFiles/archive';
import { bestEffort } from './bestEffort';

/**
 * Runs `work` as the workspace's only writer, on a current view of `session`, after everything in the shared files has
 * been archived. It enables the workspace. Not re-entrant: a function that says "in a transaction" is called inside one.
 */
export async function transaction<T>(
  workspace: Workspace,
  session: SessionRef | undefined,
  work: () => Promise<T> | T,
): Promise<T> {
  const refresh = (): Promise<void> => workspace.refresh(workspace.ownPaths(session));
  workspace.store.create();
  const result = await workspace.store.exclusive(async () => {
    await bestEffort(workspace, 'Preparing the folder for agent-trace', () => ensureMinimalStore(workspace.root));
    await refresh();
    await archiveShared(workspace);
    return work();
  });
  await refresh();
  return result;
}

export async function enable(workspace: Workspace): Promise<void> {
  await transaction(workspace, undefined, () => undefined);
  await workspace.refresh([workspace.store.folder]);
}
