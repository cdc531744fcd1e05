import assert from 'node:assert/strict';
import { join } from 'node:path';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { jsonLines, sandbox, writeFile } from './sandbox';
import { catalogOf, readAll, scopeOf } from './sources';

/** Reads a whole session, which must have no problems and the same stop in its head and its entries. */
export async function readSession(box, id) {
  const finder = catalogOf(claudeCode, scopeOf(box));
  const head = (await finder.scan()).sessions.find((session) => session.id === id);
  const sink = await readAll(finder, head);
  assert.deepEqual(sink.problems, []);
  const state = sink.state();
  assert.deepEqual(JSON.stringify(head.stop), JSON.stringify(state.stop));
  const of = (kind) => sink.entries.filter((entry) => entry.kind === kind);
  return { box, head, state, of, entries: sink.entries };
}

/** Writes the session `one` from the rows that `write` returns, and gives its path. */
export function writeSession(box, write, options = {}) {
  const rows = write(claudeRows({ id: 'one', cwd: box.root, ...options }), box);
  return writeFile(join(claudeProjectFolder(box.home, box.root), 'one.jsonl'), jsonLines(rows.flat()));
}

/** Reads a session made of the rows that `write` returns. */
export function written(write) {
  const box = sandbox();
  writeSession(box, write);
  return readSession(box, 'one');
}
