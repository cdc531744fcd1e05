import { createCheckpoint } from '../../actions/checkpoints/create';
import { regenerate } from '../../actions/checkpoints/regenerate';
import { findCheckpoint } from '../../actions/find';
import { cleanup, planCleanup } from '../../actions/tidy/cleanup';
import { clearCheckpoints, clearCurrent, undoClear } from '../../actions/tidy/clear';
import { emptyTrash, listTrash } from '../../actions/tidy/trash';
import { enable } from '../../actions/transaction';
import type { Workspace } from '../../workspace/workspace';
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
