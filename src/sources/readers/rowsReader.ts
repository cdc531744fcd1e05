import { basename, dirname } from 'node:path';
import { databaseFiles, withDatabase, type Database } from '../../disk/database';
import type { ReadOutcome } from '../../disk/jsonLines';
import { realPath } from '../../disk/paths';
import { problemFrom, type Problem } from '../../base/problem';
import type { Entry } from '../../model/entry';
import type { EntrySink, SessionReader, WatchTarget } from '../source';
import { DocumentReader } from './documentReader';

export interface SessionRows<Rows> {
  /** The revision is the session's own, so that a write to another session of the database costs nothing here. */
  locate(): { database: string; revision: string };
  /** The database is closed again before the rows are parsed, since a long read holds its writer up. */
  select(database: Database): Rows;
  parse(rows: Rows): { entries: readonly Entry[]; problems: readonly Problem[] };
}

/** Reads a session whose rows its tool updates in place. A busy database leaves it as it was until the next read. */
export class RowsReader<Rows> implements SessionReader {
  private readonly document: DocumentReader;
  private loaded?: { revision: string; rows: Rows };
  private hasFailed = false;

  constructor(private readonly session: SessionRows<Rows>) {
    this.document = new DocumentReader(() => {
      const { loaded } = this;
      return { revision: loaded?.revision ?? '', contents: () => (loaded ? session.parse(loaded.rows) : NOTHING) };
    });
  }

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const { database, revision } = this.session.locate();
    try {
      if (revision !== this.loaded?.revision)
        this.loaded = { revision, rows: withDatabase(database, (open) => this.session.select(open)) };
      // A problem stays with its session until that is read afresh.
      if (this.hasFailed) return 'rewritten';
    } catch (error) {
      this.hasFailed = true;
      sink.problem(problemFrom(error, database));
    }
    return this.document.read(sink, signal);
  }
}

const NOTHING = { entries: [], problems: [] };

/** Watches a database and its write-ahead log, and nothing else in their folder. */
export function databaseWatch(path: string): WatchTarget {
  const folder = realPath(dirname(path));
  const names = databaseFiles(basename(path));
  return { folder, depth: 0, ignored: (file) => file !== folder && !names.includes(basename(file)) };
}
