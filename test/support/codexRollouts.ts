import { join } from 'node:path';
import { jsonLines, writeFile } from './sandbox';

export const timeAt = (second) => new Date(Date.UTC(2026, 0, 5, 9, 0, second)).toISOString();
export const threadId = (number) => `01a00000-0000-7000-8000-${String(number).padStart(12, '0')}`;

export const event = (type, fields = {}) => ({ type: 'event_msg', payload: { type, ...fields } });
export const response = (type, fields = {}) => ({ type: 'response_item', payload: { type, ...fields } });
export const item = (type, fields = {}) => event('item_completed', { item: { type, ...fields } });
export const asked = (text) => [event('task_started'), item('UserMessage', { content: [{ type: 'text', text }] })];
export const answered = (text) => [item('AgentMessage', { content: [{ type: 'Text', text }] }), event('task_complete')];
export const exchange = (prompt = 'Hello') => [...asked(prompt), ...answered('Done.')];
export const call = (id, name, args) =>
  response('function_call', { call_id: id, name, arguments: JSON.stringify(args) });
export const script = (id, input) => response('custom_tool_call', { call_id: id, name: 'exec', input });
export const output = (id, text) => response('function_call_output', { call_id: id, output: text });

/** A rollout's text. With `paginated: false` it is of the generation that has no ordinals or items. */
export function rolloutText(box, number, records, { meta = {}, paginated = true, first = 0 } = {}) {
  const history = paginated ? { history_mode: 'paginated' } : {};
  const header = { type: 'session_meta', payload: { id: threadId(number), cwd: box.root, ...history, ...meta } };
  return jsonLines(
    [header, ...records].map((record, index) => ({
      timestamp: timeAt(first + index),
      ordinal: paginated ? first + index : undefined,
      ...record,
    })),
  );
}

export const rolloutPath = (box, number, day = '05') =>
  join(box.home, '.codex', 'sessions', '2026', '01', day, `rollout-2026-01-${day}T09-00-00-${threadId(number)}.jsonl`);

export const writeRollout = (box, number, records, options = {}) =>
  writeFile(rolloutPath(box, number, options.day), rolloutText(box, number, records, options));

/** A valid Zstandard frame of uncompressed blocks, as Node 20 has no compressor. */
export function zstdFrame(text) {
  const bytes = Buffer.from(text);
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38])];
  for (let start = 0; start < bytes.length; start += 10_000) {
    const block = bytes.subarray(start, start + 10_000);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(start + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
