import { digest } from '../../disk/digest';
import { pacer } from '../../disk/pace';
import { decodeText, readBytes } from '../../disk/read';
import type { Checkpoint } from '../../model/checkpoint';
import { notesIn, renderCheckpoint } from '../../render/formats/checkpointText';
import { entryText, type Entry } from '../../model/entry';
import { mask } from '../../analysis/secrets/mask';
import { isOwnSession, type Session } from '../../model/session';
import { emptyState } from '../../model/state';
import type { CheckpointData } from '../../store/schemas';
import type { Listing } from '../../catalog/listing';
import { replay } from '../../catalog/sessionLog';
import { unarchivedCheckpoint } from '../../catalog/sharedCheckpoint';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { memoryOf } from '../sessions/memory';
import type { Transaction } from '../transaction';

// The agent-trace program keeps 500 events and one checkpoint a session. Baton copies each before it is lost.

type Unarchived = NonNullable<ReturnType<typeof unarchivedCheckpoint>>;

const unarchivedOf = (workspace: Workspace, session: Session): Unarchived | undefined =>
  unarchivedCheckpoint(workspace.trace, workspace.store.session(session).checkpoints, session);

/** Tells whether the session's shared files have changed since they were last archived. */
const hasChanged = ({ head, inSource, stored }: Listing): boolean =>
  isOwnSession(head) && inSource && stored?.record?.archivedRevision !== head.revision;

function unarchivedEvents(workspace: Workspace, session: Session): Promise<Entry[]> {
  const folder = workspace.store.session(session);
  const { cleanedThrough = '' } = folder.record();
  return folder.journal.missing(workspace.trace.events(session.id).filter(({ at }) => at > cleanedThrough));
}

/**
 * Compares the files' content with the store, so that a window with nothing new to archive takes no lock and writes
 * nothing.
 */
export async function needsArchiving(workspace: Workspace, session: Session): Promise<boolean> {
  const listing = workspace.listing(session.key);
  if (!listing || !hasChanged(listing)) return false;
  if (!workspace.store.session(session).record().head || unarchivedOf(workspace, session)) return true;
  return (await unarchivedEvents(workspace, session)).length > 0;
}

/** Archives each session by itself, so that one damaged folder does not hold up the others. */
export async function archiveShared(tx: Transaction): Promise<void> {
  const { workspace } = tx;
  const changed = workspace.listings().filter(hasChanged);
  const pace = pacer();
  for (const session of changed.flatMap(({ key }) => workspace.session(key) ?? [])) {
    await pace();
    await bestEffort(workspace, `Archiving session ${session.id}`, () => archiveSession(tx, session));
  }
  if (changed.length > 0) await tx.refresh();
}

/** Gives the data of a checkpoint that the program wrote and that is not archived yet, and undefined for any other. */
export async function unarchivedData(
  workspace: Workspace,
  session: Session,
  { id }: Checkpoint,
): Promise<CheckpointData | undefined> {
  const shared = unarchivedOf(workspace, session);
  return shared?.checkpoint.id === id ? dataOf(workspace, session, shared) : undefined;
}

async function dataOf(workspace: Workspace, session: Session, shared: Unarchived): Promise<CheckpointData> {
  const { prose } = shared.document;
  return {
    state: (await replay(workspace.logs.stream(session), shared.checkpoint.covers))?.state ?? emptyState(),
    summary: prose === undefined ? undefined : { text: mask(prose), by: 'agent-trace' },
  };
}

async function archiveSession(tx: Transaction, session: Session): Promise<void> {
  const archivedRevision = tx.workspace.listing(session.key)?.head.revision;
  tx.writer(session).appendToJournal(await unarchivedEvents(tx.workspace, session));
  await importCheckpoint(tx, session);
  tx.saveHead(session, { archivedRevision });
}

async function importCheckpoint(tx: Transaction, session: Session): Promise<void> {
  const { workspace } = tx;
  const shared = unarchivedOf(workspace, session);
  const original = shared && readBytes(shared.document.file);
  // The program may have replaced the file since the scan. The next scan then brings the new version.
  if (!original || digest(original) !== shared.document.digest) return;
  const { checkpoint, document } = shared;
  const data = await dataOf(workspace, session, shared);
  const { id, createdAt, reason, label, title, covers, snapshot, base, filesNote } = checkpoint;
  const writer = tx.writer(session);
  writer.addCheckpoint(
    { type: 'checkpoint', id, createdAt, reason, label, title, covers, snapshot, base, filesNote },
    data,
    renderCheckpoint({
      checkpoint,
      session,
      memory: await memoryOf(workspace, session, { state: data.state }),
      summary: data.summary,
      notes: await notesAddedTo(tx, session, decodeText(original)),
    }),
    original,
  );
  writer.appendToLedger({ type: 'export', digest: document.digest, checkpoint: id });
}

/** Finds the user's Notes at the end of the shared file. The program escapes nothing, so an event could forge them. */
async function notesAddedTo(tx: Transaction, session: Session, text: string): Promise<string> {
  const events = Math.max(text.lastIndexOf('\n## Events'), text.lastIndexOf('\n## Activity Summary'));
  const notes = events === -1 ? '' : notesIn(text.slice(events));
  if (notes === '') return '';
  await tx.refresh(session);
  return (await tx.workspace.entries(session)).some((entry) => entryText(entry).includes('## Notes')) ? '' : notes;
}
