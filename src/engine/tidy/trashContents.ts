import { join } from 'node:path';
import { pacer } from '../../disk/pace';
import { listFolder, readText, sizeOnDisk } from '../../disk/read';
import { maskAndClip } from '../../analysis/secrets/mask';
import { attempt, problemFrom, type Problem } from '../../base/problem';
import { oneLine } from '../../base/text';
import { sessionKey, type SessionRef } from '../../model/session';
import type { TrashContents } from '../../model/tidy';
import { notesIn } from '../../render/formats/checkpointText';
import { journalContents } from '../../store/journalContents';
import { COPY_FILE } from '../../store/transcriptCopy';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';

const TITLE_CHARS = 80;
const CHECKPOINT_TEXT = /-cp-[0-9a-f]+\.md$/;

export interface TrashListing extends TrashContents {
  batches: (TrashBatch & TrashContents)[];
  problems: Problem[];
}

export async function listTrash(workspace: Workspace): Promise<TrashListing> {
  const { trash } = workspace.store;
  const { batches: manifests, problems } = trash.list();
  const batches: TrashListing['batches'] = [];
  const pace = pacer();
  for (const batch of manifests) {
    batches.push({ ...batch, ...(await contentsOf(workspace, batch, problems)) });
    await pace();
  }
  const sessions = new Map(batches.flatMap((batch) => batch.sessions).map((ref) => [sessionKey(ref), ref]));
  return {
    batches,
    titles: Array.from(sessions.values(), (ref) => titleOf(workspace, ref)),
    checkpointCount: batches.reduce((sum, batch) => sum + batch.checkpointCount, 0),
    noteCount: batches.reduce((sum, batch) => sum + batch.noteCount, 0),
    copyCount: batches.reduce((sum, batch) => sum + batch.copyCount, 0),
    bytes: trash.size(),
    problems,
  };
}

async function contentsOf(workspace: Workspace, batch: TrashBatch, problems: Problem[]): Promise<TrashContents> {
  const folder = workspace.store.path('trash', batch.id);
  const entries = listFolder(folder);
  const names = entries.flatMap((file) => (file.isFile() ? file.name : []));
  const originals = entries
    .filter((entry) => entry.isDirectory() && entry.name.endsWith('-originals'))
    .flatMap(({ name }) => listFolder(join(folder, name)));
  // An undo that was blocked has taken a part of its batch back.
  const left = batch.checkpoints.filter((id) => !batch.undone || names.some((name) => name.includes(id)));
  let noteCount = 0;
  for (const file of names.map((name) => join(folder, name))) {
    try {
      noteCount += await notesInFile(file);
    } catch (error) {
      problems.push(problemFrom(error, file));
    }
  }
  return {
    titles: batch.sessions.map((ref) => titleOf(workspace, ref)),
    checkpointCount: left.length,
    noteCount,
    copyCount: names.filter((name) => name.endsWith(`-${COPY_FILE}`)).length + originals.length,
    bytes: sizeOnDisk(folder),
  };
}

async function notesInFile(file: string): Promise<number> {
  if (file.endsWith('-journal.jsonl')) return (await journalContents(file)).notes;
  const isAnnotated = CHECKPOINT_TEXT.test(file) && notesIn(readText(file) ?? '').trim() !== '';
  return Number(isAnnotated);
}

/** A session whose data is all in the trash is no longer listed, but its record still has its title. */
function titleOf(workspace: Workspace, ref: SessionRef): string {
  const listed = workspace.session(sessionKey(ref));
  if (listed) return listed.title;
  // The workspace reports a damaged record, and the id then has to name the session.
  const record = attempt([], ref.id, () => workspace.store.session(ref).record());
  return oneLine(maskAndClip(record?.name ?? record?.head?.title ?? ref.id, TITLE_CHARS));
}
