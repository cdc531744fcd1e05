import type { Session } from '../../session/session';
import type { Workspace } from '../../workspace/workspace';
import { remember } from '../remember';
import { transaction } from '../transaction';

/** An empty name brings the session's own title back. */
export function renameSession(workspace: Workspace, session: Session, name: string): Promise<void> {
  return transaction(workspace, session, () => remember(workspace, session, { name: name.trim() || undefined }));
}

export function pinSession(workspace: Workspace, session: Session, pinned: boolean): Promise<void> {
  return transaction(workspace, session, () => remember(workspace, session, { pinned }));
}
