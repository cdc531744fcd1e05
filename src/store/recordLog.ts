import type { ZodMiniType } from 'zod/mini';
import { LineSplitter, type RecordSink } from '../disk/lineSplitter';
import { readText, signatureOf, statIfPresent } from '../disk/read';
import { remove, writeAtomic } from '../disk/write';
import { problemFrom, type Problem } from '../base/problem';
import { parseWith } from './schemas';

/** A log without records is removed, since an empty one reads as damaged. */
export function replaceLog(file: string, records: readonly unknown[]): void {
  if (records.length === 0) remove(file);
  else writeAtomic(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/** Reads a small append-only file of records, and reads it again only when it has changed. */
export class RecordLog<T> {
  private loaded?: { signature: string; records: T[]; problems: Problem[] };

  constructor(
    readonly locate: () => string,
    private readonly schema: ZodMiniType<T>,
  ) {}

  read(): { records: readonly T[]; problems: readonly Problem[] } {
    const file = this.locate();
    const signature = signatureOf(statIfPresent(file));
    if (this.loaded?.signature === signature) return this.loaded;
    const records: T[] = [];
    const problems: Problem[] = [];
    const sink: RecordSink = {
      damage: (cause, line) => problems.push({ file, line, cause }),
      record: (record, line) => {
        try {
          records.push(parseWith(this.schema, record, file));
        } catch (error) {
          problems.push({ ...problemFrom(error, file), line });
        }
      },
    };
    const text = readText(file);
    const lines = new LineSplitter();
    lines.push(Buffer.from(text ?? ''), sink);
    if (!lines.flush(sink)) sink.damage('the line is cut off', lines.line);
    if (text === '') problems.push({ file, cause: 'it is empty' });
    this.loaded = { signature, records, problems };
    return this.loaded;
  }
}
