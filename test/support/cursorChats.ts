import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { cursor } from '../../src/sources/tools/cursor';
import { jsonLines, writeFile } from './sandbox';
import { catalogOf, readAll, scopeOf } from './sources';

export const CHAT = '7b1f0c52-3a9e-4d6b-8c21-5e4f9a0d7c13';

const slugOf = (path) => path.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-/, '');
export const transcriptsOf = (box, cwd = box.root) =>
  join(box.home, '.cursor', 'projects', slugOf(cwd), 'agent-transcripts');

export const terminalFolder = (box, id) =>
  join(box.home, '.cursor', 'chats', createHash('md5').update(box.root).digest('hex'), id);

/** Puts the recorded transcripts into the sandbox, and gives the path of the longest. */
export function installTranscripts(box) {
  box.install('cursor/dot-cursor/projects/home-dev-shop/agent-transcripts', transcriptsOf(box));
  return join(transcriptsOf(box), CHAT, `${CHAT}.jsonl`);
}

export const writeTranscript = (box, id, records, cwd = box.root) =>
  writeFile(join(transcriptsOf(box, cwd), id, `${id}.jsonl`), jsonLines(records));

export const records = {
  prompt: (text, before = '') => ({
    role: 'user',
    message: { content: [{ type: 'text', text: `${before}<user_query>\n${text}\n</user_query>` }] },
  }),
  reply: (text) => ({ role: 'assistant', message: { content: [{ type: 'text', text }] } }),
  call: (name, input) => ({ role: 'assistant', message: { content: [{ type: 'tool_use', name, input }] } }),
  end: (error?) => ({ type: 'turn_ended', status: error ? 'error' : 'success', error }),
};

export const bubbles = {
  prompt: (text) => ({ type: 1, text }),
  reply: (text) => ({ type: 2, text }),
  call: (name, params, result?, more = {}) => ({
    type: 2,
    text: '',
    toolFormerData: {
      name,
      status: result ? 'completed' : 'loading',
      rawArgs: '',
      params: JSON.stringify(params),
      result: JSON.stringify(result),
      ...more,
    },
  }),
};

export function openDatabase(path, schema) {
  fs.mkdirSync(dirname(path), { recursive: true });
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA synchronous = OFF; ${schema}`);
  return database;
}

export const keyValueTable = (name) => `CREATE TABLE ${name} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`;

/** Gives the editor's folder, and makes it the same on every system. */
export function cursorUserFolder(box) {
  box.env.VSCODE_APPDATA = join(box.home, 'settings');
  return join(box.home, 'settings', 'Cursor', 'User');
}

/** Makes the editor's database, which stays open as it does while Cursor runs. */
export function cursorDatabase(box, mode = 'WAL', user = cursorUserFolder(box)) {
  const path = join(user, 'globalStorage', 'state.vscdb');
  const writer = openDatabase(
    path,
    `PRAGMA journal_mode = ${mode}; ${keyValueTable('ItemTable')} ${keyValueTable('cursorDiskKV')}
     CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, isArchived INTEGER, value TEXT)`,
  );
  const put = (key, value, table = 'cursorDiskKV') =>
    writer
      .prepare(`INSERT INTO ${table} VALUES (?, ?)`)
      .run(key, value?.constructor === Object ? JSON.stringify(value) : value);
  let made = 0;
  let clock = Date.now() - 60_000;
  /** A bubble gets its id and time when it is first saved. */
  function putBubble(id, bubble) {
    bubble.bubbleId ??= `bubble-${++made}`;
    bubble.createdAt ??= new Date((clock += 10)).toISOString();
    put(`bubbleId:${id}:${bubble.bubbleId}`, bubble);
  }
  /** With `header: null`, the chat is in no list. */
  function save(id, conversation, { header = {}, cwd = box.root, ...chat } = {}) {
    for (const bubble of conversation) putBubble(id, bubble);
    const shared = {
      composerId: id,
      workspaceIdentifier: cwd && { id: 'window', uri: { fsPath: cwd, scheme: 'file' } },
    };
    const order = conversation.map(({ bubbleId, type }) => ({ bubbleId, type }));
    put(`composerData:${id}`, { ...shared, status: 'completed', fullConversationHeadersOnly: order, ...chat });
    if (!header) return;
    const insert = writer.prepare('INSERT OR REPLACE INTO composerHeaders VALUES (?, NULL, 0, ?)');
    insert.run(id, JSON.stringify({ ...shared, ...header }));
  }
  return { user, path, writer, put, putBubble, save };
}

/** Lists and reads the sandbox's chats as a new process would. */
export async function readCursor(box, id = CHAT) {
  const finder = catalogOf(cursor, scopeOf(box));
  const found = await finder.scan();
  const head = found.sessions.find((session) => session.id === id);
  const read = head && (await readAll(finder, head));
  return { found, head, ...read, lines: read && linesOf(read.entries) };
}

/** Gives each entry in a few words. */
export const linesOf = (entries) =>
  entries.map(({ subagent, kind, action, path, text, command, name, reason, exitCode, failed }) =>
    [subagent && `${subagent}>`, action ?? kind, path?.split(/[\\/]/).at(-1), text, command, name, reason, exitCode]
      .concat(failed ? 'failed' : [])
      .filter((word) => word !== undefined)
      .join(' '),
  );
