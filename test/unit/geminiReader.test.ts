import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { geminiCli } from '../../src/sources/tools/gemini-cli';
import {
  called,
  chatName,
  chatsFolder,
  exchange,
  message,
  model,
  timeAt,
  user,
  writeChat,
} from '../support/geminiChats';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

async function open(box, idStart = '') {
  const finder = catalogOf(geminiCli, scopeOf(box));
  const head = (await finder.scan()).sessions.find(({ id }) => id.startsWith(idStart));
  const { entries, problems, state } = await readAll(finder, head);
  assert.deepEqual(problems, []);
  assert.equal(JSON.stringify(head.stop), JSON.stringify(state().stop));
  const of = (kind) => entries.filter((entry) => entry.kind === kind && !entry.subagent);
  return { box, finder, head, entries, of, state: state(), prompts: of('prompt').map(({ text }) => text) };
}

function recorded(generation, idStart) {
  const box = sandbox();
  box.install(`gemini-cli/${generation}`, box.home);
  return open(box, idStart);
}

function written(...records) {
  const box = sandbox();
  writeChat(box, 1, records.flat());
  return open(box);
}

const kinds = (entries) => entries.map(({ kind }) => kind);
const GOAL = 'Add percentage discount codes to the cart and cover them with tests.';
const QUOTA = '[API Error: You have exhausted your daily quota on this model.]\nPlease retry in 90s.';

describe('Gemini CLI: recorded sessions', () => {
  it('keeps what compression, resumes and an error removed, and counts each message once', async () => {
    const { head, of, prompts, state } = await recorded('current', 'eead10d5');
    assert.deepEqual(prompts, [
      GOAL,
      'Look at logo.png, then have a sub-agent review the cart.',
      'Now write the README section.',
    ]);
    assert.deepEqual([head.firstPrompt, head.title], [GOAL, null]);
    assert.deepEqual(
      of('file').map(({ action }) => action),
      ['read', 'modify', 'create', 'modify', 'read'],
    );
    assert.deepEqual(
      of('command').map(({ exitCode }) => exitCode),
      [1, 0],
    );
    assert.match(of('command')[0].output, /^> test\n[^]*duration_ms [\d.]+$/);
    assert.deepEqual(
      state.todos.map(({ status }) => status),
      ['completed', 'completed', 'pending'],
    );
    assert.equal(state.compactionSummary, 'The work so far is done and tested; see the plan for what is open.');
    assert.ok(!of('reply').some(({ text }) => text.startsWith('Got it')));
    assert.deepEqual([of('context').length, of('spend').length], [13, 13]);
    assert.deepEqual(of('rewind'), []);
    assert.deepEqual(state.context, { used: 13_843, total: 1_048_576, percent: 1.3 });
    assert.deepEqual(
      of('turn_end').map(({ reason }) => reason),
      ['completed', 'completed', 'error'],
    );
    assert.deepEqual(
      state.subagents.map(({ title }) => title),
      ['Review src/cart.js for edge cases.'],
    );
  });

  it('reads a declined command and an Esc as interruptions', async () => {
    const { of } = await recorded('current', '0b9e85f6');
    assert.deepEqual(of('rewind'), []);
    assert.deepEqual(
      of('command').map(({ command, output }) => [command, output]),
      [['mkdir build && git tag build-1', '']],
    );
    assert.deepEqual(
      of('tool').map(({ input, failed }) => [input, failed]),
      [['rm src/legacy.js', true]],
    );
    assert.deepEqual(
      of('turn_end').map(({ reason }) => reason),
      ['completed', 'interrupted', 'interrupted'],
    );
  });

  it('names the call that an open turn is on, and gives no entry for it yet', async () => {
    const { head, entries } = await recorded('waiting');
    assert.deepEqual([head.liveness.turn, head.liveness.detail], ['open', 'mkdir build && git tag build-1']);
    assert.deepEqual(kinds(entries), ['prompt', 'reply', 'spend', 'context']);
  });

  it('joins a stub to its session', async () => {
    const { head, prompts } = await recorded('resume-stub');
    assert.deepEqual([head.id, prompts], ['4f31ed1f-030f-43b5-a1b3-de9f55afa01d', ['third', 'fourth']]);
  });

  it('reads the single document of 0.28.2', async () => {
    const box = sandbox();
    box.install('gemini-cli/v0.28.2', box.home);
    const tmp = join(box.home, '.gemini', 'tmp');
    writeFile(join(tmp, fs.readdirSync(tmp)[0], '.project_root'), box.root);
    const { head, of, state } = await open(box);
    assert.deepEqual(
      [head.firstPrompt, head.updatedAt, head.stop.reason],
      [GOAL, '2026-12-25T09:11:27.645Z', 'completed'],
    );
    assert.deepEqual([state.eventCount, state.todos.length], [3, 3]);
    assert.deepEqual(
      of('command').map(({ failed }) => failed),
      [true, false],
    );
  });
});

describe('Gemini CLI: messages', () => {
  it('tells what the user typed from what was injected', async () => {
    const { prompts } = await written(
      user(1, '<session_context>\nThis is the Gemini CLI.</session_context>'),
      user(2, '<hook_context>alone</hook_context>'),
      message(3, 'user', 'A plain string'),
      user(4, '<hook_context>a</hook_context>\n\nBetween hooks<hook_context>b</hook_context>'),
      user(5, 'See @a.js\n--- Content from referenced files ---\nconst a = 1;'),
      user(6, 'The whole text of a custom command', { displayContent: [{ text: '/review' }] }),
      user(7, 'System: Please continue.'),
      user(8, 'What is <state_snapshot>x</state_snapshot> for?'),
    );
    assert.deepEqual(prompts, [
      'A plain string',
      'Between hooks',
      'See @a.js',
      '/review',
      'What is <state_snapshot>x</state_snapshot> for?',
    ]);
  });

  it('does not repeat the messages that a compression keeps under new ids', async () => {
    const copy = (id, type, text) => ({ id, timestamp: timeAt(9), type, content: [{ text }] });
    const { entries, head } = await written(
      exchange(1),
      [
        copy('a', 'user', 'Here it is:\n```xml\n<state_snapshot>So far</state_snapshot>\n```'),
        copy('ack', 'gemini', 'Got it. Thanks for the additional context!'),
        copy('b', 'user', 'Hello'),
        copy('c', 'gemini', 'Done.'),
      ],
      [{ $patch: { removeIds: ['m1', 'm2'] } }, { $set: { lastUpdated: timeAt(9) } }],
    );
    assert.deepEqual(kinds(entries), ['prompt', 'reply', 'turn_end', 'compaction']);
    assert.equal(head.liveness.turn, 'finished');
  });

  it('takes only what is new from a replaced list of messages', async () => {
    const messages = [...exchange(1), ...user(3, 'More')].filter(({ id }) => id);
    assert.deepEqual((await written(exchange(1), { $set: { messages } })).prompts, ['Hello', 'More']);
  });

  it('puts a stub’s turn between the turns before and after it', async () => {
    const box = sandbox();
    writeChat(box, 1, [...exchange(1, 'first'), ...user(20, 'third')]);
    writeFile(join(chatsFolder(box), chatName(1, '01')), jsonLines(exchange(10, 'second')));
    assert.deepEqual((await open(box)).prompts, ['first', 'second', 'third']);
  });
});

describe('Gemini CLI: calls', () => {
  const workOf = async (...call) => (await written(user(1, 'Go'), model(2, ''), called(2, ...call))).entries[1];
  const shell = (output) => workOf('run_shell_command', { command: 'make' }, 'success', { output });

  it('changes nothing with an edit that failed', async () => {
    const { kind, failed, output } = await workOf('replace', { file_path: 'a.js' }, 'error', { error: 'No match' });
    assert.deepEqual([kind, failed, output], ['tool', true, 'No match']);
  });

  it('reads how a command ended only from the lines after its output', async () => {
    const ending = async (text) => {
      const { failed, output } = await shell(text);
      return [failed, output];
    };
    assert.deepEqual(await ending('Output: Exit Code: 3\nfine\nProcess Group PGID: 1'), [false, 'Exit Code: 3\nfine']);
    assert.deepEqual(await ending('Output: a\nError: boom\nExit Code: 2\nProcess Group PGID: 1'), [
      true,
      'a\nError: boom',
    ]);
    assert.deepEqual(await ending('Output: a\nSignal: 9\nProcess Group PGID: 1'), [true, 'a']);
    const oldest =
      'Command: make\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\nProcess Group PGID: 1';
    assert.deepEqual(await ending(oldest), [false, 'a']);
  });

  it('drops cancelled todos and keeps blocked ones open', async () => {
    const todos = ['cancelled', 'blocked'].map((status) => ({ description: status, status }));
    assert.deepEqual((await workOf('write_todos', { todos }, 'success', {})).todos, [
      { text: 'blocked', status: 'pending' },
    ]);
  });

  it('is waiting while a question is unanswered', async () => {
    const { head } = await written(user(1, 'Go'), model(2, ''), called(2, 'ask_user', {}, 'scheduled'));
    assert.equal(head.liveness.turn, 'waiting');
  });
});

describe('Gemini CLI: the end of a turn', () => {
  it('takes the reason and the reset time from the error that follows a rewind', async () => {
    const { head, entries } = await written(user(1, 'Go'), { $rewindTo: 'm1' }, message(2, 'error', QUOTA));
    assert.deepEqual(head.stop, { reason: 'rate_limit', message: QUOTA, resetsAt: timeAt(92) });
    assert.deepEqual(kinds(entries), ['prompt', 'error', 'turn_end']);
  });

  it('does not take the CLI’s placeholder after a failure for an answer', async () => {
    const placeholder = message(3, 'gemini', [
      { text: '[The previous response was interrupted before it completed.]' },
    ]);
    const { head, of } = await written(user(1, 'Go'), message(2, 'error', QUOTA), placeholder);
    assert.deepEqual([head.stop.reason, of('reply')], ['rate_limit', []]);
  });

  it('sees a failure in a removed prompt, but not in one that a resume or the user removed', async () => {
    const removal = { $patch: { removeIds: ['m1'] } };
    assert.equal((await written(user(1, 'Go'), removal)).head.stop.reason, 'error');
    assert.equal((await written(user(1, 'Go'), { $set: { sessionId: 'x' } }, removal)).head.stop, null);
    assert.equal((await written(exchange(1), { $rewindTo: 'm1' })).head.stop.reason, 'completed');
  });

  it('keeps a finished turn finished when a later slash command fails', async () => {
    assert.equal((await written(exchange(1), message(3, 'error', 'Unknown command'))).head.stop.reason, 'completed');
  });

  it('takes back an end that a reply only seemed to be', async () => {
    const { finder, head } = await written(user(1, 'Go'), model(2, 'Reading.'));
    const [reader, sink] = [finder.reader(head), collector()];
    await reader.read(sink);
    assert.deepEqual(kinds(sink.entries), ['prompt', 'reply', 'turn_end']);
    fs.appendFileSync(head.file, jsonLines([called(2, 'read_file', { file_path: 'a.js' }, 'success', {})]));
    await reader.read(sink);
    assert.deepEqual(kinds(sink.entries), ['prompt', 'reply', 'file']);
  });

  it('reads on from a real end without starting over', async () => {
    const { finder, head } = await written(exchange(1));
    const [reader, sink] = [finder.reader(head), { ...collector(), reset: () => assert.fail('it started over') }];
    await reader.read(sink);
    fs.appendFileSync(head.file, jsonLines(exchange(3)));
    await reader.read(sink);
    await reader.read(sink);
    assert.deepEqual(kinds(sink.entries), ['prompt', 'reply', 'turn_end', 'prompt', 'reply', 'turn_end']);
  });
});

for (const name of ['session-2026-12-25T09-04-eead10d5.jsonl', 'session-2026-12-25T09-05-0b9e85f6.jsonl']) {
  describeReaderProperties(`Gemini CLI ${name}`, geminiCli, (box) => {
    box.install('gemini-cli/current', box.home);
    return join(box.home, '.gemini', 'tmp', 'shop', 'chats', name);
  });
}
