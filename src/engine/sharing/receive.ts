import { basename } from 'node:path';
import { maskAll } from '../../analysis/secrets/mask';
import { clip, oneLine } from '../../base/text';
import { isoTime } from '../../base/time';
import type { Workspace } from '../../catalog/workspace';
import { digest } from '../../disk/digest';
import { FileError } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { realPath, relativeInside } from '../../disk/paths';
import { readBytes, statIfPresent } from '../../disk/read';
import { sessionKey, UNATTRIBUTED, type Session } from '../../model/session';
import type { Arrival, Receipt } from '../../model/sharing';
import { sourceById } from '../../sources';
import type { SessionFolder } from '../../store/sessionFolder';
import { readExchanged, saveIncoming, versionId } from '../../store/sharedFileStore';
import {
  bytesOf,
  checkRecordSize,
  parseRecord,
  type SharedFile,
  type SharedFiles,
  type SharedNote,
  type SharedRecord,
  type SharedSession,
} from '../../store/sharedRecord';
import { TranscriptCopy } from '../../store/transcriptCopy';
import { notesOf } from '../resume/briefing';
import { storeTransaction, type Transaction } from '../transaction';
import { HomePaths } from './homePaths';
import { notesIn } from './outgoing';
import { isSharedNote, noteEntry, storyEntries } from './storyEntries';

const NAME_CHARS = 60;
const TITLE_CHARS = 200;
/** Only what somebody saved on purpose is added to a session of this machine. Its own record knows the rest better. */
const SAVED_KINDS: readonly SharedNote['kind'][] = ['instruction', 'decision', 'dead-end', 'finding', 'next'];
const CREDIT = /^\(from [^\n]*?\) /;

const shown = (text: string, chars = NAME_CHARS): string => clip(oneLine(text), chars);

/** Reads a record, and refuses one that this Baton could not list. */
export function readRecord(bytes: Buffer, origin: string): SharedRecord {
  const record = parseRecord(bytes, origin);
  for (const { source, id } of [record.session, ...record.chain]) {
    if (!sourceById(source))
      throw new FileError(origin, `it holds a session of ${source}, which only a newer Baton knows`);
    if (id === UNATTRIBUTED.id) throw new FileError(origin, `it holds ${UNATTRIBUTED.title}, which is no session`);
  }
  return record;
}

export async function importShare(workspace: Workspace, file: string): Promise<Receipt> {
  const { root, scope } = workspace;
  if (relativeInside(root, realPath(scope.home)) !== undefined)
    throw new Error(`${root} is no project. Import the session in the folder that its work belongs to.`);
  checkRecordSize(statIfPresent(file)?.size ?? 0, file);
  const bytes = readBytes(file);
  if (!bytes) throw new FileError(file, 'it does not exist');
  return { arrivals: await receive(workspace, [readRecord(bytes, file)], basename(file)), problems: [] };
}

/** Stores records that came `from` a file or a remote. It changes no working file and starts nothing. */
export async function receive(
  workspace: Workspace,
  records: readonly SharedRecord[],
  from: string,
): Promise<Arrival[]> {
  if (records.length === 0) return [];
  return storeTransaction(workspace, async (tx) => {
    const arrivals: Arrival[] = [];
    const pace = pacer();
    for (const record of records.toSorted((a, b) => a.sharedAt.localeCompare(b.sharedAt))) {
      const sharedBy = shown(maskAll(record.sharedBy));
      const changes: boolean[] = [];
      for (const session of [...record.chain, record.session])
        changes.push(await receiveSession(tx, masked(session), sharedBy, shown(from)));
      changes.push(receiveFiles(tx, record, sharedBy));
      const { id, agent, title } = masked(record.session);
      const { incoming } = tx.writer(record.session).folder.record();
      const fileCount = incoming?.waiting ? incoming.count : 0;
      arrivals.push({
        key: sessionKey(record.session),
        id,
        agent,
        title,
        sharedBy,
        isNew: changes.includes(true),
        fileCount,
      });
      await pace();
    }
    return arrivals;
  });
}

/** The sender may not have masked it. Ids stay, since masking could take a long one for a secret. */
function masked({ source, id, continues, ...rest }: SharedSession): SharedSession {
  const words = maskAll(rest);
  return {
    source,
    id,
    continues,
    ...words,
    by: shown(words.by),
    agent: shown(words.agent),
    title: shown(words.title, TITLE_CHARS),
  };
}

/** Gives whether anything changed. */
async function receiveSession(
  tx: Transaction,
  shared: SharedSession,
  sharedBy: string,
  from: string,
): Promise<boolean> {
  const { workspace } = tx;
  const writer = tx.writer(shared);
  const { received, copied, head } = writer.folder.record();
  const local = received ? undefined : workspace.session(sessionKey(shared));
  if (local) return addNotes(tx, local, shared, sharedBy);
  const copy = new TranscriptCopy(writer.folder);
  // A window on a sub-folder does not list the sessions of the rest of the repository, which must stay as they are.
  if (!received && head && copy.size() + writer.folder.checkpoints.list().length > 0) return false;
  const isWhole = copy.size() === copied?.bytes;
  if (received && isWhole && shared.updatedAt < received.through) return false;

  // Notes that were added here come back with the session, and are in its journal already.
  const own = await notesAddedHere(workspace, sessionKey(shared));
  const entries = storyEntries({ ...shared, notes: shared.notes.filter((note) => !own.has(gist(note))) });
  const revision = digest(JSON.stringify([entries, shared.title, shared.checkpointNotes]));
  if (isWhole && revision === copied.revision) return false;
  copy.replace(writer, entries);
  const { by, agent, title, startedAt, updatedAt, stop, continues, checkpointNotes } = shared;
  writer.update({
    head: { agent, title, cwd: workspace.root, startedAt, updatedAt, stop },
    continues: continues ?? undefined,
    copied: { revision, through: updatedAt, bytes: copy.size() },
    received: { by, from, through: updatedAt, notes: checkpointNotes },
  });
  return true;
}

async function notesAddedHere(workspace: Workspace, key: string): Promise<Set<string>> {
  const session = workspace.listing(key)?.stored?.hasJournal ? workspace.session(key) : undefined;
  const entries = session ? await workspace.entries(session) : [];
  const notes = entries.flatMap((entry) => (entry.kind === 'note' && !isSharedNote(entry) ? entry.note : []));
  return new Set(new HomePaths(workspace.scope).removeFrom(notes).map(gist));
}

/** Tells whether two notes say the same, whoever is credited with one. */
const gist = ({ kind, text }: Pick<SharedNote, 'kind' | 'text'>): string =>
  `${kind} ${maskAll(text).replace(CREDIT, '')}`;

/** A session of this machine keeps its own record. What the other side saved on it is added under their name. */
async function addNotes(tx: Transaction, local: Session, shared: SharedSession, sharedBy: string): Promise<boolean> {
  const { workspace } = tx;
  const asNotes = (texts: readonly string[]): SharedNote[] =>
    texts.map((text) => ({ kind: 'finding', text, author: 'user' }));
  const session = await tx.reload(local);
  const state = (await workspace.log(session)).state();
  const ours = [...notesIn(state), ...asNotes(await notesOf(workspace, session, workspace.checkpoints(session)))];
  // This side's own notes come back without its paths.
  const known = new Set(new HomePaths(workspace.scope).removeFrom(ours).map(gist));
  const added = [...shared.notes, ...asNotes(shared.checkpointNotes)]
    .filter((note) => SAVED_KINDS.includes(note.kind) && !known.has(gist(note)))
    .map((note) =>
      noteEntry({ ...note, text: `(from ${sharedBy}) ${note.text.replace(CREDIT, '')}` }, isoTime(Date.now())),
    );
  if (added.length === 0) return false;
  tx.saveHead(session, { notedAt: isoTime(Date.now()) });
  tx.writer(session).appendToJournal(added);
  return true;
}

function receiveFiles(tx: Transaction, { session, files, sharedAt }: SharedRecord, by: string): boolean {
  if (!files || files.changes.length + files.leftOut.length === 0) return false;
  const writer = tx.writer(session);
  const before = writer.folder.record().incoming;
  const incoming = {
    by,
    at: sharedAt,
    digest: digest(JSON.stringify(files)),
    count: files.changes.length,
    waiting: !wereSentFromHere(writer.folder, files),
  };
  if (before && (before.digest === incoming.digest || (before.by === by && before.at > sharedAt))) return false;
  saveIncoming(writer, files);
  writer.update({ incoming });
  return incoming.waiting;
}

/** Files of one's own export are not offered, although `restore` can still bring them back. */
function wereSentFromHere(folder: SessionFolder, { changes }: SharedFiles): boolean {
  const named = (file: SharedFile): string => `${versionId(file)} ${file.path}`;
  const sent = new Set(readExchanged(folder).map(named));
  const written = changes.filter(bytesOf);
  return !folder.record().received && written.length > 0 && written.every((file) => sent.has(named(file)));
}
