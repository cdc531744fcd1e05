import type { Database } from '../../../disk/database';
import { parseJson } from '../../../disk/parseJson';
import { asArray, type Json } from '../../../base/json';

// Cursor's database holds the user's logins, and a chat's own row holds its encryption keys. So no value is ever
// selected whole: SQLite picks out the fields that are named here, from the rows whose keys are named.

/** Maps the name that a field gets to its path in a row's JSON. */
export type Fields = Record<string, string>;
export type Picked<Names extends Fields> = Partial<Record<keyof Names, unknown>>;

export interface PickedRow<Names extends Fields> {
  key: string;
  /** Undefined where the row is not valid JSON. */
  fields: Picked<Names> | undefined;
}

const TEXT = 'CAST(stored.value AS TEXT)';

/** Gives the bounds of the keys that start with a prefix and a colon. A `LIKE` would scan the whole table. */
export const rangeOf = (prefix: string): [string, string] => [`${prefix}:`, `${prefix};`];
export const IN_RANGE = 'stored.key >= ? AND stored.key < ?';
export const WITH_KEY = 'stored.key = ?';

export interface Selection {
  table: 'cursorDiskKV' | 'ItemTable' | 'composerHeaders';
  where: string;
  values?: string[];
}

/** Rows without a value are left out, since Cursor leaves many. */
export function pick<Names extends Fields>(database: Database, names: Names, from: Selection): PickedRow<Names>[] {
  const { table, where, values = [] } = from;
  const sql = `SELECT stored.${table === 'composerHeaders' ? 'composerId' : 'key'} AS key,
    CASE WHEN json_valid(${TEXT}) THEN json_extract(${TEXT}, ${pathsOf(names)}) END AS fields
    FROM ${table} AS stored WHERE ${where} AND stored.value IS NOT NULL`;
  return database.rows(sql, ...values).map(({ key, fields }) => ({ key: String(key), fields: named(names, fields) }));
}

/** Picks the fields of each object in a list that one row holds. */
export function pickFromList<Names extends Fields>(
  database: Database,
  names: Names,
  { table, key, list }: { table: Selection['table']; key: string; list: string },
): Picked<Names>[] {
  const sql = `SELECT json_extract(item.value, ${pathsOf(names)}) AS fields
    FROM ${table} AS stored, json_each(CASE WHEN json_valid(${TEXT}) THEN ${TEXT} END, '$.${list}') AS item
    WHERE ${WITH_KEY} AND item.type = 'object'`;
  return database.rows(sql, key).map(({ fields }) => named(names, fields) ?? {});
}

const pathsOf = (names: Fields): string =>
  Object.values(names)
    .map((path) => `'$.${path}'`)
    .join();

/** Given several paths, SQLite answers with one JSON list of their values. */
function named<Names extends Fields>(names: Names, list: unknown): Picked<Names> | undefined {
  const values = decoded(list);
  if (!Array.isArray(values)) return undefined;
  const fields: Json = Object.fromEntries(
    Object.keys(names).map((name, index) => [name, asArray(values)[index] ?? undefined]),
  );
  return fields as Picked<Names>;
}

/** Cursor keeps JSON in strings, and any other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const parsed = parseJson(value);
  return 'fault' in parsed ? value : parsed.value;
}
