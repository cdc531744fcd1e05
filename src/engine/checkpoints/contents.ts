import { FileError } from '../../disk/fileError';
import { readText } from '../../disk/read';
import type { Checkpoint } from '../../model/checkpoint';
import type { Session } from '../../model/session';
import type { CheckpointData } from '../../store/schemas';
import type { Workspace } from '../../catalog/workspace';
import { unarchivedData } from '../traceBridge/archive';

/** Gives the text as it is on disk: with the user's Notes, and unmasked where another program wrote it. */
export function checkpointMarkdown({ path }: Checkpoint): string {
  const text = readText(path);
  if (text === undefined) throw new FileError(path, 'it does not exist. Regenerate Checkpoint writes it again');
  return text;
}

/** Gives what a checkpoint stored, even where the `agent-trace` program wrote it and it is not archived yet. */
export async function checkpointData(
  workspace: Workspace,
  session: Session,
  checkpoint: Checkpoint,
): Promise<CheckpointData> {
  const unarchived = await unarchivedData(workspace, session, checkpoint);
  return unarchived ?? workspace.store.session(session).checkpoints.data(checkpoint.id);
}
