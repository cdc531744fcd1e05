import { digest } from '../../../disk/digest';
import { asCount, asOneOf, asString, type Json } from '../../../base/json';
import { FILE_ACTIONS, type EntryOf, type FileAction } from '../../../model/entry';
import { mask } from '../../../analysis/secrets/mask';
import { UNATTRIBUTED } from '../../../model/session';
import { parseTime } from '../../../base/time';

export type FileEntry = EntryOf<'file'> & { at: string; stamp: string };

export interface TraceEvent {
  sessionId: string;
  agent: string | undefined;
  entry: FileEntry;
}

const PAST_TENSE: Record<FileAction, string> = {
  create: 'Created',
  modify: 'Modified',
  delete: 'Deleted',
  read: 'Read',
};

/** The shared files require a summary. */
export const summaryOf = ({ summary, action, path }: Pick<FileEntry, 'summary' | 'action' | 'path'>): string =>
  summary ?? `${PAST_TENSE[action]} ${path}.`;

/** Throws for a record that is no event. */
export function parseEvent(record: Json): TraceEvent {
  const required = (key: string): string => {
    const value = asString(record[key]);
    if (value === undefined) throw new Error(`the event has no text for "${key}"`);
    return value;
  };
  const [stamp, verb, path] = [required('timestamp'), required('action'), required('path')];
  const at = parseTime(stamp);
  if (at === null) throw new Error('the event’s "timestamp" is not an RFC 3339 time with a zone');
  const sessionId = asString(record.session_id) || UNATTRIBUTED.id;
  const action = asOneOf(FILE_ACTIONS, verb) ?? 'modify';
  const summary = asString(record.summary);
  const actor = asString(record.actor)?.replace(/^agent:/, '');
  // The program's own counts are always 0 added and the file's length removed.
  const added = asCount(record.lines_added) || undefined;
  return {
    sessionId,
    agent: asString(record.agent_name) ?? actor,
    entry: {
      kind: 'file',
      key: digest(JSON.stringify([stamp, sessionId, verb, path, summary])),
      at,
      stamp,
      action,
      path,
      summary: summary === summaryOf({ action, path }) ? undefined : summary,
      actor,
      added,
      removed: added && asCount(record.lines_removed),
    },
  };
}

export interface NewEvent {
  stamp: string;
  sessionId: string | null;
  agent: string | null;
  action: FileAction;
  path: string;
  summary?: string;
  docType: string;
  transport: 'cli' | 'mcp';
}

/** All 13 keys, in the program's order. The summary is masked, since git may see this file. */
export function eventRecord(event: NewEvent): Json {
  return {
    timestamp: event.stamp,
    session_id: event.sessionId,
    agent_name: event.agent,
    actor: event.agent === null ? 'user' : `agent:${event.agent}`,
    action: event.action,
    change_kind: event.action,
    path: event.path,
    doc_type: event.docType,
    // Through UTF-8 and back: the program drops a line with a lone surrogate.
    summary: Buffer.from(mask(summaryOf(event))).toString(),
    source: `${event.transport}_write`,
    detected_by: event.transport,
    lines_added: 0,
    lines_removed: 0,
  };
}
