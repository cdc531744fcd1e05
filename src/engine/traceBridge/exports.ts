import { digest } from '../../disk/digest';
import { FileError } from '../../disk/fileError';
import { readBytes } from '../../disk/read';
import { createExclusive, remove, writeAtomic } from '../../disk/write';
import type { Coverage } from '../../model/checkpoint';
import { isFileChange, type EntryOf } from '../../model/entry';
import { isOwnSession, UNATTRIBUTED, type Session } from '../../model/session';
import { renderRecap, renderSharedCheckpoint, type DocumentHeader } from '../../sources/tools/agent-trace/documents';
import { documentFile } from '../../sources/tools/agent-trace/files';
import { stampOf } from '../../sources/tools/agent-trace/stamps';
import { replay } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import type { Transaction } from '../transaction';
import { archiveShared } from './archive';

// Baton writes these files for the `agent-trace` program to find.

const hasSharedFiles = (session: Session): boolean => isOwnSession(session) && session.id !== UNATTRIBUTED.id;

/** Finds the session's shared checkpoint file. Its `owner` is the checkpoint that it is a copy of. */
export function currentExport(workspace: Workspace, session: Session): { file: string; owner?: string } | undefined {
  if (!hasSharedFiles(session)) return undefined;
  const file = documentFile(workspace.root, 'session_checkpoints', session.id);
  const bytes = readBytes(file);
  return bytes && { file, owner: workspace.store.session(session).checkpoints.ownerOfExport(digest(bytes)) };
}

/** Removes an exported checkpoint where a file from the trash returns to its path. An export is only a copy. */
export function makeWayForExport({ workspace }: Transaction, session: Session, returning: readonly string[]): void {
  const shared = currentExport(workspace, session);
  if (shared?.owner !== undefined && returning.includes(shared.file)) remove(shared.file);
}

/** Makes the shared checkpoint file a copy of the newest checkpoint. */
export async function exportNewest(tx: Transaction, session: Session): Promise<void> {
  const { workspace } = tx;
  if (!hasSharedFiles(session)) return;
  await bestEffort(workspace, 'Exporting the checkpoint for agent-trace', async () => {
    await tx.refresh(session);
    const before = currentExport(workspace, session);
    if (before && before.owner === undefined) await archiveShared(tx);
    const checkpointStore = workspace.store.session(session).checkpoints;
    const newest = checkpointStore.list().at(-1);
    if (!newest) return;
    const { summary, regeneratedAt } = checkpointStore.data(newest.id);
    const events = await eventsIn(workspace, session, newest.covers);
    const original = regeneratedAt && events?.length ? undefined : checkpointStore.original(newest.id);
    const content = original ?? (events && renderSharedCheckpoint(headerOf(workspace, session), events, summary?.text));
    if (content === undefined) return;
    const current = currentExport(workspace, session);
    if (current && current.owner === undefined) throw new FileError(current.file, 'it is not archived, so it stays');
    tx.writer(session).appendToLedger({ type: 'export', digest: digest(content), checkpoint: newest.id });
    writeAtomic(documentFile(workspace.root, 'session_checkpoints', session.id), content);
  });
}

/** A recap is never overwritten, by Baton or by the program. */
export async function writeRecap({ workspace }: Transaction, session: Session, how: 'stale' | 'ended'): Promise<void> {
  if (!hasSharedFiles(session)) return;
  await bestEffort(workspace, 'Writing the recap for agent-trace', async () => {
    const events = (await workspace.entries(session)).filter(isFileChange);
    createExclusive(
      documentFile(workspace.root, 'session_recaps', session.id),
      renderRecap(headerOf(workspace, session), events, how),
    );
  });
}

async function eventsIn(
  workspace: Workspace,
  session: Session,
  covers: Coverage,
): Promise<EntryOf<'file'>[] | undefined> {
  return (await replay(workspace.logs.stream(session), covers))?.events.filter(isFileChange);
}

function headerOf(workspace: Workspace, session: Session): DocumentHeader {
  const head = workspace.listing(session.key)?.head;
  const remembered = workspace.listing(session.key)?.stored?.record?.head;
  return {
    agent: session.agent,
    id: session.id,
    transport: head?.transport ?? remembered?.transport ?? 'cli',
    started: head?.startStamp ?? remembered?.startStamp ?? stampOf(Date.parse(session.startedAt ?? session.updatedAt)),
  };
}
