import type { ZodMiniType } from 'zod/mini';
import { LineSplitter } from '../disk/lineSplitter';
import { readText, signatureOf, statIfPresent } from '../disk/read';
import { appendLines } from '../disk/write';
import { problemFrom, type Problem } from '../session/problem';
import { parseWith } from './schemas';

/** A small append-only file of records, read again only when it has changed. */
export class RecordLog<T> {
  private loaded?: { signature: string; records: T[]; problems: Problem[] };

  constructor(
    private readonly locate: () => string,
    private readonly schema: ZodMiniType<T>,
    private readonly appended: () => void,
  ) {}

  read(): { records: readonly T[]; problems: readonly Problem[] } {
    const file = this.locate();
    const signature = signatureOf(statIfPresent(file));
    if (this.loaded?.signature === signature) return this.loaded;
    const records: T[] = [];
    const problems: Problem[] = [];
    new LineSplitter().push(Buffer.from(readText(file) ?? ''), {
      damage: (cause, line) => problems.push({ file, line, cause }),
      record: (record, line) => {
        try {
          records.push(parseWith(this.schema, record, file));
        } catch (error) {
          problems.push({ ...problemFrom(error, file), line });
        }
      },
    });
    this.loaded = { signature, records, problems };
    return this.loaded;
  }

  append(record: T): void {
    appendLines(this.locate(), [JSON.stringify(record)]);
    this.appended();
  }
}
