import type { Session } from '../../model/session';
import { ensureMinimalStore, hideTraceRepository } from '../../sources/tools/agent-trace/minimalStore';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import type { Transaction } from '../transaction';
import { archiveShared } from './archive';
import { exportNewest, writeRecap } from './exports';
import { hasSharedRecords } from './traceFolder';

// This folder is the only part of the engine that writes the files of the `agent-trace` program.

/**
 * Makes the folder fit for the program. Other writes leave it alone, because a folder that came back after
 * `git stash --all` would be in the way of `git stash pop`.
 */
export function prepareTraceFolder(workspace: Workspace): Promise<void> {
  return bestEffort(workspace, 'Preparing the folder for agent-trace', () => {
    const { root, store } = workspace;
    ensureMinimalStore(root);
    if (store.location.repository && store.mayWriteInRepository()) hideTraceRepository(store.location.repository);
  });
}

/** Archives what the program wrote before Baton can replace any of it. */
export async function beforeWrite(tx: Transaction): Promise<void> {
  await tx.refresh();
  await archiveShared(tx);
}

/** Gives the program a copy of the newest checkpoint of each session whose checkpoints have changed. */
export async function afterWrite(tx: Transaction): Promise<void> {
  for (const session of tx.takeCheckpointChanges()) await exportNewest(tx, session);
  if (hasSharedRecords(tx.workspace.root)) await prepareTraceFolder(tx.workspace);
}

/** Writes the export and the recap. Call it before the session's lock is removed, as their headers come from it. */
export async function afterClose(tx: Transaction, session: Session, how: 'stale' | 'ended'): Promise<void> {
  await afterWrite(tx);
  await writeRecap(tx, session, how);
}
