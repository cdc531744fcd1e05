import { digest } from '../../disk/digest';
import { pacer } from '../../disk/pace';
import { decodeText, readBytes } from '../../disk/read';
import { notesIn, renderCheckpoint } from '../../session/checkpointText';
import { entryText, type Entry } from '../../session/entry';
import type { Session } from '../../session/session';
import { SOURCE_ID } from '../../sources/agent-trace/files';
import type { Listing } from '../../workspace/listing';
import { unarchivedCheckpoint } from '../../workspace/sharedCheckpoint';
import type { Workspace } from '../../workspace/workspace';
import { bestEffort } from '../bestEffort';
import { checkpointData } from '../checkpoints/contents';
import { memoryOf } from '../memory';
import { remember } from '../remember';

// The agent-trace program keeps 500 events and one checkpoint a session. Baton copies each before it is lost.

/** Its shared files have changed since it was last archived. */
const hasChanged = ({ head, inSource, stored }: Listing): boolean =>
  head.source === SOURCE_ID && inSource && stored?.record?.archivedRevision !== head.revision;

function unarchivedEvents(workspace: Workspace, session: Session): Promise<Entry[]> {
  const folder = workspace.store.session(session);
  const { cleanedThrough = '' } = folder.record();
  return folder.journal.missing(workspace.trace.events(session.id).filter(({ at }) => at > cleanedThrough));
}

/** Judged by content, so that a window which only watches takes no lock and writes nothing. */
export async function needsArchiving(workspace: Workspace, session: Session): Promise<boolean> {
  const listing = workspace.listing(session.key);
  if (!listing || !hasChanged(listing)) return false;
  const folder = workspace.store.session(session);
  if (!folder.record().head || unarchivedCheckpoint(workspace.trace, folder.checkpoints, session)) return true;
  return (await unarchivedEvents(workspace, session)).length > 0;
}

/** In a transaction. One session's damaged folder does not hold up the others. */
export async function archiveShared(workspace: Workspace): Promise<void> {
  const changed = workspace.listings().filter(hasChanged);
  const pace = pacer();
  for (const session of changed.flatMap(({ key }) => workspace.session(key) ?? [])) {
    await pace();
    await bestEffort(workspace, `Archiving session ${session.id}`, () => archiveSession(workspace, session));
  }
}

async function archiveSession(workspace: Workspace, session: Session): Promise<void> {
  const archivedRevision = workspace.listing(session.key)?.head.revision;
  const folder = workspace.store.session(session);
  folder.journal.append(await unarchivedEvents(workspace, session));
  await importCheckpoint(workspace, session);
  remember(workspace, session, { archivedRevision });
  await workspace.refresh([folder.path()]);
}

async function importCheckpoint(workspace: Workspace, session: Session): Promise<void> {
  const shelf = workspace.store.session(session).checkpoints;
  const shared = unarchivedCheckpoint(workspace.trace, shelf, session);
  const original = shared && readBytes(shared.document.file);
  // Replaced since the scan: the next one brings the new version.
  if (!original || digest(original) !== shared.document.digest) return;
  const { checkpoint, document } = shared;
  const data = await checkpointData(workspace, session, checkpoint);
  const { id, createdAt, reason, label, title, covers, snapshot, base, filesNote } = checkpoint;
  shelf.add(
    { type: 'checkpoint', id, createdAt, reason, label, title, covers, snapshot, base, filesNote },
    data,
    renderCheckpoint({
      checkpoint,
      session,
      memory: await memoryOf(workspace, session, { state: data.state }),
      summary: data.summary,
      notes: await notesAddedTo(workspace, session, decodeText(original)),
    }),
    original,
  );
  shelf.ledger.append({ type: 'export', digest: document.digest, checkpoint: id });
}

/** Notes that the user wrote at the end of the shared file. The program escapes nothing, so an event could forge them. */
async function notesAddedTo(workspace: Workspace, session: Session, text: string): Promise<string> {
  const events = Math.max(text.lastIndexOf('\n## Events'), text.lastIndexOf('\n## Activity Summary'));
  const notes = events === -1 ? '' : notesIn(text.slice(events));
  if (notes === '') return '';
  await workspace.refresh(workspace.ownPaths(session));
  return (await workspace.entries(session)).some((entry) => entryText(entry).includes('## Notes')) ? '' : notes;
}
