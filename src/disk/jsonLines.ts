import {
  LineSplitter,
  MAX_LINE_BYTES,
  NEWLINE,
  parseLine,
  type JsonRecord,
  type LineFilter,
  type RecordSink,
} from './lineSplitter';
import { pacer } from './pace';
import { openFile, readText, isUtf16, type OpenFile } from './read';

const CHUNK_BYTES = 256 * 1024;
const FIRST_WINDOW_BYTES = 16 * 1024;
const ANCHOR_BYTES = 256;
/** Half a line is a write in progress until the file has been quiet this long. */
export const SETTLED_MS = 5000;

/** Shared, since a list searches thousands of files and each search is over before the next begins. */
const nearWindow = Buffer.allocUnsafe(64 * 1024);

type Lines = OpenFile & { size: number };

/** The file as UTF-8. UTF-16 only comes from a person saving it, so converting it whole is good enough. */
function openLines(path: string): Lines | undefined {
  const file = openFile(path);
  if (!file) return undefined;
  if (!isUtf16(file.read(0, 2))) return { ...file, size: file.stats.size };
  file.close();
  const bytes = Buffer.from(readText(path) ?? '');
  return {
    stats: file.stats,
    size: bytes.length,
    read: (position, length) => bytes.subarray(position, position + length),
    close: () => undefined,
  };
}

/** `rewritten` means that what was given out before no longer holds. */
export type ReadOutcome = 'current' | 'rewritten';

/** Follows a JSON Lines file, reading only the bytes that are new. */
export class JsonLinesFollower {
  private splitter: LineSplitter;
  private offset = 0;
  /** The first and last bytes read. If the file no longer has them there, it was rewritten. */
  private anchor: Buffer = Buffer.alloc(0);
  private reportedCutAt = -1;

  constructor(
    readonly path: string,
    private readonly wanted?: LineFilter,
    private readonly maxLineBytes?: number,
  ) {
    this.splitter = new LineSplitter(wanted, maxLineBytes);
  }

  /** It stops at a file that was rewritten or deleted, and the next call reads that from the top. */
  async read(sink: RecordSink, signal?: AbortSignal): Promise<ReadOutcome> {
    const file = openLines(this.path);
    try {
      if (this.offset > 0 && !(file && this.anchorIn(file).equals(this.anchor))) {
        this.splitter = new LineSplitter(this.wanted, this.maxLineBytes);
        this.offset = 0;
        return 'rewritten';
      }
      if (file) await this.readNew(file, sink, signal);
      return 'current';
    } finally {
      file?.close();
    }
  }

  private async readNew(file: Lines, sink: RecordSink, signal?: AbortSignal): Promise<void> {
    const pace = pacer(signal);
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, Math.max(file.size - this.offset, 0)));
    while (this.offset < file.size) {
      const chunk = file.read(this.offset, Math.min(buffer.length, file.size - this.offset), buffer);
      if (chunk.length === 0) return;
      this.offset += chunk.length;
      this.anchor = this.anchorIn(file);
      this.splitter.push(chunk, sink);
      await pace();
    }
    const cutOff = !this.splitter.flush(sink) && Date.now() - file.stats.mtimeMs > SETTLED_MS;
    if (cutOff && this.reportedCutAt !== this.offset) {
      this.reportedCutAt = this.offset;
      sink.damage('the last line is cut off', this.splitter.line);
    }
  }

  private anchorIn(file: Lines): Buffer {
    const length = Math.min(ANCHOR_BYTES, this.offset);
    return Buffer.concat([file.read(0, length), file.read(this.offset - length, length)]);
  }
}

/**
 * The records at a file's two ends, read and parsed only as far as they are asked for. Damaged lines are passed over:
 * the full read reports them.
 */
export interface FileEnds {
  fromStart(wanted?: LineFilter): Generator<JsonRecord>;
  fromEnd(wanted?: LineFilter): Generator<JsonRecord>;
  /** The records within 64 KB of one end whose line holds `marker`, in the file's order. */
  near(end: 'start' | 'end', marker: string): JsonRecord[];
}

/** Undefined where the file is missing. */
export function readEnds<T>(path: string, look: (ends: FileEnds) => T): T | undefined {
  const file = openLines(path);
  if (!file) return undefined;
  try {
    return look({
      fromStart: (wanted) => recordsOf(linesFromStart(file), wanted),
      fromEnd: (wanted) => recordsOf(linesFromEnd(file), wanted),
      near: (end, marker) => [...recordsOf(linesNear(file, end, marker))],
    });
  } finally {
    file.close();
  }
}

function* recordsOf(lines: Iterable<Buffer>, wanted?: LineFilter): Generator<JsonRecord> {
  for (const line of lines) {
    const parsed = !wanted || wanted(line) ? parseLine(line) : undefined;
    if (typeof parsed === 'object') yield parsed;
  }
}

/** A line that the window cuts through does not parse. */
function* linesNear(file: Lines, end: 'start' | 'end', marker: string): Generator<Buffer> {
  const position = end === 'start' ? 0 : Math.max(file.size - nearWindow.length, 0);
  const window = file.read(position, nearWindow.length, nearWindow);
  for (let hit = window.indexOf(marker); hit !== -1;) {
    const lineEnd = window.indexOf(NEWLINE, hit);
    yield window.subarray(window.lastIndexOf(NEWLINE, hit) + 1, lineEnd === -1 ? undefined : lineEnd);
    hit = lineEnd === -1 ? -1 : window.indexOf(marker, lineEnd);
  }
}

/** The window widens until it holds a whole line. A line over the limit comes out in pieces, which do not parse. */
function* linesFromStart(file: Lines): Generator<Buffer> {
  for (let position = 0, width = FIRST_WINDOW_BYTES; position < file.size;) {
    const window = file.read(position, Math.min(width, file.size - position));
    let start = 0;
    for (let end = window.indexOf(NEWLINE); end !== -1; end = window.indexOf(NEWLINE, start)) {
      yield window.subarray(start, end);
      start = end + 1;
    }
    if (window.length < width) {
      yield window.subarray(start);
      return;
    }
    position += start === 0 && width >= MAX_LINE_BYTES ? width : start;
    if (start === 0 || width < CHUNK_BYTES) width = Math.min(width * 4, MAX_LINE_BYTES);
  }
}

function* linesFromEnd(file: Lines): Generator<Buffer> {
  for (let position = file.size, width = FIRST_WINDOW_BYTES; position > 0;) {
    const from = Math.max(position - width, 0);
    const window = file.read(from, position - from);
    let end = window.length;
    for (
      let start = window.lastIndexOf(NEWLINE);
      start !== -1;
      start = end > 0 ? window.lastIndexOf(NEWLINE, end - 1) : -1
    ) {
      yield window.subarray(start + 1, end);
      end = start;
    }
    if (from === 0) {
      yield window.subarray(0, end);
      return;
    }
    const noLineEnd = end === window.length;
    position = noLineEnd && width >= MAX_LINE_BYTES ? from : from + end;
    if (noLineEnd || width < CHUNK_BYTES) width = Math.min(width * 4, MAX_LINE_BYTES);
  }
}
