import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { withDatabase } from '../../src/disk/database';
import { upkeep } from '../../src/engine/checkpoints/upkeep';
import { engineOf } from '../../src/engine/engine';
import { cursor } from '../../src/sources/tools/cursor';
import { CHAT_LIST } from '../../src/sources/tools/cursor/chatList';
import { selectChat, selectOutline } from '../../src/sources/tools/cursor/chatRows';
import { baton } from '../support/cli';
import { filesIn } from '../support/connections';
import {
  bubbles,
  CHAT,
  cursorDatabase,
  keyValueTable,
  linesOf,
  openDatabase,
  readCursor,
  records,
  terminalFolder,
  writeTranscript,
} from '../support/cursorChats';
import { assertWellFormed, WRONG_VALUES } from '../support/readerProperties';
import { repositoryBox } from '../support/repositories';
import { sandbox, until, writeFile } from '../support/sandbox';
import { catalogOf, collector, scopeOf } from '../support/sources';
import { openWorkspace } from '../support/turns';
import { watchEach } from '../support/watched';

const { prompt, reply, call } = bubbles;
const run = (command, result?, more?) => call('run_terminal_command_v2', { command }, result, more);
const edit = (path) =>
  call('edit_file_v2', { relativeWorkspacePath: path }, { beforeContentId: 'a', afterContentId: 'b' });
const now = (bubble) => ({ ...bubble, createdAt: new Date().toISOString() });

describe('Cursor’s database', () => {
  const opened = [];
  afterEach(() => opened.splice(0).forEach((writer) => writer.close()));
  function editor(box = sandbox(), mode = 'WAL') {
    const database = cursorDatabase(box, mode);
    opened.push(database.writer);
    return { box, ...database };
  }

  it('gives a chat that has no transcript, with its title, results, todos, context and answers', async () => {
    const { box, save } = editor();
    const questions = [{ id: 'q', prompt: 'Round?', options: [{ id: 'up', label: 'Round up' }] }];
    const conversation = [
      prompt('Fix it'),
      run('npm test', { output: '1 failing', exitCodeV2: 1 }),
      call('ask_question', { questions }, { answers: [{ questionId: 'q', selectedOptionIds: ['up'] }] }),
      edit('cart.js'),
      call('edit_file_v2', { relativeWorkspacePath: 'no.js' }, {}, { status: 'error' }),
      run('npm test', { output: '2 passing' }),
      run('npm test', { rejected: true }),
      { ...reply('Fixed'), tokenCount: { inputTokens: 7, outputTokens: 3 } },
    ];
    const todos = [{ id: '1', content: 'Ship', status: 'pending' }];
    save(CHAT, conversation, { name: 'Cart total', todos, contextTokensUsed: 50, contextTokenLimit: 200 });
    const { head, lines, state, problems } = await readCursor(box);
    assert.deepEqual(lines, [
      ...['prompt Fix it', 'command npm test 1 failed', 'tool ask_question', 'prompt Round up', 'modify cart.js'],
      ...[
        'tool edit_file_v2 failed',
        'command npm test',
        'tool run_terminal_command_v2 failed',
        'spend',
        'reply Fixed',
      ],
      ...['plan', 'context', 'turn_end completed'],
    ]);
    assert.deepEqual(
      [head.title, head.stop, head.files, problems],
      ['Cart total', { reason: 'completed' }, undefined, []],
    );
    assert.deepEqual([state().lastTest.result, state().context.percent, state().todos.length], ['pass', 25, 1]);
  });

  it('is joined with a transcript that is ahead of it or behind it, under the same keys for turns', async () => {
    const { box, save } = editor();
    const first = [records.prompt('One'), records.call('Shell', { command: 'npm test' })];
    const write = records.call('Write', { path: 'a.js', contents: 'needle' });
    writeTranscript(box, CHAT, [...first, write, records.reply('Done'), records.prompt('Two')]);
    const keysOf = ({ entries }) => entries.filter(({ kind }) => kind === 'prompt').map(({ key }) => key);
    const alone = await readCursor(box);
    const stored = [prompt('One'), run('npm test', { output: 'ok', exitCode: 0 })];
    save(CHAT, stored);
    const turn = ['prompt One', 'command npm test 0', 'create a.js', 'reply Done', 'turn_end completed', 'prompt Two'];
    const ahead = await readCursor(box);
    assert.deepEqual([ahead.lines, ahead.head.stop], [turn, null]);

    const created = call('edit_file_v2', { relativeWorkspacePath: 'a.js' }, { afterContentId: 'b' });
    writeTranscript(box, CHAT, [...first, write, records.reply('Done'), records.end()]);
    const later = { ...prompt('Two'), createdAt: new Date(Date.now() + 1000).toISOString() };
    save(CHAT, [...stored, created, reply('Done'), later]);
    const behind = await readCursor(box);
    assert.deepEqual([behind.lines, behind.head.stop, behind.entries[2].written], [turn, null, 'needle']);
    assert.deepEqual([keysOf(ahead), keysOf(behind)], [keysOf(alone), keysOf(alone)]);
  });

  it('does not end a turn at a remark, while the transcript shows a call after it', async () => {
    const { box, save } = editor();
    save(CHAT, [prompt('Go'), reply('Looking')]);
    writeTranscript(box, CHAT, [records.prompt('Go'), records.reply('Looking'), records.call('Grep', {})]);
    const { head, state } = await readCursor(box);
    assert.deepEqual([head.liveness.turn, head.stop, state().stop], ['open', null, null]);
  });

  it('marks the turns that were taken back, and finds the error that is in no list', async () => {
    const { box, save, putBubble } = editor();
    const kept = [prompt('One'), reply('Done')];
    save(CHAT, [...kept, prompt('Wrong'), edit('a.js')]);
    save(CHAT, [...kept, prompt('Right')]);
    putBubble(CHAT, { type: 2, errorDetails: { message: "You've hit your usage limit" } });
    const { head, lines, state } = await readCursor(box);
    assert.deepEqual(lines.slice(3), ['prompt Wrong', 'modify a.js', 'rewind', 'prompt Right', 'turn_end rate_limit']);
    assert.deepEqual([head.stop.reason, state().turns.length], ['rate_limit', 2]);
  });

  it('lists no sub-agent, draft, archived or empty chat, and none of another project', async () => {
    const { box, save, put } = editor();
    save(CHAT, [prompt('Go'), call('task_v2', {})]);
    const child = { subagentInfo: { parentComposerId: CHAT }, hasBlockingPendingActions: true };
    save('child', [prompt('Look'), edit('a.js'), run('rm a.js')], { header: child });
    save('draft', [prompt('Hm')], { header: { isDraft: true } });
    save('archived', [prompt('Old')], { header: { isArchived: true } });
    save('foreign', [prompt('Theirs')], { cwd: join(box.base, 'other') });
    save('empty', []);
    put('composerData:null', null);
    const { found, head, lines } = await readCursor(box);
    assert.deepEqual([found.sessions.length, found.problems, head.liveness.turn], [1, [], 'waiting']);
    assert.deepEqual(lines, ['prompt Go', 'child> prompt Look', 'child> modify a.js']);
    assert.equal(found.skipped.length, 3);
  });

  it('finds the chats of earlier versions, of a multi-root window, and one that no list has yet', async () => {
    const { box, user, save, put, writer } = editor();
    writer.exec('DROP TABLE composerHeaders');
    const roots = writeFile(
      join(box.base, 'all.code-workspace'),
      '// Mine\n{"folders":[{"path":"x"},{"path":"shop"}]}',
    );
    const windowWith = (name, record) =>
      writeFile(join(user, 'workspaceStorage', name, 'workspace.json'), JSON.stringify(record));
    windowWith('several', { workspace: pathToFileURL(roots).href });
    windowWith('old', { folder: pathToFileURL(box.root).href });
    const old = openDatabase(join(user, 'workspaceStorage', 'old', 'state.vscdb'), keyValueTable('ItemTable'));
    old.exec(`INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers":[{"composerId":"inline"}]}')`);
    old.close();
    put('composerData:inline', Buffer.from(JSON.stringify({ conversation: [prompt('Inline'), reply('Yes')] })));
    save('listed', [prompt('Listed')], { header: null, cwd: null });
    const allComposers = [{ composerId: 'listed', workspaceIdentifier: { id: 'several' } }];
    put('composer.composerHeaders', { allComposers }, 'ItemTable');
    save('new', [prompt('New')], { header: null });
    const { found, lines } = await readCursor(box, 'inline');
    assert.deepEqual(found.sessions.map(({ firstPrompt }) => firstPrompt).sort(), ['Inline', 'Listed', 'New']);
    assert.deepEqual(lines, ['prompt Inline', 'reply Yes', 'turn_end completed']);
  });

  it('loses only a damaged row, and survives any value in any field', async () => {
    const { box, save, put } = editor();
    const conversation = [prompt('Go'), edit('a.js'), { type: 9, capabilityType: 99 }, reply('Done')];
    save(CHAT, conversation);
    save('broken', [prompt('Lost')]);
    put('composerData:broken', '{"half":');
    put(`bubbleId:${CHAT}:${conversation[1].bubbleId}`, '{"half":');
    const { found, lines, problems } = await readCursor(box);
    assert.deepEqual(lines, ['prompt Go', 'reply Done', 'turn_end completed']);
    assert.deepEqual(
      [...found.problems, ...problems].map(({ cause }) => cause),
      ['its row composerData:broken is not valid JSON', `its row bubbleId:${CHAT}:bubble-2 is not valid JSON`],
    );
    for (const value of WRONG_VALUES) {
      const all = (...names) => Object.fromEntries(names.map((name) => [name, value]));
      const odd = ['edit_file_v2', 'todo_write', 'ask_question', 'run_terminal_cmd'].flatMap((name) => [
        call(name, all('path', 'todos', 'questions', 'command'), all('diff', 'finalTodos', 'answers', 'exitCode')),
        { type: 2, ...all('text', 'tokenCount', 'createdAt'), toolFormerData: { name, ...all('params', 'error') } },
      ]);
      const header = all('name', 'lastUpdatedAt', 'subagentInfo');
      save(CHAT, [prompt('Go'), ...odd], { header, ...all('name', 'todos', 'createdAt', 'contextTokensUsed') });
      const read = await readCursor(box);
      assertWellFormed(read.entries);
      assert.deepEqual([read.lines[0], read.problems, read.state().turns.length], ['prompt Go', [], 1]);
    }
  });

  it('keeps its rows while it is busy, and the transcript goes on', async () => {
    const { box, save, writer } = editor(sandbox(), 'DELETE');
    const stored = [prompt('One'), run('ls', { output: 'a', exitCode: 0 }), reply('Done')];
    save(CHAT, stored, { name: 'Named' });
    writeTranscript(box, CHAT, [records.prompt('One')]);
    const finder = catalogOf(cursor, scopeOf(box));
    const reader = finder.reader((await finder.scan()).sessions[0]);
    const sink = collector();
    await reader.read(sink);
    save(CHAT, stored, { name: 'Renamed' });
    writer.exec('BEGIN EXCLUSIVE; DELETE FROM composerHeaders');
    writeTranscript(box, CHAT, [records.prompt('One'), records.reply('Done'), records.prompt('Two')]);
    const busy = await finder.scan();
    await reader.read(sink);
    assert.deepEqual([busy.sessions[0].title, busy.problems[0].cause], ['Named', 'database is locked']);
    const lines = ['prompt One', 'command ls 0', 'reply Done', 'turn_end completed', 'prompt Two'];
    assert.deepEqual(linesOf(sink.entries), lines);
    writer.exec('ROLLBACK');
    const free = await finder.scan();
    assert.deepEqual([free.sessions[0].title, free.problems], ['Renamed', []]);
  });

  it('never hands over a login or a key, so that none is in any output, cache or store', async () => {
    const { box, path, save, put } = editor(repositoryBox());
    // Masking would not hide this word.
    const planted = 'plantedword';
    put('cursorAuth/accessToken', planted, 'ItemTable');
    put('agentKv:blob:1', { text: planted });
    const keys = { blobEncryptionKey: planted, speculativeSummarizationEncryptionKey: planted };
    save(CHAT, [{ ...prompt('Fix the cart'), ...keys }, edit('cart.ts'), reply('Done')], { ...keys, header: keys });
    const selected = [];
    withDatabase(path, (database) => {
      const spy = { ...database, rows: (...query) => selected[selected.push(database.rows(...query)) - 1] };
      for (const select of [CHAT_LIST, selectOutline, selectChat]) select(spy, CHAT);
    });
    const commands = [
      ['checkpoint', CHAT],
      ['show', CHAT],
      ['resume', CHAT, '--print'],
      ['doctor'],
      ['search', 'cart'],
    ];
    const outputs = commands.map((args) => baton(box, ...args));
    assert.deepEqual(
      outputs.filter(({ status }) => status !== 0),
      [],
    );
    const written = Object.entries(filesIn(box.base)).filter(([name]) => !name.includes('state.vscdb'));
    for (const text of [selected, outputs, written].map((each) => JSON.stringify(each))) {
      assert.ok(text.includes('Fix the cart'));
      assert.ok(!text.includes(planted));
    }
  });

  it('gives a turn its checkpoint, and says when the end was saved late', async () => {
    const { box, save } = editor(repositoryBox());
    const engine = async () => engineOf(await openWorkspace(box, assert.fail));
    await (await engine()).enable();
    async function look() {
      const workspace = await openWorkspace(box, assert.fail);
      await upkeep(workspace, workspace.session(`cursor:${CHAT}`));
      return (await engine()).checkpoints(`cursor:${CHAT}`);
    }
    const first = [prompt('One'), edit('cart.ts'), reply('Done')];
    box.write('cart.ts', 'two\n');
    save(CHAT, first);
    assert.match((await look())[0].filesNote, /saved the end of this turn late/);
    save(CHAT, [...first, ...[prompt('Two'), edit('cart.ts'), reply('Done')].map(now)]);
    await look();
    assert.deepEqual(
      (await look()).map(({ reason }) => reason),
      ['turn', 'turn'],
    );
  });

  it('of the terminal agent gives the results of its commands', async () => {
    const box = sandbox();
    const shell = records.call('Shell', { command: 'npm test' });
    writeTranscript(box, CHAT, [records.prompt('Go'), shell, shell, shell]);
    const store = openDatabase(
      join(terminalFolder(box, CHAT), 'store.db'),
      'CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB)',
    );
    opened.push(store);
    const add = (data) => store.prepare('INSERT INTO blobs VALUES (NULL, ?)').run(Buffer.from(data));
    const block = (type, toolCallId, more) =>
      add(JSON.stringify({ content: [{ type, toolCallId, toolName: 'Shell', ...more }] }));
    add([10, 32, 255, 0]);
    add('{"role":"user","content":"Go"}');
    for (const [id, code] of Object.entries({ a: 0, b: 1, c: undefined })) {
      block('tool-call', id, { args: { command: 'npm test' } });
      const result = `Exit code: ${code}\n\nCommand output:\n\n\`\`\`\nrun ${id}\n\`\`\`\n\nCommand completed in 9 ms.`;
      if (code !== undefined) block('tool-result', id, { result });
    }
    const { lines, entries, problems } = await readCursor(box);
    assert.deepEqual(lines, ['prompt Go', 'command npm test 0', 'command npm test 1 failed', 'tool Shell']);
    assert.deepEqual([entries[2].output, problems], ['run b\n', []]);
  });

  describe('in an open window', () => {
    let box, workspace;
    watchEach((made) => ({ box, workspace } = made));

    it('shows a wait, and a result that changes only its own bubble', async () => {
      const { save, putBubble } = editor(box);
      await workspace.refresh();
      const session = () => workspace.session(`cursor:${CHAT}`);
      const conversation = [prompt('Go'), run('npm test')];
      save(CHAT, conversation, { header: { hasBlockingPendingActions: true } });
      await until(() => session().status === 'waiting' && session().activity === 'npm test', 'the wait');
      putBubble(CHAT, { ...conversation[1], ...run('npm test', { output: '', exitCode: 1 }) });
      await until(async () => (await workspace.log(session())).state().lastTest.result === 'fail', 'the result');
    });
  });
});
