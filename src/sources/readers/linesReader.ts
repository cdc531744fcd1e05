import { JsonLinesFollower, readEnds, type ReadOutcome } from '../../disk/jsonLines';
import type { RecordSink } from '../../disk/lineSplitter';
import type { Entry } from '../../model/entry';
import type { Json } from '../../base/json';
import { attempt, messageOf, problemFrom } from '../../base/problem';
import type { EntrySink, SessionReader } from '../source';

/** Enough records for a few screens of a timeline. */
const END_RECORDS = 300;

/** Turns one file's records into entries, in order. If it throws, the reader reports that record and goes on. */
export type RecordParser = (record: Json, emit: (entry: Entry) => void, line: number) => void;

export type Follower = Pick<JsonLinesFollower, 'read'>;

export interface LinesFile {
  path: string;
  /** A parser that has seen nothing yet. */
  createParser(): RecordParser;
  /** For a file that is not plain JSON Lines. */
  createFollower?(): Follower;
}

/** Replays a log whose later records can change earlier ones. */
interface ChangingLog {
  /** It has given out an entry that a later record changed, so the file has to be read afresh. */
  readonly misled: boolean;
  read(record: Json): Entry[];
}

/** The parser gets this after the last record that the file has so far. */
const END_OF_FILE: Json = {};

/** Describes the file of such a log. `settle` gives what the log holds back while more records may follow. */
export function changingFile(path: string, log: ChangingLog, settle: () => Entry[], follow: () => Follower): LinesFile {
  return {
    path,
    createParser: () => (record, emit) => {
      const entries = record === END_OF_FILE ? settle() : log.read(record);
      if (!log.misled) entries.forEach((entry) => emit(entry));
    },
    createFollower() {
      const follower = follow();
      return {
        async read(sink, signal) {
          const outcome = await follower.read(sink, signal);
          if (outcome === 'rewritten' || log.misled) return 'rewritten';
          sink.record(END_OF_FILE, 0);
          return outcome;
        },
      };
    },
  };
}

/** The entries of a file's last records. A record that needs an earlier one may give nothing. */
export function lastEntriesOf(file: LinesFile): Entry[] {
  const records: Json[] = [];
  readEnds(file.path, (ends) => {
    for (const record of ends.fromEnd()) {
      records.unshift(record);
      if (records.length === END_RECORDS) break;
    }
  });
  const entries: Entry[] = [];
  const parse = file.createParser();
  // The full read reports a record that cannot be parsed.
  records.forEach((record, index) =>
    attempt([], file.path, () => parse(record, (entry) => entries.push(entry), index + 1)),
  );
  return entries;
}

/** Reads a session that is one or more JSON Lines files. `files` is asked on each read, as sub-agents add some. */
export class LinesReader implements SessionReader {
  private readonly open = new Map<string, { follower: Follower; parse: RecordParser }>();

  constructor(private readonly files: () => LinesFile[]) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const files = this.files();
    const paths = new Set(files.map((file) => file.path));
    if ([...this.open.keys()].some((path) => !paths.has(path))) return 'rewritten';
    for (const file of files) {
      const outcome = await this.readFile(file, sink, signal);
      if (outcome === 'rewritten') return outcome;
    }
    return 'current';
  }

  private async readFile(file: LinesFile, sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const { path } = file;
    const opened = this.open.get(path) ?? {
      follower: file.createFollower?.() ?? new JsonLinesFollower(path),
      parse: file.createParser(),
    };
    this.open.set(path, opened);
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
    try {
      return await opened.follower.read(records, signal);
    } catch (error) {
      signal?.throwIfAborted();
      sink.problem(problemFrom(error, path));
      return 'current';
    }
  }
}
