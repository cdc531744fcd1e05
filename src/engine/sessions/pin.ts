import { isOwnSession, type Session } from '../../model/session';
import type { Workspace } from '../../catalog/workspace';
import { transaction } from '../transaction';

/**
 * Brings the copy of a pinned session's transcript up to date, so that the session outlives the transcript. The
 * sessions that it continues are copied too, because it inherits from them and their tools delete them first.
 */
export async function copyIfPinned(workspace: Workspace, { key }: Pick<Session, 'key'>): Promise<void> {
  const session = workspace.session(key);
  if (!session?.pinned) return;
  for (const link of [...workspace.chain(key).earlier, session]) await copyTranscript(workspace, link);
}

async function copyTranscript(workspace: Workspace, session: Session): Promise<void> {
  const listing = workspace.listing(session.key);
  // The journal is the record of Baton's own session, and no tool deletes that.
  if (!listing?.inSource || isOwnSession(session)) return;
  const copier = workspace.logs.copier(session);
  const { copy } = copier;
  const { revision } = listing.head;
  const through = session.updatedAt;
  const saved = listing.stored?.record?.copied;
  if (saved?.revision === revision && saved.through === through && saved.bytes === copy.size()) return;
  await copier.update(session, ({ entries, replaces }) =>
    transaction(workspace, session, async (tx) => {
      const writer = tx.writer(session);
      if (replaces) copy.replace(writer, entries);
      else await copy.append(writer, entries);
      tx.saveHead(tx.session, { copied: { revision, through, bytes: copy.size() } });
    }),
  );
}
