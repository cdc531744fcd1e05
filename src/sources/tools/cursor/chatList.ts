import type { Database } from '../../../disk/database';
import { asCount, asString } from '../../../base/json';
import { latest, parseTime } from '../../../base/time';
import { STALE_AFTER_MS } from '../../../model/status';
import { listedText, type Query } from '../../files';
import { bubbleRange, chatKey, selectOutline, type ChatOutline } from './chatRows';
import { IN_RANGE, pick, pickFromList, rangeOf, WITH_KEY, type Picked } from './rows';

/** Cursor's list can lack a new chat until it exits, so this many of the newest chats without a header are looked at. */
const NEWEST_UNLISTED = 20;
/** SQLite gives a value's size without reading it. */
const STAMP = `stored.rowid || '-' || octet_length(stored.value)`;

const HEADER = {
  id: 'composerId',
  name: 'name',
  updatedAt: 'lastUpdatedAt',
  savedAt: 'conversationCheckpointLastUpdatedAt',
  workspace: 'workspaceIdentifier.id',
  folder: 'workspaceIdentifier.uri.fsPath',
  scheme: 'workspaceIdentifier.uri.scheme',
  parent: 'subagentInfo.parentComposerId',
  isArchived: 'isArchived',
  isDraft: 'isDraft',
  isBlocked: 'hasBlockingPendingActions',
  hasPlan: 'hasPendingPlan',
};

export interface Header {
  title?: string;
  updatedAt: string;
  /** The name of its window's folder in `workspaceStorage`. */
  workspace?: string;
  folder?: string;
  /** The chat that started this one as a sub-agent. */
  parent?: string;
  isHidden: boolean;
  waitsFor?: string;
}

export interface ChatList {
  headers: Map<string, Header>;
  /** Each chat's stamp changes when its row does. */
  stamps: Map<string, string>;
}

export interface KnownOutline {
  stamp: string;
  /** The revision changes with the chat's bubbles too. */
  revision: string;
  outline: ReturnType<typeof selectOutline>;
}

/** Lists the chats of all projects, and reads none of their messages. */
export const CHAT_LIST: Query<ChatList> = (database) => {
  if (database.columnsOf('cursorDiskKV').length === 0) return { headers: new Map(), stamps: new Map() };
  const [prefix, end] = rangeOf('composerData');
  const sql = `SELECT key, ${STAMP} AS stamp FROM cursorDiskKV AS stored
    WHERE ${IN_RANGE} AND typeof(stored.value) != 'null' ORDER BY +stored.rowid`;
  const rows = database.rows(sql, prefix, end);
  const stamps = new Map(rows.map(({ key, stamp }) => [String(key).slice(prefix.length), String(stamp)]));
  const headers = new Map([...listedIn(database, 'composer.composerHeaders'), ...headerTable(database)]);
  for (const id of [...stamps.keys()].filter((id) => !headers.has(id)).slice(-NEWEST_UNLISTED)) {
    const [row] = pick(database, HEADER, { table: 'cursorDiskKV', where: WITH_KEY, values: [chatKey(id)] });
    if (row?.fields) headers.set(id, headerOf(row.fields));
  }
  return { headers, stamps };
};

/** Before Cursor 3, each window lists its chats in a small database of its own. */
export const WINDOW_CHATS: Query<Map<string, Header>> = (database) =>
  new Map(listedIn(database, 'composer.composerData'));

/** Outlines the chats with these ids. One that rests is read again only when its row has changed. */
export const OUTLINES: Query<Map<string, KnownOutline>, [id: string, stamp: string][]> = (
  database,
  previous,
  wanted,
) => {
  const outlines = new Map<string, KnownOutline>();
  for (const [id, stamp] of wanted) {
    const known = previous?.get(id);
    if (known?.stamp === stamp && !mayChange(known.outline)) {
      outlines.set(id, known);
      continue;
    }
    const outline = selectOutline(database, id);
    outlines.set(id, {
      stamp,
      outline,
      revision: mayChange(outline) ? `${stamp} ${bubbleStamp(database, id)}` : stamp,
    });
  }
  return outlines;
};

/** A recent chat's bubbles are updated without a write to its own row. */
const mayChange = (outline: ChatOutline | string): boolean =>
  typeof outline !== 'string' && Date.now() - Date.parse(outline.updatedAt) < STALE_AFTER_MS;

function bubbleStamp(database: Database, id: string): string {
  const sql = `SELECT total(stored.rowid) || '-' || total(octet_length(stored.value)) AS stamp
    FROM cursorDiskKV AS stored WHERE ${IN_RANGE}`;
  return String(database.rows(sql, ...bubbleRange(id))[0]?.stamp);
}

function listedIn(database: Database, key: string): [string, Header][] {
  if (database.columnsOf('ItemTable').length === 0) return [];
  const items = pickFromList(database, HEADER, { table: 'ItemTable', key, list: 'allComposers' });
  return items.map((fields) => [String(fields.id), headerOf(fields)]);
}

function headerTable(database: Database): [string, Header][] {
  const columns = database.columnsOf('composerHeaders');
  if (!columns.includes('composerId') || !columns.includes('value')) return [];
  const present = ['workspaceId', 'isArchived', 'checkpointAt'].filter((name) => columns.includes(name));
  const rows = database.rows(`SELECT ${['composerId', ...present].join()} FROM composerHeaders`);
  const byId = new Map(rows.map((row) => [row.composerId, row]));
  return pick(database, HEADER, { table: 'composerHeaders', where: 'TRUE' }).flatMap(({ key, fields }) => {
    if (!fields) return [];
    const row = byId.get(key);
    const header = headerOf({
      ...fields,
      workspace: fields.workspace ?? row?.workspaceId,
      savedAt: asCount(row?.checkpointAt) ?? fields.savedAt,
      isArchived: fields.isArchived === true || row?.isArchived === 1,
    });
    return [[key, header]];
  });
}

function headerOf(fields: Picked<typeof HEADER>): Header {
  const plan = fields.hasPlan === true ? 'approval of its plan' : undefined;
  return {
    title: asString(fields.name),
    updatedAt: latest('', parseTime(fields.updatedAt), parseTime(fields.savedAt)),
    workspace: asString(fields.workspace),
    // The path of a remote window is one on another machine.
    folder: (fields.scheme ?? 'file') === 'file' ? asString(fields.folder) : undefined,
    parent: asString(fields.parent),
    isHidden: fields.isArchived === true || fields.isDraft === true,
    waitsFor: fields.isBlocked === true ? 'approval' : plan,
  };
}

export const titleOf = (header: Header | undefined): string | null => listedText(header?.title?.trim() ?? '') || null;
