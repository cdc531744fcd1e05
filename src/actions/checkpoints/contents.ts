import { FileError } from '../../disk/fileError';
import { readText } from '../../disk/read';
import type { Checkpoint } from '../../session/checkpoint';
import { mask } from '../../session/mask';
import type { Session } from '../../session/session';
import { emptyState } from '../../session/state';
import type { CheckpointData } from '../../store/schemas';
import { replay } from '../../workspace/sessionLog';
import { unarchivedCheckpoint } from '../../workspace/sharedCheckpoint';
import type { Workspace } from '../../workspace/workspace';

/** As it is on disk, with the user's Notes and unmasked where another program wrote it. */
export function checkpointMarkdown({ path }: Checkpoint): string {
  const text = readText(path);
  if (text === undefined) throw new FileError(path, 'it does not exist. Regenerate Checkpoint writes it again');
  return text;
}

/** What a checkpoint stored, also for one of the `agent-trace` program's that is not archived yet. */
export async function checkpointData(
  workspace: Workspace,
  session: Session,
  checkpoint: Checkpoint,
): Promise<CheckpointData> {
  const shelf = workspace.store.session(session).checkpoints;
  const shared = unarchivedCheckpoint(workspace.trace, shelf, session);
  if (shared?.checkpoint.id !== checkpoint.id) return shelf.data(checkpoint.id);
  const { prose } = shared.document;
  return {
    state: (await replay(workspace.logs.stream(session), checkpoint.covers))?.state ?? emptyState(),
    summary: prose === undefined ? undefined : { text: mask(prose), by: 'agent-trace' },
  };
}
