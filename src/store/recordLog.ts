import type { ZodMiniType } from 'zod/mini';
import { LineSplitter } from '../disk/lineSplitter';
import { readText, signatureOf, statIfPresent } from '../disk/read';
import { problemFrom, type Problem } from '../base/problem';
import { parseWith } from './schemas';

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
}
