import { parseJson } from '../../../disk/parseJson';
import type { OpenFile } from '../../../disk/read';
import { isObject, type Json } from '../../../base/json';

// Cline keeps its records in one JSON list, which is the whole file or a member of it. These functions find single
// records by their brackets, so that neither a huge file nor a damaged one has to be parsed in one piece.

const FIRST_WINDOW_BYTES = 16 * 1024;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const BRACKETS = {
  start: { step: 1, list: 0x5b, object: 0x7b, closers: [0x5d, 0x7d] },
  end: { step: -1, list: 0x5d, object: 0x7d, closers: [0x5b, 0x7b] },
};

export type End = keyof typeof BRACKETS;

/** Gives the file's records from one of its ends, and reads little more than the caller takes. */
export function* recordsFrom(file: OpenFile, end: End): Generator<Json> {
  const { size } = file.stats;
  let given = 0;
  for (let width = FIRST_WINDOW_BYTES, isWhole = false; !isWhole; width *= 4) {
    isWhole = width >= size;
    const length = Math.min(width, size);
    let seen = 0;
    for (const bytes of slicesIn(file.read(end === 'start' ? 0 : size - length, length), end)) {
      if (++seen <= given) continue;
      given = seen;
      yield* parsed(bytes);
    }
  }
}

/** Gives every record that is whole and valid in a text that is not. */
export const soundRecordsIn = (text: string): Json[] => [...slicesIn(Buffer.from(text), 'start')].flatMap(parsed);

function parsed(bytes: Buffer): Json[] {
  const result = parseJson(bytes.toString());
  return 'value' in result && isObject(result.value) ? [result.value] : [];
}

function* slicesIn(bytes: Buffer, end: End): Generator<Buffer> {
  const { step, list, object, closers } = BRACKETS[end];
  let depth = 0;
  let listDepth: number | undefined;
  let recordAt: number | undefined;
  for (let at = end === 'start' ? 0 : bytes.length - 1; at >= 0 && at < bytes.length; at += step) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) {
      at = otherQuote(bytes, at, end);
      if (at < 0) return;
    } else if (byte === list || byte === object) {
      if (byte === object && depth === listDepth) recordAt = at;
      if (byte === list && depth <= 1) listDepth ??= depth + 1;
      depth++;
    } else if (closers.includes(byte)) {
      if (depth === listDepth) listDepth = undefined;
      if (--depth !== listDepth || recordAt === undefined) continue;
      yield bytes.subarray(Math.min(recordAt, at), Math.max(recordAt, at) + 1);
      recordAt = undefined;
    }
  }
}

/** Finds the quote at the other end of a string, or gives -1 where the bytes do not reach that far. */
function otherQuote(bytes: Buffer, from: number, end: End): number {
  for (let at = from; ;) {
    if (end === 'end' && at === 0) return -1;
    at = end === 'start' ? bytes.indexOf(QUOTE, at + 1) : bytes.lastIndexOf(QUOTE, at - 1);
    let backslashes = 0;
    while (bytes[at - backslashes - 1] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}
