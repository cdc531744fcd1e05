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
  enable,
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
  snapshotBytes: (workspace: Workspace): number => workspace.store.snapshots().size(),
};
