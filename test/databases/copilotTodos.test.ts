import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { copilotCli } from '../../src/sources/tools/copilot-cli';
import { liveCopilotSession } from '../support/copilotSessions';
import { sandbox } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

async function planning() {
  const box = sandbox();
  const session = liveCopilotSession(box, 'one', 'Add discounts.');
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
  const path = join(session.folder, 'session.db');
  const database = new DatabaseSync(path);
  database.exec("CREATE TABLE todos (id TEXT, title TEXT, status TEXT DEFAULT 'pending')");
  const sql = (query) => (database.exec(query), session.call('sql', { query }, {}));
  sql("INSERT INTO todos (id, title) VALUES ('a', 'Write it'), ('b', 'Test it')");
  const finder = catalogOf(copilotCli, scopeOf(box));
  const [head] = (await finder.scan()).sessions;
  const reader = finder.reader(head);
  const sink = collector();
  async function statuses() {
    await finder.scan([session.file]);
    await reader.read(sink);
    return sink.state().todos.map(({ text, status }) => `${text}: ${status}`);
  }
  return { session, path, database, sql, statuses, sink, anew: () => readAll(finder, head) };
}

describe('Copilot CLI’s todos', () => {
  it('follows the database, and gives the entries that a new reader gives', async () => {
    const { session, sql, statuses, sink, anew } = await planning();
    assert.deepEqual(await statuses(), ['Write it: pending', 'Test it: pending']);
    sql("UPDATE todos SET status = CASE id WHEN 'a' THEN 'done' ELSE 'blocked' END");
    session.reply('Done.');
    assert.deepEqual(await statuses(), ['Write it: completed', 'Test it: pending']);
    assert.deepEqual((await anew()).entries, sink.entries);
  });

  it('keeps the list while the database is busy, and catches up afterwards', async () => {
    const { database, sql, statuses } = await planning();
    await statuses();
    sql("DELETE FROM todos WHERE id = 'a'");
    database.exec("BEGIN EXCLUSIVE; UPDATE todos SET id = 'c'");
    assert.equal((await statuses()).length, 2);
    database.exec('COMMIT');
    assert.deepEqual(await statuses(), ['Test it: pending']);
  });

  it('loses only the todos to a damaged database, and names it', async () => {
    const { path, database, statuses, sink } = await planning();
    database.close();
    fs.writeFileSync(path, 'not a database, though long enough to have a header '.repeat(9));
    assert.deepEqual(await statuses(), []);
    assert.deepEqual([sink.problems.map(({ file }) => file), sink.state().turns.length], [[path], 1]);
  });
});
