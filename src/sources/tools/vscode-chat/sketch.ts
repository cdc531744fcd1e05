import { LineSplitter } from '../../../disk/lineSplitter';
import { parseJson } from '../../../disk/parseJson';
import type { OpenFile } from '../../../disk/read';
import { asArray, asCount, asObject, type Json } from '../../../base/json';
import { LINE } from './chatLog';
import { STATE } from './outcome';

/**
 * A large chat may be one line, so its parts are found by their bytes. A quote inside a JSON string is escaped, so
 * nothing that was said in a chat can look like one. The value starts where `pattern` ends.
 */
interface Landmark {
  /** A quick search for this word rules out most of a file. */
  word: string;
  pattern: RegExp;
}

/** A field is either in an object, or at the end of the path in a line that sets it. */
const field = (word: string, start = ''): Landmark => ({
  word,
  pattern: new RegExp(String.raw`"${word}"(?::\s?|\],\s?"v":\s?)(?=${start})`, 'g'),
});

/** A request starts with its id. One that waits in the queue, or a mere reference to one, is no item of a list. */
const REQUEST = { word: 'requestId', pattern: /[[,]\s*(?=\{\s*"requestId":)/g };
const MESSAGE = field('message', String.raw`\{\s*"(?:text|parts)"`);
const TITLE = field('customTitle');

const WINDOW_BYTES = 256 * 1024;
/** Windows overlap by more than any pattern's length. */
const OVERLAP_BYTES = 512;
/** A chat gets its title after the first turn, and one that is renamed has it near the end for a while. */
const TITLE_WITHIN_BYTES = 4 * 1024 * 1024;
/** Nothing larger is parsed for a list. */
const MOST_BYTES = 4 * 1024 * 1024;

/** Where to search. Matches come in the order from `from` to `to`, which may be backwards. */
interface Stretch {
  from: number;
  to: number;
}

/**
 * The lines of a short log that starts and ends as a large chat does, with its first prompt and its last request. It is
 * undefined where no request is found.
 */
export function sketchOf(file: OpenFile, isDocument: boolean): Json[] | undefined {
  const { size } = file.stats;
  const opening = Math.min(TITLE_WITHIN_BYTES, size);
  const last = lastRequest(file, isDocument);
  if (!last) return undefined;
  const [first] = placesOf(MESSAGE, file, { from: 0, to: size });
  const prompt = { message: first === undefined ? undefined : valueAt(file, first)?.value };
  const isOnlyRequest = first === undefined || first > last.start;
  const earlier = isOnlyRequest ? [] : [prompt];
  const chat = {
    creationDate: nearest(field('creationDate'), file, isDocument ? { from: size, to: 0 } : { from: 0, to: opening }),
    customTitle:
      nearest(TITLE, file, { from: size, to: size - opening }) ??
      nearest(TITLE, file, { from: Math.min(opening, size - opening), to: 0 }),
    requests: [...earlier, { ...last.request, ...(isOnlyRequest && prompt) }],
  };
  const changes = last.changes.map((line) => ({ ...line, k: asArray(line.k).with(1, earlier.length) }));
  return [{ kind: LINE.whole, v: chat }, ...changes];
}

/** One that is still being written is passed over. */
function lastRequest(
  file: OpenFile,
  isDocument: boolean,
): { start: number; request: Json; changes: Json[] } | undefined {
  const { size } = file.stats;
  for (const start of placesOf(REQUEST, file, { from: size, to: 0 })) {
    if (size - start > MOST_BYTES) return { start, request: outcomeIn(file, { from: size, to: start }), changes: [] };
    const found = valueAt(file, start);
    if (found)
      return { start, request: { ...asObject(found.value) }, changes: isDocument ? [] : changesAfter(file, found.end) };
  }
  return undefined;
}

/** The fields that tell how a huge request stands. */
function outcomeIn(file: OpenFile, stretch: Stretch): Json {
  const latest = (name: string): unknown => nearest(field(name), file, stretch);
  const modelState = latest('modelState');
  const timestamp = latest('timestamp');
  const saysAll: unknown[] = [STATE.working, STATE.needsInput, STATE.complete];
  const { value: state } = asObject(modelState);
  if (saysAll.includes(state)) return { timestamp, modelState, result: state === STATE.complete ? {} : undefined };
  const [timings, errorDetails] = [latest('timings'), latest('errorDetails')];
  const result = (timings ?? errorDetails) === undefined ? undefined : { timings, errorDetails };
  return { timestamp, modelState, result, isCanceled: modelState === undefined && latest('isCanceled') };
}

/** The later lines that change the last request. */
function changesAfter(file: OpenFile, from: number): Json[] {
  const lines: Json[] = [];
  // The full read reports a damaged line.
  const sink = { record: (line: Json) => void lines.push(line), damage: () => undefined };
  const splitter = new LineSplitter();
  splitter.push(file.read(from, Math.max(file.stats.size - from, 0)), sink);
  splitter.flush(sink);
  const indexIn = ({ k }: Json): number => (asArray(k)[0] === 'requests' ? (asCount(asArray(k)[1]) ?? -1) : -1);
  const highest = lines.reduce((most, line) => Math.max(most, indexIn(line)), 0);
  return lines.filter((line) => indexIn(line) === highest);
}

function nearest(landmark: Landmark, file: OpenFile, stretch: Stretch): unknown {
  const [place] = placesOf(landmark, file, stretch);
  return place === undefined ? undefined : valueAt(file, place)?.value;
}

/** Shared, since each window is done with before anything is yielded. */
const window = Buffer.allocUnsafe(WINDOW_BYTES + OVERLAP_BYTES);

function* placesOf({ word, pattern }: Landmark, file: OpenFile, { from, to }: Stretch): Generator<number> {
  const isBackwards = to < from;
  const count = Math.ceil(Math.abs(to - from) / WINDOW_BYTES);
  for (let step = 0; step < count; step++) {
    const start = Math.min(from, to) + (isBackwards ? count - 1 - step : step) * WINDOW_BYTES;
    const bytes = file.read(start, window.length, window);
    const matches = bytes.includes(word) ? bytes.toString('latin1').matchAll(pattern) : [];
    const places = Array.from(matches, (match) => start + match.index + match[0].length);
    yield* isBackwards ? places.reverse() : places;
  }
}

/** Undefined where the value is cut off, damaged or too large. */
function valueAt(file: OpenFile, start: number): { value: unknown; end: number } | undefined {
  for (let width = OVERLAP_BYTES * 2; width <= MOST_BYTES; width *= 4) {
    const bytes = file.read(start, width);
    const length = lengthOfValue(bytes);
    if (length === undefined) continue;
    const parsed = parseJson(bytes.toString('utf8', 0, length));
    return 'value' in parsed ? { value: parsed.value, end: start + length } : undefined;
  }
  return undefined;
}

const [QUOTE, BACKSLASH, OPEN, CLOSE, COMMA] = Buffer.from('"\\{},');

/** A value that is no list ends at the next comma or brace outside it. */
function lengthOfValue(bytes: Buffer): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let offset = 0; offset < bytes.length; offset++) {
    const byte = bytes[offset];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) offset += Number(byte === BACKSLASH);
    else if (byte === OPEN) depth++;
    else if (depth === 0 && (byte === COMMA || byte === CLOSE)) return offset;
    else if (byte === CLOSE && --depth === 0) return offset + 1;
  }
  return undefined;
}
