import type { Entry, EntryBody, Note } from '../../../model/entry';
import { asArray, asLooseCount, asObject, asObjects, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { keyMaker } from '../../readers/documentReader';
import { asText, sessionIn } from './outline';

/** An entry that still lacks its key. The identity leaves out whatever lean-ctx updates in place. */
interface Draft {
  body: EntryBody;
  at: string | null;
  identity: string;
}

/**
 * Entries without a time come first, so that new ones are added at the end and a checkpoint can find its last entry
 * again.
 */
export function entriesOf(file: Json): Entry[] {
  const json = sessionIn(file);
  const keyOf = keyMaker();
  const timed = [...timedNotes(json), ...toolCalls(json)].sort((a, b) => (a.at ?? '').localeCompare(b.at ?? ''));
  const entries = [...standingNotes(json), ...playbook(json), ...files(json), ...timed].map(
    ({ body, at, identity }): Entry => ({ ...body, at, key: keyOf(body.kind, identity, at) }),
  );
  // lean-ctx does not know how full the context is, but stored checkpoints count this entry and may name its key.
  const context: Entry = { kind: 'context', at: null, key: keyOf('usage', '', null) };
  return [counters(json), context, ...entries];
}

function counters(json: Json): Entry {
  const stats = asObject(json.stats);
  const totals = {
    toolCalls: asLooseCount(stats.total_tool_calls),
    commands: asLooseCount(stats.commands_run),
    filesRead: asLooseCount(stats.files_read),
    tokensIn: asLooseCount(stats.total_tokens_input),
    tokensSaved: asLooseCount(stats.total_tokens_saved),
    cacheHits: asLooseCount(stats.cache_hits),
    revision: asLooseCount(json.version),
  };
  return { kind: 'counters', totals, at: null, key: 'counters' };
}

/** None where the text is missing. */
function note(kind: Note['kind'], value: unknown, details: Partial<Note> = {}, time?: unknown): Draft[] {
  const text = asText(value);
  if (text === undefined) return [];
  const body: EntryBody = { kind: 'note', author: 'agent', note: { kind, text, ...details } };
  return [{ body, at: parseTime(time), identity: `${kind} ${text}` }];
}

function standingNotes(json: Json): Draft[] {
  const task = asObject(json.task);
  const percent = asLooseCount(task.progress_pct);
  return [
    ...note('task', task.description, { intent: asText(task.intent), percent: percent && Math.min(percent, 100) }),
    ...asArray(json.next_steps).flatMap((step) => note('next', step)),
  ];
}

function timedNotes(json: Json): Draft[] {
  const { command, passed, failed, total, timestamp } = asObject(json.test_results);
  return [
    ...asObjects(json.findings).flatMap((item) =>
      note('finding', item.summary, { file: asText(item.file), line: asLooseCount(item.line) }, item.timestamp),
    ),
    ...asObjects(json.decisions).flatMap((item) =>
      note('decision', item.summary, { rationale: asText(item.rationale) }, item.timestamp),
    ),
    ...asObjects(json.progress).flatMap((item) =>
      note('progress', item.action, { detail: asText(item.detail) }, item.timestamp),
    ),
    ...note(
      'test',
      command,
      { passed: asLooseCount(passed), failed: asLooseCount(failed), total: asLooseCount(total) },
      timestamp,
    ),
  ];
}

/** Advice that lean-ctx distils from the session and feeds back to the agent. */
function playbook(json: Json): Draft[] {
  return asObjects(asObject(json.playbook).entries).flatMap(({ kind, content }): Draft[] => {
    const advice = asText(content);
    const text = `Playbook (${asText(kind) ?? 'note'}): ${advice ?? ''}`;
    return advice === undefined ? [] : [{ body: { kind: 'system', text }, at: null, identity: text }];
  });
}

function files(json: Json): Draft[] {
  return asObjects(json.files_touched).flatMap((file) => {
    const path = asText(file.path);
    if (path === undefined) return [];
    const read: EntryBody = {
      kind: 'file',
      action: 'read',
      path,
      summary: asText(file.summary),
      reads: asLooseCount(file.read_count),
      tokens: asLooseCount(file.tokens),
      ref: asText(file.file_ref),
      mode: asText(file.last_mode),
    };
    const events = file.modified === true ? [read, { kind: 'file', action: 'modify', path } as const] : [read];
    return events.map((body) => ({ body, at: null, identity: `${body.action} ${path}` }));
  });
}

/** A call leaves a record `tool:<name>`, then `tool:<name>:<action>` if it had an action. Its text is not kept. */
function toolCalls(json: Json): Draft[] {
  const records = asObjects(json.evidence).filter((record) => record.kind === 'tool_call');
  return records.flatMap((record, index): Draft[] => {
    const key = asText(record.key) ?? '';
    const [, name, ...action] = key.split(':');
    if (!name || asText(records[index + 1]?.key)?.startsWith(`${key}:`)) return [];
    const body: EntryBody = { kind: 'tool', name, input: action.join(':'), output: '', failed: false };
    return [{ body, at: parseTime(record.timestamp), identity: key }];
  });
}
