import { relative, sep } from 'node:path';
import { attempt, formatProblem, type Problem } from '../session/problem';
import { UNTITLED, type Session } from '../session/session';
import type { SessionRecord } from '../store/schemas';
import type { Workspace } from '../workspace/workspace';

/** Relative to the workspace, which may move. */
export const storedFolder = (workspace: Workspace, folder: string): string =>
  relative(workspace.root, folder).split(sep).join('/');

/** Updates a session's record, with enough to list it after its tool has forgotten it. In a transaction. */
export function remember(workspace: Workspace, session: Session, changes: Partial<SessionRecord> = {}): void {
  const folder = workspace.store.session(session);
  const unreadable: Problem[] = [];
  const record = attempt(unreadable, folder.path(), () => folder.record());
  if (!record) {
    // It is never overwritten, and the session's journal and checkpoints work without it.
    for (const problem of unreadable) workspace.warn?.(formatProblem(problem));
    return;
  }
  const head = workspace.listing(session.key)?.head;
  folder.update({
    continues: session.continues ?? record.continues,
    head: {
      agent: session.agent,
      title: record.name === undefined && session.title !== UNTITLED ? session.title : (record.head?.title ?? null),
      cwd: storedFolder(workspace, session.cwd),
      startedAt: session.startedAt,
      updatedAt: session.updatedAt,
      stop: session.stop,
      transport: head?.transport ?? record.head?.transport,
      startStamp: head?.startStamp ?? record.head?.startStamp,
    },
    ...changes,
  });
}
