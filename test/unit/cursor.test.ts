import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Scope } from '../../src/sources/scope';
import { cursor } from '../../src/sources/tools/cursor';
import {
  CHAT,
  installTranscripts,
  linesOf,
  readCursor,
  records,
  transcriptsOf,
  writeTranscript,
} from '../support/cursorChats';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';
import { catalogOf, collector, scopeOf } from '../support/sources';
import { watchEach } from '../support/watched';

const { prompt, reply, call, end } = records;

function chatOf(...rows) {
  const box = sandbox();
  writeTranscript(box, CHAT, rows);
  return readCursor(box);
}

describeReaderProperties('Cursor', cursor, installTranscripts);

describe('Cursor’s transcripts', () => {
  it('give the conversation, files and todos, and no test result', async () => {
    const box = sandbox();
    installTranscripts(box);
    const { head, lines, state } = await readCursor(box);
    assert.deepEqual(lines, [
      'prompt Fix the cart total and run the tests.',
      'reply I will read the code and run the test.',
      ...['plan', 'read cart.js', 'tool Shell', 'modify cart.js', 'create NOTES.md', 'tool Shell', 'plan'],
      'reply The total now includes quantity and the test passes.',
      'turn_end completed',
      ...['prompt Remove the notes file.', 'reply Removing the file.', 'tool Shell'],
    ]);
    assert.deepEqual(
      [head.startedAt, head.liveness.turn, head.liveness.detail, head.stop, head.cwd],
      ['2026-12-25T10:00:00.000Z', 'open', 'rm NOTES.md', null, box.root],
    );
    assert.deepEqual(
      state().todos.map(({ text, status }) => `${text}: ${status}`),
      ['Fix the total: completed', 'Run the tests: completed'],
    );
    assert.ok(!state().lastTest);
  });

  it('give a patch, an interrupt and the older text form', async () => {
    const box = sandbox();
    installTranscripts(box);
    const patched = await readCursor(box, 'c4d8e6f0-1b2a-4c3d-9e8f-7a6b5c4d3e2f');
    assert.deepEqual(patched.lines, ['prompt Add discounts.', 'create discount.js', 'turn_end interrupted']);
    const old = await readCursor(box, '0a9b8c7d-6e5f-4a3b-8c2d-1e0f9a8b7c6d');
    const lines = [
      'prompt What does cart.js do?',
      'read cart.js',
      'reply It adds up the prices.',
      'turn_end completed',
    ];
    assert.deepEqual(old.lines, lines);
    writeFile(old.head.file, `\ufeff${fs.readFileSync(old.head.file, 'utf8').replaceAll('\n', '\r\n')}`);
    assert.deepEqual((await readCursor(box, old.head.id)).lines, lines);
  });

  it('are followed when the next prompt takes the place of the end mark', async () => {
    const box = sandbox();
    const first = [prompt('One'), reply('Done')];
    const path = writeTranscript(box, CHAT, [...first, end()]);
    const finder = catalogOf(cursor, scopeOf(box));
    const reader = finder.reader((await finder.scan()).sessions[0]);
    const sink = collector();
    await reader.read(sink);
    const before = [...sink.entries];
    writeTranscript(box, CHAT, [...first, prompt('Two, which is longer than the mark')]);
    await finder.scan([path]);
    await reader.read(sink);
    assert.deepEqual(sink.entries.slice(0, 3), before);
    assert.deepEqual(
      [linesOf(sink.entries).slice(3), sink.problems],
      [['prompt Two, which is longer than the mark'], []],
    );
  });

  it('tell the user’s words from Cursor’s', async () => {
    const injected = (content) => ({ role: 'user', message: { content } });
    const { lines, head } = await chatOf(
      injected('<user_info>linux</user_info>'),
      prompt('Strip </user_query> tags', '<timestamp>Friday, Dec 25, 2026, 12:05 AM (UTC-3:30)</timestamp>'),
      { type: 'something_new' },
      injected('[Previous conversation summary]: <user_query>Earlier</user_query>'),
      prompt('Briefly inform the user about the task result.'),
    );
    assert.deepEqual(lines, [
      'system <user_info>linux</user_info>',
      'prompt Strip </user_query> tags',
      'compaction',
      'system Briefly inform the user about the task result.',
    ]);
    assert.deepEqual([head.firstPrompt, head.startedAt], ['Strip </user_query> tags', '2026-12-25T03:35:00.000Z']);
  });

  it('say why a turn stopped, and that a question waits', async () => {
    const reasonOf = async (error) => (await chatOf(prompt('Go'), end(error))).head.stop.reason;
    assert.equal(await reasonOf("You've hit your usage limit"), 'rate_limit');
    assert.equal(await reasonOf('Your conversation is too long'), 'context_full');
    assert.equal(await reasonOf('Connection failed'), 'error');
    assert.equal((await chatOf(prompt('Go'), call('AskQuestion', {}))).head.liveness.turn, 'waiting');
  });

  it('put a sub-agent’s work into the turn that started it', async () => {
    const box = sandbox();
    const task = call('Task', { prompt: 'Look at "vat"' });
    writeTranscript(box, CHAT, [prompt('One'), task, reply('Done'), prompt('Two')]);
    const child = [prompt('Look at "vat"'), call('Delete', { path: 'vat.js' }), end()];
    writeFile(join(transcriptsOf(box), CHAT, 'subagents', 'child.jsonl'), jsonLines(child));
    const { found, lines } = await readCursor(box);
    assert.equal(found.sessions.length, 1);
    assert.deepEqual(lines.slice(3), [
      ...['child> prompt Look at "vat"', 'child> delete vat.js', 'child> turn_end completed'],
      ...['turn_end completed', 'prompt Two'],
    ]);
  });

  it('belong to the folder that their slug names, and not to a neighbour with a longer name', async () => {
    const box = sandbox('My Shop');
    const folders = { inner: join(box.root, 'web_app', 'ui'), neighbour: `${box.root}-api` };
    for (const [id, folder] of Object.entries(folders)) {
      fs.mkdirSync(folder, { recursive: true });
      writeTranscript(box, id, [prompt('Go')], folder);
    }
    const placed = async (scope) =>
      Object.fromEntries((await catalogOf(cursor, scope).scan()).sessions.map(({ id, cwd }) => [id, cwd]));
    assert.deepEqual(await placed(scopeOf(box)), { inner: folders.inner });
    assert.deepEqual(await placed(new Scope({ ...box, allProjects: true })), folders);
  });

  describe('in an open window', () => {
    let box, workspace;
    watchEach((made) => ({ box, workspace } = made));

    it('show a first chat as it runs', async () => {
      writeTranscript(box, CHAT, [prompt('Go')]);
      await until(() => workspace.session(`cursor:${CHAT}`).status === 'working', 'the chat');
      writeTranscript(box, CHAT, [prompt('Go'), reply('Done'), end()]);
      await until(() => workspace.session(`cursor:${CHAT}`).status === 'idle', 'its end');
    });
  });
});
