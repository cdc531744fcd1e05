import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { CachedFiles } from '../../src/catalog/cachedFiles';
import { SavedIndex } from '../../src/catalog/savedIndex';
import { withDatabase } from '../../src/disk/database';
import { sandbox, until } from '../support/sandbox';

function databaseBox(mode) {
  const box = sandbox('a #1 100% odd name');
  const path = join(box.root, 'state.db');
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
  const writer = new DatabaseSync(path);
  writer.exec(`PRAGMA journal_mode = ${mode}; CREATE TABLE chat (title TEXT); INSERT INTO chat VALUES ('one')`);
  const files = new CachedFiles(new SavedIndex(join(box.home, 'index'), () => undefined));
  let asked = 0;
  const titles = (database) => (asked++, database.rows('SELECT title FROM chat').map(({ title }) => title));
  function look() {
    const report = { problems: [], skipped: [] };
    files.noteChanges();
    return { titles: files.query(titles, path, report), asked, causes: report.problems.map(({ cause }) => cause) };
  }
  return { box, path, writer, look };
}

describe('another program’s database', () => {
  it('shows a commit that is only in the write-ahead log, and is not asked while nothing changes', () => {
    const { path, writer, look } = databaseBox('WAL');
    for (const file of [path, `${path}-wal`]) fs.utimesSync(file, 1, 1);
    look();
    assert.deepEqual(look(), { titles: ['one'], asked: 1, causes: [] });
    writer.exec(`INSERT INTO chat VALUES ('two')`);
    assert.deepEqual(look(), { titles: ['one', 'two'], asked: 2, causes: [] });
    writer.close();
  });

  it('is asked once more after a fresh commit, which its first answer may have missed', async () => {
    const { writer, look } = databaseBox('WAL');
    writer.exec(`INSERT INTO chat VALUES ('two')`);
    look();
    await until(() => look().asked === 2, 'a second question');
    writer.close();
  });

  it('gets no file beside it, and cannot be written to', () => {
    const { box, path, writer, look } = databaseBox('WAL');
    writer.close();
    assert.deepEqual(look().titles, ['one']);
    assert.throws(() => withDatabase(path, (database) => database.rows('DELETE FROM chat')), /state\.db: .*readonly/);
    assert.deepEqual(fs.readdirSync(box.root), ['state.db']);
  });

  it('keeps its last answer while it is busy, and is asked again afterwards', () => {
    const { writer, look } = databaseBox('DELETE');
    look();
    writer.exec(`INSERT INTO chat VALUES ('two'); BEGIN EXCLUSIVE; INSERT INTO chat VALUES ('three')`);
    const busy = look();
    assert.deepEqual([busy.titles, busy.causes], [['one'], ['database is locked']]);
    writer.exec('ROLLBACK');
    assert.deepEqual(look().titles, ['one', 'two']);
    writer.close();
  });
});
