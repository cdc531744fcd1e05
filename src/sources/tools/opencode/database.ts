import { databaseFiles, type Database, type Row } from '../../../disk/database';
import { parseJson } from '../../../disk/parseJson';
import { asObject, asString, type Json } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import type { Files, Query } from '../../files';
import { RowsReader } from '../../readers/rowsReader';
import type { Scope } from '../../scope';
import { inAnotherProject, isPlainArgument, type Found, type SessionReader } from '../../source';
import { entriesOf } from './conversation';
import { familiesOf, listedOf, outlineOf, summaryOf, type Listed, type Outline, type Parts } from './head';
import { SOURCE, type Agent } from './places';
import { readMessage, readPart, readThread } from './records';
import type { KeyedPart, MessageInfo, Part, Thread, Transcript } from './records';

// The database also holds logins. These are all the statements that Baton runs on it, and they name three tables.

/** SQLite knows both values without reading a row's text, which can be megabytes long. */
const VERSION = `time_updated || '-' || octet_length(data)`;
const SQL = {
  threads: 'SELECT id, parent_id, directory, title, time_created, time_archived, revert FROM session ORDER BY id',
  lastChange: `SELECT id, ${VERSION} AS version,
      (SELECT group_concat(${VERSION}) FROM part WHERE message_id = message.id) AS parts
    FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1`,
  messageIds: 'SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id',
  messageVersions: `SELECT id, ${VERSION} AS version FROM message WHERE session_id = ? ORDER BY time_created, id`,
  partVersions: `SELECT id, message_id, ${VERSION} AS version FROM part WHERE session_id = ?`,
  partsOfMessage: 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id',
  message: 'SELECT data FROM message WHERE id = ?',
  part: 'SELECT data FROM part WHERE id = ?',
};

interface Listing {
  /** Every session's id, in any project. */
  ids: string[];
  families: (Outline & { stamp: string })[][];
  otherFolders: string[];
}

/** The cache knows a query by its identity, so each scope has one, which reads nothing of other projects' messages. */
const queries = new WeakMap<Scope, Query<Listing>>();

export function findInDatabase(
  file: string,
  agent: Agent,
  { scope, files }: { scope: Scope; files: Files },
  found: Found<Parts>,
): string[] {
  const query = queries.get(scope) ?? ((database, previous): Listing => list(database, scope, previous));
  queries.set(scope, query);
  const { ids = [], families = [], otherFolders = [] } = files.query(query, file, found) ?? {};
  for (const folder of otherFolders) found.skipped.push(inAnotherProject(file, folder));
  for (const [main, ...subagents] of families) {
    if (!main) continue;
    const { id } = main.thread;
    if (main.isEmpty) found.skipped.push({ file, cause: `nothing was said in ${id}` });
    else {
      found.sessions.push({
        ...summaryOf(main, subagents),
        source: SOURCE,
        agent,
        file,
        polled: databaseFiles(file),
        fullRecord: `${agent} export${isPlainArgument(id) ? ` ${id}` : ''}`,
        problems: [],
        parts: { threads: [main, ...subagents].map(listedOf) },
      });
    }
  }
  return ids;
}

function list(database: Database, scope: Scope, previous: Listing | undefined): Listing {
  const threads = database.rows(SQL.threads).map(threadIn);
  const known = new Map(previous?.families.flat().map((outline) => [outline.thread.id, outline]));
  const outline = (thread: Thread): Outline & { stamp: string } => {
    // A session's own time does not follow its messages.
    const stamp = JSON.stringify([thread, database.rows(SQL.lastChange, thread.id)]);
    const before = known.get(thread.id);
    // An open turn can go on behind a queued prompt, and so without a change to the last message.
    if (before?.stamp === stamp && before.stop) return before;
    return { ...outlineOf(thread, transcriptIn(database, thread.id)), stamp };
  };
  const families = familiesOf(threads);
  const folders = new Set(families.map(([{ directory }]) => directory));
  return {
    ids: threads.map(({ id }) => id),
    families: families.filter(([{ directory }]) => scope.includes(directory)).map((family) => family.map(outline)),
    otherFolders: [...folders].filter((folder) => !scope.includes(folder)),
  };
}

const threadIn = (row: Row): Thread =>
  readThread(String(row.id), {
    ...row,
    parentID: row.parent_id,
    time: { created: row.time_created, archived: row.time_archived },
    revert: objectIn(row.revert),
  });

/** The list passes over a damaged row, which the session's reader reports. */
function objectIn(data: unknown, report?: (fault: string) => void): Readonly<Json> {
  const parsed = parseJson(asString(data) ?? '');
  if ('fault' in parsed) report?.(parsed.fault);
  return asObject('value' in parsed ? parsed.value : undefined);
}

const keyed = (id: unknown, part: Part | undefined): KeyedPart[] => (part ? [{ ...part, id: String(id) }] : []);

const transcriptIn = (database: Database, threadId: string): Transcript => ({
  ids: database.rows(SQL.messageIds, threadId).map(({ id }) => String(id)),
  info: (id) => readMessage(objectIn(database.rows(SQL.message, id)[0]?.data)),
  parts: (id) => database.rows(SQL.partsOfMessage, id).flatMap((row) => keyed(row.id, readPart(objectIn(row.data)))),
});

/** The parsed rows of one table for one thread. Only a row whose version is new is selected and parsed. */
class ParsedRows<T> {
  private known = new Map<string, { version: unknown; value: T | undefined; fault?: string }>();

  constructor(
    private readonly table: 'message' | 'part',
    private readonly read: (json: Readonly<Json>) => T | undefined,
  ) {}

  select(database: Database, threadId: string): Row[] {
    return database.rows(SQL[`${this.table}Versions`], threadId).map((row) => {
      const id = String(row.id);
      const isKnown = this.known.get(id)?.version === row.version;
      return isKnown ? row : { ...row, ...database.rows(SQL[this.table], id)[0] };
    });
  }

  /** Takes what `select` gave, and returns what is wrong with it. */
  update(rows: readonly Row[], file: string): Problem[] {
    const before = this.known;
    this.known = new Map();
    for (const row of rows) {
      const id = String(row.id);
      let fault: string | undefined;
      const value = 'data' in row ? this.read(objectIn(row.data, (found) => (fault = found))) : undefined;
      this.known.set(id, ('data' in row ? undefined : before.get(id)) ?? { version: row.version, value, fault });
    }
    return [...this.known].flatMap(([id, { fault }]) =>
      fault ? { file, cause: `its ${this.table} ${id} ${fault}` } : [],
    );
  }

  get(id: string): T | undefined {
    return this.known.get(id)?.value;
  }
}

export function databaseReader(file: string, listed: () => Listed): SessionReader {
  const messages = new ParsedRows<MessageInfo>('message', readMessage);
  const parts = new ParsedRows<Part>('part', readPart);
  const { id: threadId } = listed().thread;
  return new RowsReader({
    locate: () => ({ database: file, revision: listed().revision }),
    select: (database) => ({ messages: messages.select(database, threadId), parts: parts.select(database, threadId) }),
    parse(rows) {
      const problems = [...messages.update(rows.messages, file), ...parts.update(rows.parts, file)];
      const partIds = new Map<unknown, string[]>(rows.messages.map(({ id }) => [id, []]));
      for (const row of rows.parts) partIds.get(row.message_id)?.push(String(row.id));
      const entries = entriesOf(listed().thread, {
        ids: rows.messages.map(({ id }) => String(id)),
        info: (id) => messages.get(id),
        parts: (id) => (partIds.get(id) ?? []).sort().flatMap((partId) => keyed(partId, parts.get(partId))),
      });
      return { entries, problems };
    },
  });
}
