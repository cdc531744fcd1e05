import { join } from 'node:path';
import { digest } from '../../../disk/digest';
import { isAbsolutePath } from '../../../disk/paths';
import type { Entry, EntryBody } from '../../../model/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import { baseName, listOf } from '../../../base/text';
import { parseTime } from '../../../base/time';
import { toolCallKey } from '../../source';

/** What the reference writer puts where an event has no file. */
const PLACEHOLDERS = new Set(['.sessions', '.shell-history', '.unknown']);
const AGENT_NAMES = new Map([
  ['claude-code', 'claude'],
  ['gemini-cli', 'gemini'],
]);
const RANGES_SHOWN = 4;

/** What one record adds to one session. */
export interface Contribution {
  sessionId: string;
  agent: string;
  at: string;
  entry?: Entry;
  endsSession: boolean;
}

/**
 * Splits a record by session: the Agent Trace specification has no sessions, and one record may credit several
 * conversations. For an invalid record it returns a string that says what is wrong.
 */
export function readRecord(record: Json, checkout: string): Contribution[] | string {
  const id = asString(record.id);
  if (!id || typeof record.version !== 'string' || !Array.isArray(record.files)) {
    return 'it is not an Agent Trace record: it needs a version, an id and a list of files';
  }
  const at = parseTime(record.timestamp);
  if (at === null) return 'its timestamp is not an RFC 3339 time with a zone';
  const metadata = asObject(record.metadata);
  const tool = asString(asObject(record.tool).name) || 'unknown';
  const agent = AGENT_NAMES.get(tool) ?? tool;
  const named = asString(metadata.conversation_id) || asString(metadata.session_id);
  const callId = asString(metadata.tool_use_id);
  const key = callId ? toolCallKey(callId) : `trace:${id}`;
  const endsSession = metadata.event === 'session_end';

  return asObjects(record.files).flatMap((file, index) => {
    const conversations = new Map<string, Json[]>();
    for (const conversation of asObjects(file.conversations)) {
      const sessionId = named || idFromUrl(asString(conversation.url)) || `${agent}-${at.slice(0, 10)}`;
      const own = conversations.get(sessionId) ?? [];
      own.push(conversation);
      conversations.set(sessionId, own);
    }
    if (named && conversations.size === 0) conversations.set(named, []);
    return [...conversations].map(([sessionId, own]) => {
      const body = bodyOf(asString(file.path), own, metadata, checkout);
      const entry = body && { ...body, key: index === 0 ? key : `${key}:${index}`, at };
      return { sessionId, agent, at, entry, endsSession };
    });
  });
}

/** A transcript is named after its session. The URL is not escaped, so it is taken as text. */
function idFromUrl(url: string | undefined): string | undefined {
  if (!url) return undefined;
  return url.startsWith('file://') && url.endsWith('.jsonl') ? baseName(url).replace(/\.jsonl$/, '') : digest(url);
}

function bodyOf(
  path: string | undefined,
  conversations: readonly Json[],
  metadata: Readonly<Json>,
  checkout: string,
): EntryBody | undefined {
  const command = asString(metadata.command);
  // Not a `command`: a record has no outcome, so a failed test run would pass for a good one.
  if (path === '.shell-history' && command) {
    return { kind: 'tool', name: asString(metadata.tool_name) ?? 'Shell', input: command, output: '', failed: false };
  }
  if (!path || PLACEHOLDERS.has(path)) return undefined;
  const ranges = conversations.flatMap(({ ranges, contributor }) =>
    asObjects(ranges).map((range) => ({ lines: linesOf(range), by: asObject(range.contributor ?? contributor).type })),
  );
  const lines = ranges.flatMap((range) => range.lines ?? []);
  return {
    kind: 'file',
    action: 'modify',
    // Absolute, because the session that this joins may run in a sub-folder.
    path: isAbsolutePath(path) ? path : join(checkout, path.replaceAll('\\', '/')),
    ...(lines.length > 0 && { summary: `lines ${listOf(lines, RANGES_SHOWN)}` }),
    ...(ranges.length > 0 && ranges.every(({ by }) => by === 'human') && { actor: 'human' }),
  };
}

/** Formats a range of lines. The range 1-1 is left out, because writers use it when the position is unknown. */
function linesOf(range: Json): string | undefined {
  const [start, end] = [asCount(range.start_line), asCount(range.end_line)];
  if (!start || !end || end === 1 || end < start) return undefined;
  return start === end ? String(start) : `${start}-${end}`;
}
