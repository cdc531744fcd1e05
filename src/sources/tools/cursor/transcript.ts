import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import type { EntryBody, Stop } from '../../../model/entry';
import { Calls, progressDuring, type Call } from './calls';
import {
  COMPLETED,
  finished,
  lastTurn,
  OPEN,
  stopAfterError,
  turnOf,
  UNKNOWN,
  type Progress,
  type Turn,
} from './turns';

const QUERY_START = '<user_query>';
const QUERY_END = '</user_query>';
/** This mark stands for the model's hidden reasoning. */
const HIDDEN = '[REDACTED]';
const SUMMARY = /^\[Previous conversation summary\]:?/;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const TIMESTAMP =
  /<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}),? (\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)/;

/** Gathers a transcript's records into turns. */
export class Transcript {
  readonly turns: Turn[] = [];
  progress: Progress = UNKNOWN;
  private readonly calls = new Calls();
  private followsCall = false;

  add(record: Json): void {
    if (record.type === 'turn_ended') this.advance(finished(stopIn(record)));
    else if (record.role === 'user') this.addRequest(record);
    else if (record.role === 'assistant') this.addAnswer(record);
  }

  private addRequest(record: Json): void {
    const turn = turnOpenedBy(record);
    if (turn) {
      this.turns.push(turn);
      this.followsCall = false;
      this.advance(OPEN);
      return;
    }
    const text = textOf(record);
    if (SUMMARY.test(text)) this.push({ kind: 'compaction', summary: text.replace(SUMMARY, '').trim() });
    else if (text) this.push({ kind: 'system', text });
  }

  private addAnswer(record: Json): void {
    const said = textOf(record);
    const text = said.endsWith(HIDDEN) ? said.slice(0, -HIDDEN.length).trimEnd() : said;
    const calls = callsIn(record);
    if (text) this.push({ kind: 'reply', text });
    for (const body of calls.flatMap((call) => this.calls.workOf(call))) this.push(body);
    const running = calls.at(-1);
    if (running) this.advance(progressDuring(running));
    // Older files mark no end, and the oldest leave out the calls too, so there any reply may be a remark on the way.
    else if (text) this.advance(this.followsCall ? finished(COMPLETED) : UNKNOWN);
    this.followsCall ||= running !== undefined;
  }

  private push(body: EntryBody): void {
    lastTurn(this.turns).steps.push({ body, at: null });
  }

  private advance(progress: Progress): void {
    this.progress = progress;
    lastTurn(this.turns).stop = progress.stop;
  }
}

function stopIn({ status, error }: Json): Stop {
  if (status === 'aborted') return { reason: 'interrupted' };
  return status === 'error' ? stopAfterError(asString(error)) : COMPLETED;
}

/** Undefined for a record without the user's words, such as context that Cursor injected. */
export function turnOpenedBy(record: Json): Turn | undefined {
  if (record.role !== 'user') return undefined;
  const text = textOf(record);
  if (SUMMARY.test(text)) return undefined;
  const start = text.indexOf(QUERY_START);
  if (start === -1) return text === '' || text.startsWith('<') ? undefined : turnOf(text, null);
  // Nothing is escaped, so the prompt itself may hold the closing tag.
  const end = text.lastIndexOf(QUERY_END);
  return turnOf(text.slice(start + QUERY_START.length, end > start ? end : undefined), timeIn(text.slice(0, start)));
}

export function callsIn({ role, message }: Json): Call[] {
  const blocks = role === 'assistant' ? asObjects(asObject(message).content) : [];
  return blocks.flatMap(({ type, name, input }) =>
    type === 'tool_use' ? { name: asString(name) ?? 'tool', input } : [],
  );
}

function textOf({ message }: Json): string {
  const { content } = asObject(message);
  const texts = asObjects(content).flatMap(({ type, text }) => (type === 'text' ? (asString(text) ?? []) : []));
  return (asString(content) ?? texts.join('\n')).trim();
}

function timeIn(text: string): string | null {
  const [, month = '', day, year, hour, minute, half, sign, zoneHours = 0, zoneMinutes = 0] =
    TIMESTAMP.exec(text) ?? [];
  if (!MONTHS.includes(month)) return null;
  const hours = (Number(hour) % 12) + (half === 'P' ? 12 : 0);
  const offset = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -1 : 1);
  return parseTime(Date.UTC(Number(year), MONTHS.indexOf(month), Number(day), hours, Number(minute) - offset));
}

/** Converts the older plain-text form to the records of the newer one. */
export function recordsInText(text: string): Json[] {
  return text
    .replaceAll('\r\n', '\n')
    .split(/^(?=(?:user|assistant):$)/m)
    .flatMap((section) => {
      const [, role, body = ''] = /^(user|assistant):\n([^]*)/.exec(section) ?? [];
      if (role === undefined) return [];
      const blocks = body.split(/^(?=\[(?:Thinking|Tool call|Tool result)\])/m);
      return { role, message: { content: role === 'user' ? body : blocks.flatMap(contentOf) } };
    });
}

function contentOf(block: string): Json[] {
  if (/^\[(?:Thinking|Tool result)\]/.test(block)) return [];
  const [, name, body = ''] = /^\[Tool call\] *(.*)([^]*)/.exec(block) ?? [];
  if (name === undefined) return [{ type: 'text', text: block }];
  const [, ...pieces] = body.split(/^ {2}(\w+): ?/m);
  const fields = pieces.flatMap((piece, index) =>
    index % 2 === 0 ? [[piece, pieces[index + 1]?.trim()] as const] : [],
  );
  // A line of a written file can look like a field, so the first field of each name counts.
  return [{ type: 'tool_use', name: name.trim(), input: Object.fromEntries(fields.toReversed()) }];
}
