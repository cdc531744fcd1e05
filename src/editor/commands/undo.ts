import { undoClear } from '../../actions/tidy/clear';
import type { TrashBatch } from '../../actions/tidy/trash';
import type { Workspace } from '../../workspace/workspace';
import { notify } from '../messages';

export function offerUndo(workspace: Workspace, batch: TrashBatch | undefined, otherwise: string): void {
  if (batch) notify('info', `Moved ${batch.description} to Baton’s trash.`, { Undo: () => undo(workspace, batch.id) });
  else notify('info', otherwise);
}

export async function undo(workspace: Workspace, batchId?: string): Promise<void> {
  const undone = await undoClear(workspace, batchId);
  if (!undone) notify('info', 'There is nothing to undo.');
  else if (undone.blocked.length === 0) notify('info', `Brought back ${undone.description}.`);
  else
    notify('warning', `Something newer is in the place of ${undone.blocked.join(', ')}, so that stays in the trash.`);
}
