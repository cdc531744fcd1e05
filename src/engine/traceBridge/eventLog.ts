import { appendLines } from '../../disk/write';
import type { FileAction } from '../../model/entry';
import { isOwnSession, UNATTRIBUTED, type Session } from '../../model/session';
import { eventRecord, parseEvent, type TraceEvent } from '../../sources/tools/agent-trace/events';
import { eventFile } from '../../sources/tools/agent-trace/files';
import { stampNow } from '../../sources/tools/agent-trace/stamps';
import type { Workspace } from '../../catalog/workspace';
import type { Transaction } from '../transaction';

interface FileReport {
  action: FileAction;
  path: string;
  summary?: string;
  caller?: string;
  transport: 'cli' | 'mcp';
}

export interface SharedEvent {
  /** The entry has the key that a reader of the program's log gives it, so that the two copies count once. */
  entry: TraceEvent['entry'];
  /** Appends the event to the program's log, which holds only the changes of Baton's own sessions. */
  mirror(): void;
}

export function newSharedEvent({ workspace }: Transaction, session: Session, report: FileReport): SharedEvent {
  const { caller, ...event } = report;
  const isAnonymous = session.id === UNATTRIBUTED.id;
  const line = eventRecord({
    ...event,
    stamp: stampNow(),
    sessionId: isAnonymous ? null : session.id,
    agent: isAnonymous ? (caller ?? null) : session.agent,
    docType: workspace.trace.settings.documentTypes.get(event.path) ?? 'scratch',
  });
  const mirror = (): void => {
    if (isOwnSession(session) && event.action !== 'read')
      appendLines(eventFile(workspace.root), [JSON.stringify(line)]);
  };
  return { entry: parseEvent(line).entry, mirror };
}

/** Gives the keys of the session's events that the program's log still holds. */
export const keysInSharedLog = (workspace: Workspace, session: Session): Set<string> =>
  new Set(workspace.trace.events(session.id).map(({ key }) => key));
