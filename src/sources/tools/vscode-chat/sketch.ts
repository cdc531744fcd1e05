import { LineSplitter } from '../../../disk/lineSplitter';
import { parseJson } from '../../../disk/parseJson';
import { MAX_DOCUMENT_BYTES, type OpenFile } from '../../../disk/read';
import { asArray, asCount, isObject, type Json } from '../../../base/json';
import { LINE } from './chatLog';

// A large chat may be one line, so its ends are found by their bytes. A quote inside a JSON string is escaped, and so
// nothing that was said in a chat can look like one of these patterns.

/** A request starts with its id. One that waits in the queue, or a mere reference to one, is no item of a list. */
const REQUEST = /(?<=[[,]\s{0,20})\{\s*"requestId":\s*"[^"]*",\s*"(?:timestamp|message)"/g;
const MESSAGE = /(?<="message":\s?)\{\s*"(?:text|parts)"/g;
const TITLE = /"customTitle"(?::\s?|\],"v":)("(?:[^"\\]|\\.){0,2000}")/g;
const CREATED = /"creationDate":\s?(\d+)/;

const WINDOW_BYTES = 256 * 1024;
/** Windows overlap by more than any pattern's length. */
const OVERLAP_BYTES = 512;
/** A chat gets its title after the first turn, and one that is renamed has it near the end for a while. */
const TITLE_WITHIN_BYTES = 2 * 1024 * 1024;

/** The lines of a short log that starts and ends as a large chat does. It has the first prompt and the last request. */
export function sketchOf(file: OpenFile, isDocument: boolean): Json[] {
  const { size } = file.stats;
  const ends = [0, Math.max(size - TITLE_WITHIN_BYTES, 0)].map((from) => file.read(from, TITLE_WITHIN_BYTES));
  const text = Buffer.concat(ends).toString('latin1');
  const title = [...text.matchAll(TITLE)].at(-1)?.[1];
  const [first] = objectsAt(file, MESSAGE, 'start');
  const [last] = objectsAt(file, REQUEST, 'end');
  const isOnlyRequest = first !== undefined && last !== undefined && first.end > last.start;
  const chat = {
    creationDate: Number(CREATED.exec(text)?.[1]),
    customTitle: title && valueOf(Buffer.from(title, 'latin1')),
    requests: [...(first && !isOnlyRequest ? [{ message: first.value }] : []), ...(last ? [last.value] : [])],
  };
  const changes = last && !isDocument ? changesAfter(file, last.end, chat.requests.length - 1) : [];
  return [{ kind: LINE.whole, v: chat }, ...changes];
}

/** The later lines that change the last request, which the sketch has at `index`. */
function changesAfter(file: OpenFile, from: number, index: number): Json[] {
  const lines: Json[] = [];
  // The full read reports a damaged line.
  const sink = { record: (line: Json) => void lines.push(line), damage: () => undefined };
  const splitter = new LineSplitter();
  for (let position = from; position < file.stats.size; position += WINDOW_BYTES)
    splitter.push(file.read(position, WINDOW_BYTES), sink);
  splitter.flush(sink);
  const indexIn = ({ k }: Json): number => (asArray(k)[0] === 'requests' ? (asCount(asArray(k)[1]) ?? -1) : -1);
  const highest = lines.reduce((most, line) => Math.max(most, indexIn(line)), 0);
  return lines
    .filter((line) => indexIn(line) === highest)
    .map((line) => ({ ...line, k: asArray(line.k).with(1, index) }));
}

/** The whole objects that start where `pattern` matches, beginning with the nearest to one end of the file. */
function* objectsAt(
  file: OpenFile,
  pattern: RegExp,
  nearest: 'start' | 'end',
): Generator<{ value: Json; start: number; end: number }> {
  const count = Math.ceil(file.stats.size / WINDOW_BYTES);
  for (let step = 0; step < count; step++) {
    const from = (nearest === 'start' ? step : count - 1 - step) * WINDOW_BYTES;
    const text = file.read(from, WINDOW_BYTES + OVERLAP_BYTES).toString('latin1');
    const starts = Array.from(text.matchAll(pattern), ({ index }) => from + index);
    for (const start of nearest === 'start' ? starts : starts.reverse()) {
      const end = endOfObject(file, start);
      const value = end && valueOf(file.read(start, end - start));
      if (end && isObject(value)) yield { value, start, end };
    }
  }
}

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');

/** Undefined where the object is cut off, or too large to parse. */
function endOfObject(file: OpenFile, start: number): number | undefined {
  const limit = Math.min(file.stats.size, start + MAX_DOCUMENT_BYTES);
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  for (let from = start; from < limit; from += WINDOW_BYTES) {
    const bytes = file.read(from, WINDOW_BYTES);
    for (let offset = 0; offset < bytes.length; offset++) {
      const byte = bytes[offset];
      if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = byte === BACKSLASH;
      else if (byte === OPEN) depth++;
      else if (byte === CLOSE && --depth === 0) return from + offset + 1;
    }
  }
  return undefined;
}

function valueOf(bytes: Buffer): unknown {
  const parsed = parseJson(bytes.toString());
  return 'value' in parsed ? parsed.value : undefined;
}
