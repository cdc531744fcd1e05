import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { FIXTURES } from './sandbox';

export const SAMPLES = {
  main: 'ses_d51db1003ffejti2L5TIkPjuCd',
  subagent: 'ses_d51da9882ffejcYLErOpi1FXIq',
  fork: 'ses_d51da6afcffeU9ygw46nAQsLyK',
  interactive: 'ses_d51d81e88ffeRXd56kesqOSR72',
  older: 'ses_d51d3a2c9ffeBdEPbbNqxtw86W',
};

export const dataFolder = (box, agent = 'opencode') => join(box.home, '.local', 'share', agent);

export function installOlderFiles(box) {
  const storage = join(dataFolder(box), 'storage');
  box.install('opencode/files', storage);
  return storage;
}

/** The tables and indexes of OpenCode 1.19.5 that matter to Baton, and those of its logins. */
const SCHEMA = `
  CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, share_url text, revert text,
    time_created integer, time_updated integer, time_archived integer);
  CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
  CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created integer, time_updated integer,
    data text);
  CREATE INDEX message_order ON message (session_id, time_created, id);
  CREATE INDEX part_order ON part (message_id, id);
  CREATE INDEX part_session ON part (session_id);
  CREATE TABLE account (access_token text);
  CREATE TABLE control_account (access_token text);
  CREATE TABLE credential (value text);
  CREATE TABLE session_share (secret text);`;

const connectHere = (path) => new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);

/** Writes a database as OpenCode does. Without a `connect` of your own, it needs Node 22. */
export function openDatabase(
  box,
  { agent = 'opencode', name = `${agent}.db`, journal = 'WAL', connect = connectHere } = {},
) {
  const path = join(dataFolder(box, agent), name);
  fs.mkdirSync(dirname(path), { recursive: true });
  const connection = connect(path);
  connection.exec(`PRAGMA journal_mode = ${journal}; PRAGMA synchronous = OFF; ${SCHEMA}`);
  let clock = 0;
  const now = () => (clock = Math.max(clock + 1, Date.now()));

  function put(table, row) {
    const values = Object.values(row).map((value) => (value?.constructor === Object ? JSON.stringify(value) : value));
    const sql = `INSERT OR REPLACE INTO ${table} (${Object.keys(row).join()}) VALUES (${values.map(() => '?').join()})`;
    connection.prepare(sql).run(...values);
  }

  /** Adds a row, and gives its id with a way to change its data in place. */
  function record(table, links, dataAt) {
    const created = now();
    const id = `${table}_${created}`;
    let data = dataAt(created);
    const update = (change) => {
      data = { ...data, ...change };
      put(table, { id, ...links, time_created: created, time_updated: now(), data });
    };
    update({});
    return { id, created, update };
  }

  function session(id, fields = {}) {
    put('session', { id, directory: box.root, title: 'New session - 2026-01-01', time_created: now(), ...fields });
    function message(role, more) {
      const made = record('message', { session_id: id }, (created) => ({ role, time: { created }, ...more }));
      const part = (data) => record('part', { message_id: made.id, session_id: id }, () => data);
      return {
        id: made.id,
        part,
        say: (text) => part({ type: 'text', text, time: { end: now() } }),
        call(tool, input) {
          const { update } = part({ type: 'tool', tool, state: { status: 'running', input } });
          return (result) => update({ state: { status: 'completed', input, ...result, time: { end: now() } } });
        },
        end: (result = { finish: 'stop' }) =>
          made.update({ ...result, time: { created: made.created, completed: now() } }),
      };
    }
    const answer = (more = {}) => message('assistant', more);
    function ask(text) {
      const asked = message('user', {});
      asked.part(typeof text === 'string' ? { type: 'text', text } : text);
      return asked.id;
    }
    function turn(prompt, reply) {
      const asked = ask(prompt);
      const answered = answer();
      answered.say(reply);
      answered.end();
      return asked;
    }
    return { ask, answer, turn };
  }

  /** Adds the recorded sessions, as if they had run in the sandbox. */
  function addSamples() {
    const text = fs.readFileSync(join(FIXTURES, 'opencode', 'rows.jsonl'), 'utf8');
    for (const line of text.replaceAll('/home/dev/shop', JSON.stringify(box.root).slice(1, -1)).trim().split('\n')) {
      const { table, ...row } = JSON.parse(line);
      put(table, row);
    }
  }

  return { path, connection, put, session, addSamples };
}
