import { JsonLinesFollower } from '../disk/jsonLines';
import type { RecordSink } from '../disk/lineSplitter';
import type { Entry } from '../session/entry';
import type { Json } from '../session/json';
import { messageOf, problemFrom } from '../session/problem';
import type { EntrySink, SessionReader } from './source';

/** Turns one file's records into entries, in order. It may throw: that costs only the record. */
export type RecordParser = (record: Json, emit: (entry: Entry) => void, line: number) => void;

export interface TranscriptFile {
  path: string;
  /** A parser that has seen nothing yet. */
  createParser(): RecordParser;
  /** For a file that is not plain JSON Lines. */
  createFollower?(): Pick<JsonLinesFollower, 'read'>;
}

/** Reads a session that is one or more JSON Lines files. `files` is asked on each read, as sub-agents add some. */
export class TranscriptReader implements SessionReader {
  private readonly open = new Map<string, { follower: Pick<JsonLinesFollower, 'read'>; parse: RecordParser }>();

  constructor(private readonly files: () => TranscriptFile[]) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<void> {
    const files = this.files();
    const paths = new Set(files.map((file) => file.path));
    let intact = [...this.open.keys()].every((path) => paths.has(path));
    for (const file of files) intact &&= await this.readFile(file, sink, signal);
    if (intact) return;
    this.open.clear();
    sink.reset();
    await this.read(sink, signal);
  }

  /** False where the file was rewritten, which voids what was read of the whole session. */
  private async readFile(file: TranscriptFile, sink: EntrySink, signal?: AbortSignal): Promise<boolean> {
    const { path } = file;
    const opened = this.open.get(path) ?? {
      follower: file.createFollower?.() ?? new JsonLinesFollower(path),
      parse: file.createParser(),
    };
    this.open.set(path, opened);
    const rewritten = new AbortController();
    const emit = (entry: Entry): void => sink.entry(entry);
    const records: RecordSink = {
      damage: (cause, line) => sink.problem({ file: path, line, cause }),
      record: (record, line) => {
        try {
          opened.parse(record, emit, line);
        } catch (error) {
          records.damage(messageOf(error), line);
        }
      },
    };
    const restart = (): void => {
      rewritten.abort();
      rewritten.signal.throwIfAborted();
    };
    try {
      await opened.follower.read({ ...records, restart }, signal);
    } catch (error) {
      signal?.throwIfAborted();
      if (rewritten.signal.aborted) return false;
      sink.problem(problemFrom(error, path));
    }
    return true;
  }
}
