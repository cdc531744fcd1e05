import { captureFiles } from '../checkpoints/capture';
import { joinTurnsUnderWay } from '../checkpoints/upkeep';
import { describeRepair, repairStore, type Repair } from '../repair/repair';
import type { Progress } from '../../store/snapshots/privateIndex';
import { createCheckpoint } from '../checkpoints/create';
import { regenerate } from '../checkpoints/regenerate';
import { findCheckpoint } from '../sessions/find';
import { cleanup, planCleanup } from '../tidy/cleanup';
import { clearCheckpoints, clearCurrent, undoClear } from '../tidy/clear';
import { emptyTrash } from '../tidy/trash';
import { listTrash } from '../tidy/trashContents';
import { enable } from '../transaction';
import type { Workspace } from '../../catalog/workspace';
import { checkpointAt, onSession, onSessionOrCheckpoint } from '../lookup';

export const checkpointActions = {
  enable: async (workspace: Workspace): Promise<string> => {
    const folder = await enable(workspace);
    await joinTurnsUnderWay(workspace);
    return folder;
  },
  /** The first snapshot reads every file, so taking it ahead spares the first turn the wait. */
  takeFirstSnapshot: async (workspace: Workspace, progress: Progress): Promise<void> => {
    if (!workspace.store.snapshots().lastOf(workspace.root)) await captureFiles(workspace, workspace.root, progress);
  },
  /** Oldest first. */
  checkpoints: onSession((workspace, session) => workspace.checkpoints(session)),
  checkpointAt,
  findCheckpoint,
  createCheckpoint: onSession(createCheckpoint),
  regenerate: onSessionOrCheckpoint(regenerate),
};

export const tidyActions = {
  clearCheckpoints: onSessionOrCheckpoint(clearCheckpoints),
  clearCurrent,
  undoClear,
  planCleanup,
  cleanup,
  listTrash,
  emptyTrash,
  repairStore: async (workspace: Workspace, signal?: AbortSignal): Promise<{ repair: Repair; text: string }> => {
    const repair = await repairStore(workspace, signal);
    return { repair, text: describeRepair(repair) };
  },
  snapshotBytes: (workspace: Workspace): number => workspace.store.snapshots().size(),
};
