import type { Session } from '../../model/session';
import type { SessionRecord } from '../../store/schemas';
import type { Workspace } from '../../catalog/workspace';
import { transaction } from '../transaction';
import { copyIfPinned } from './pin';

/** An empty name brings the session's own title back. */
export const renameSession = (workspace: Workspace, session: Session, name: string): Promise<void> =>
  label(workspace, session, { name: name.trim() || undefined });

/** Unpinning leaves the copy of the transcript to the next clean-up, so that it can be undone. */
export async function pinSession(workspace: Workspace, session: Session, pinned: boolean): Promise<void> {
  await label(workspace, session, { pinned });
  await copyIfPinned(workspace, session);
}

function label(workspace: Workspace, session: Session, changes: Pick<SessionRecord, 'name' | 'pinned'>): Promise<void> {
  return transaction(workspace, session, (tx) => {
    tx.saveHead(tx.session);
    tx.writer(session).update(changes);
  });
}
