import type { Stats } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { FileError, toFileError } from './fileError';
import { statIfPresent } from './read';

const BUSY_MS = 200;

/** A BLOB arrives as a Uint8Array. */
export type Row = Record<string, string | number | Uint8Array | null>;

/** Another program's database, open for reading. Each statement is finished before its rows are returned. */
export interface Database {
  rows(sql: string, ...values: (string | number)[]): Row[];
  /** The list is empty where the table does not exist. */
  columnsOf(table: string): string[];
}

/** Node 20's types lack the module, and this is all of it that Baton uses. */
interface Sqlite {
  DatabaseSync: new (
    location: string,
    options: { readOnly: true },
  ) => { prepare(sql: string): Statement; exec(sql: string): void; close(): void };
}

interface Statement {
  all(...values: unknown[]): Row[];
}

export class NoSqliteError extends FileError {
  constructor(file: string) {
    super(file, `reading it needs Node 22.15 or newer, as the editor has, and this is Node ${process.versions.node}`);
  }
}

/** A commit changes only the write-ahead log, so the two files stand for the database together. */
export const databaseFiles = (path: string): string[] => [path, `${path}-wal`];

/** A reader can change a file's ctime, which a signature of the usual kind would take for a write. */
export const signatureOfDatabase = (stats: readonly (Stats | undefined)[]): string =>
  stats.map((one) => (one ? `${one.ino}-${one.size}-${one.mtimeMs}` : 'absent')).join();

/**
 * Opens a database in place, runs `work`, and closes it. Never open such a file in another way: closing any descriptor
 * of it drops the locks of every extension in this process.
 */
export function withDatabase<T>(path: string, work: (database: Database) => T): T {
  const sqlite = loadSqlite();
  if (!sqlite) throw new NoSqliteError(path);
  const state = (): string => signatureOfDatabase([...databaseFiles(path), `${path}-journal`].map(statIfPresent));
  const before = state();
  // SQLite would leave new files beside a database that nobody has open, unless it is told that nothing will change.
  if (before.endsWith('absent,absent')) {
    try {
      const result = run(sqlite, `${pathToFileURL(path).href}?immutable=1`, work);
      if (state() === before) return result;
    } catch (error) {
      if (state() === before) throw toFileError(path, error);
    }
  }
  try {
    return run(sqlite, path, work);
  } catch (error) {
    throw toFileError(path, error);
  }
}

function run<T>({ DatabaseSync }: Sqlite, location: string, work: (database: Database) => T): T {
  const connection = new DatabaseSync(location, { readOnly: true });
  const statements = new Map<string, Statement>();
  const rows: Database['rows'] = (sql, ...values) => {
    const statement = statements.get(sql) ?? connection.prepare(sql);
    statements.set(sql, statement);
    return statement.all(...values);
  };
  try {
    connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    // One transaction gives every statement the same state of the database.
    connection.exec('BEGIN');
    return work({
      rows,
      columnsOf: (table) => rows('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => String(name)),
    });
  } finally {
    connection.close();
  }
}

/** Node 22 announces on stderr that the module is experimental, which would end up in a command's output. */
function loadSqlite(): Sqlite | undefined {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = (): void => undefined;
  try {
    return process.getBuiltinModule('node:sqlite') as Sqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}
