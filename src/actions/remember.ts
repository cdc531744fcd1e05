import { relative, sep } from 'node:path';
import type { Session } from '../session/session';
import type { SessionRecord } from '../store/schemas';
import type { Workspace } from '../workspace/workspace';

/** Updates a session's record, with enough to list it after its tool has forgotten it. In a transaction. */
export function remember(workspace: Workspace, session: Session, changes: Partial<SessionRecord> = {}): void {
  const folder = workspace.store.session(session);
  const record = folder.record();
  const head = workspace.listing(session.key)?.head;
  folder.update({
    continues: session.continues ?? record.continues,
    head: {
      agent: session.agent,
      title: record.name === undefined ? session.title : (record.head?.title ?? null),
      cwd: relative(workspace.root, session.cwd).split(sep).join('/'),
      startedAt: session.startedAt,
      updatedAt: session.updatedAt,
      stop: session.stop,
      transport: head?.transport ?? record.head?.transport,
      startStamp: head?.startStamp ?? record.head?.startStamp,
    },
    ...changes,
  });
}
