import type { Session } from '../../model/session';
import type { SessionRecord } from '../../store/schemas';
import type { Workspace } from '../../catalog/workspace';
import { transaction } from '../transaction';

/** An empty name brings the session's own title back. */
export const renameSession = (workspace: Workspace, session: Session, name: string): Promise<void> =>
  label(workspace, session, { name: name.trim() || undefined });

export const pinSession = (workspace: Workspace, session: Session, pinned: boolean): Promise<void> =>
  label(workspace, session, { pinned });

function label(workspace: Workspace, session: Session, changes: Pick<SessionRecord, 'name' | 'pinned'>): Promise<void> {
  return transaction(workspace, session, (tx) => {
    tx.saveHead(tx.session);
    tx.writer(session).update(changes);
  });
}
