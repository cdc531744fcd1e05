import { JsonLinesFollower } from '../disk/jsonLines';
import type { RecordSink } from '../disk/lineSplitter';
import type { Entry } from '../model/entry';
import { asString, type Json } from '../base/json';
import { journalEntry, parseWith } from './schemas';

/** The journal holds the entries that only Baton keeps: a session's notes, and the events of Baton's own sessions. */
export class Journal {
  private readonly keys = new Set<string>();
  private follower?: JsonLinesFollower;

  constructor(readonly locate: () => string) {}

  parse(record: Json): Entry {
    return parseWith(journalEntry, record, 'journal');
  }

  /** Gives those of `entries` that the journal does not hold yet. */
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
}
