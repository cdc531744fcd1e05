import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { findSqliteNode } from '../../scripts/lib/codeServer.mjs';
import { batonJson } from '../support/cli';
import { openDatabase } from '../support/opencodeSessions';
import { useEditor } from './support/editor';

const WRITER = `
  const database = new (require('node:sqlite').DatabaseSync)(process.argv[1]);
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    const [sql, ...values] = JSON.parse(line);
    values.length > 0 ? database.prepare(sql).run(...values) : database.exec(sql);
  });`;

describe('a session in OpenCode’s database, in the editor @long', () => {
  const editor = useEditor();
  let writer;
  after(() => writer?.stdin.end());

  /** The writer keeps the database open in a process of its own, so every change stays in the write-ahead log. */
  function connect(path) {
    writer = spawn(findSqliteNode(), ['--no-warnings', '-e', WRITER, path], { env: {}, stdio: ['pipe', 1, 2] });
    const send = (...words) => writer.stdin.write(`${JSON.stringify(words)}\n`);
    return { exec: send, prepare: (sql) => ({ run: (...values) => send(sql, ...values) }) };
  }

  it('appears with the database, is followed as it runs, and gets a turn checkpoint', async () => {
    const box = editor.sandbox();
    batonJson(box, 'init');
    const window = await editor.open(box.root);
    await window.tree.show();
    const session = openDatabase(box, { connect }).session('ses_live');
    session.ask('Add gift cards');
    const answer = session.answer({ tokens: { input: 9000, output: 40 } });
    const endTests = answer.call('bash', { command: 'npm test' });
    await window.statusBar.getByText('opencode working').waitFor();
    await window.tree.click('Add gift cards');
    const feed = window.timeline.getByRole('feed');
    await feed.getByText('Add gift cards').waitFor();

    endTests({ output: '# pass 3\n# fail 0', metadata: { exit: 0 } });
    await feed.getByText('npm test').first().waitFor();
    const filePath = box.write('cards.js', 'export const cards = [];\n');
    answer.call('write', { filePath, content: box.read('cards.js') })({ metadata: { exists: false } });
    answer.end({ finish: 'tool-calls' });
    const last = session.answer();
    last.say('Gift cards work.');
    last.end();
    await feed.getByText('Gift cards work.').waitFor();
    await feed
      .getByText(/checkpoint/i)
      .first()
      .waitFor();
    assert.equal(await feed.getByText('npm test').count(), 1);
    await window.screenshot('opencode-live');
  });
});
