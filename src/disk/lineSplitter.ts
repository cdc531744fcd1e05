import { parseJson } from './parseJson';

export const MAX_LINE_BYTES = 64 * 1024 * 1024;
export const NEWLINE = 0x0a;

export type JsonRecord = Record<string, unknown>;

export interface RecordSink {
  record(record: JsonRecord, line: number): void;
  damage(cause: string, line: number): void;
}

/** Can turn a line down by its bytes, which spares parsing it. */
export type LineFilter = (line: Buffer) => boolean;

/** A line's record, why it has none, or undefined for a blank line. */
export function parseLine(bytes: Buffer): JsonRecord | string | undefined {
  const text = bytes.toString().trim();
  if (text === '') return undefined;
  const parsed = parseJson(text);
  if ('fault' in parsed) return `the line ${parsed.fault}`;
  const { value } = parsed;
  return typeof value === 'object' && value !== null && !Array.isArray(value)
    ? (value as JsonRecord)
    : 'the line is not a JSON object';
}

/** Turns bytes that arrive in any pieces into JSON records, holding one line at a time. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private pendingBytes = 0;
  /** The unfinished line was a whole record and has been given out. */
  private delivered = false;
  line = 1;

  constructor(
    private readonly wanted?: LineFilter,
    private readonly maxLineBytes = MAX_LINE_BYTES,
  ) {}

  push(chunk: Buffer, sink: RecordSink): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const parsed = this.parsePending(chunk.subarray(start, end));
      if (typeof parsed === 'string') sink.damage(parsed, this.line);
      else if (parsed && !this.delivered) sink.record(parsed, this.line);
      this.pieces = [];
      this.pendingBytes = 0;
      this.delivered = false;
      this.line++;
      start = end + 1;
    }
    this.pendingBytes += chunk.length - start;
    if (this.pendingBytes > this.maxLineBytes) this.pieces = [];
    else if (start < chunk.length) this.pieces.push(Buffer.from(chunk.subarray(start)));
  }

  /** At the end of the input: gives out a whole record that lacks only its newline. False if half a line is left. */
  flush(sink: RecordSink): boolean {
    if (this.pendingBytes === 0 || this.delivered) return true;
    const parsed = this.parsePending(Buffer.alloc(0));
    if (typeof parsed !== 'object') return parsed === undefined;
    this.delivered = true;
    sink.record(parsed, this.line);
    return true;
  }

  private parsePending(rest: Buffer): ReturnType<typeof parseLine> {
    if (this.pendingBytes + rest.length > this.maxLineBytes) {
      return `the line is longer than the limit of ${this.maxLineBytes / 1024 / 1024} MB`;
    }
    const line = this.pieces.length === 0 ? rest : Buffer.concat([...this.pieces, rest]);
    return !this.wanted || this.wanted(line) ? parseLine(line) : undefined;
  }
}
