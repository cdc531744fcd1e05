import { JsonLinesFollower } from '../disk/jsonLines';
import type { RecordSink } from '../disk/lineSplitter';
import { appendLines } from '../disk/write';
import type { Entry } from '../session/entry';
import { asString, type Json } from '../session/json';
import { journalEntry, parseWith } from './schemas';

/** The entries of one session that only Baton keeps: notes, and the events of `agent-trace`. Append-only. */
export class Journal {
  private readonly keys = new Set<string>();
  private follower?: JsonLinesFollower;

  constructor(
    readonly locate: () => string,
    private readonly appended: () => void,
  ) {}

  parse(record: Json): Entry {
    return parseWith(journalEntry, record, 'journal');
  }

  /** Those of `entries` that it does not hold yet. */
  async missing(entries: readonly Entry[]): Promise<Entry[]> {
    this.follower ??= new JsonLinesFollower(this.locate());
    const sink: RecordSink = {
      record: (record) => this.keys.add(asString(record.key) ?? ''),
      // The session's reader reports damage. Here it only means that the entry is written again.
      damage: () => undefined,
    };
    while ((await this.follower.read(sink)) === 'rewritten') this.keys.clear();
    return entries.filter((entry) => !this.keys.has(entry.key));
  }

  append(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    appendLines(
      this.locate(),
      entries.map((entry) => JSON.stringify(entry)),
    );
    this.appended();
  }
}
