import assert from 'node:assert/strict';
import { join } from 'node:path';
import { geminiCli } from '../../src/sources/tools/gemini-cli';
import {
  called,
  chatsFolder,
  exchange,
  message,
  model,
  sessionId,
  timeAt,
  user,
  writeChat,
} from '../support/geminiChats';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import { conversationOf } from '../support/spokenLines';

async function open(box) {
  const finder = catalogOf(geminiCli, scopeOf(box));
  const [head] = (await finder.scan()).sessions;
  const { entries, problems, state } = await readAll(finder, head);
  assert.deepEqual(problems, []);
  assert.equal(JSON.stringify(head.stop), JSON.stringify(state().stop));
  return { head, state: state(), words: conversationOf(entries).filter((line) => !line.startsWith('agent')) };
}

function written(...records) {
  const box = sandbox();
  writeChat(box, 1, records.flat());
  return open(box);
}

const wordsOf = async (...records) => (await written(...records)).words;
const steering = (text) =>
  `User steering update:\n<user_input>\n${text}\n</user_input>\nInternal instruction: Re-evaluate.`;
const result = (second, text) => message(second, 'user', [{ text }, { functionResponse: { id: 'call' } }]);
const used = (second, name, args, output, status = 'success') => [
  ...model(second, ''),
  called(second, name, args, status, { output }),
];
const cancelled = (second) => message(second, 'info', 'Request cancelled.');
const QUESTIONS = { questions: [{ question: 'Which database?' }, { question: 'Port?' }, { question: 'Name?' }] };

describe('Gemini CLI: the user’s words', () => {
  it('gives a prompt for each question that was answered', async () => {
    const asking = (output) => wordsOf(user(1, 'Go'), used(2, 'ask_user', QUESTIONS, output));
    assert.deepEqual(await asking('{"answers":{"0":"Postgres","2":"shop"}}'), [
      'user: Go',
      'mid-turn: Which database? Postgres',
      'mid-turn: Name? shop',
    ]);
    assert.deepEqual(await asking('User dismissed ask_user dialog without answering.'), ['user: Go']);
  });

  it('keeps why a plan was turned down', async () => {
    const output = 'Plan rejected. User feedback: No new tables.\n\nThe plan is stored at: /plan.md\nRevise the plan.';
    assert.deepEqual(await wordsOf(user(1, 'Go'), used(2, 'exit_plan_mode', {}, output)), [
      'user: Go',
      'mid-turn: No new tables.',
    ]);
  });

  it('takes steering once from beside a result, and no other text there', async () => {
    const hint = steering('Use tabs');
    const words = await wordsOf(
      user(1, 'Go'),
      result(2, hint),
      result(3, hint),
      result(4, 'A file'),
      exchange(5, steering('Late')),
    );
    assert.deepEqual(words, ['user: Go', 'mid-turn: Use tabs', 'user: Late']);
  });

  it('leaves out the CLI’s notices, and names a session by its first prompt that is no bare command', async () => {
    const init =
      '\nYou are an AI agent that brings the power of Gemini directly into the terminal. Your task is to analyze it.';
    const notice = user(3, 'User has manually exited Plan Mode. Switching to Default mode.');
    const { head, words } = await written(exchange(1, init), notice, exchange(4, 'Fix the tax'), exchange(6, 'Thanks'));
    assert.deepEqual([head.firstPrompt, words], ['Fix the tax', ['user: /init', 'user: Fix the tax', 'user: Thanks']]);
    assert.equal((await written(exchange(1, init), exchange(3, '/help'))).head.firstPrompt, '/init');
  });
});

describe('Gemini CLI: rewinds', () => {
  const rewindsOf = async (...records) => (await wordsOf(...records)).filter((line) => line.startsWith('rewind'));

  it('marks each of the user’s', async () => {
    const records = [
      exchange(1, 'one'),
      exchange(3, 'two'),
      { $rewindTo: 'm3' },
      exchange(5, 'three'),
      { $rewindTo: 'm1' },
    ];
    assert.deepEqual(await rewindsOf(...records), ['rewind: two', 'rewind: one']);
  });

  it('marks one of a turn that was declined or that failed', async () => {
    const declined = [...used(2, 'replace', {}, '', 'cancelled'), ...cancelled(3), { $rewindTo: 'm2' }];
    for (const ending of [declined, message(2, 'error', '[API Error: 500]')]) {
      assert.deepEqual(await rewindsOf(user(1, 'Go'), ending), []);
      assert.deepEqual(await rewindsOf(user(1, 'Go'), ending, { $rewindTo: 'm1' }), ['rewind: Go']);
    }
  });

  it('does not mark the CLI’s own after a failure or an Esc', async () => {
    const rewind = { $rewindTo: 'm1' };
    assert.deepEqual(await rewindsOf(user(1, 'Go'), rewind), []);
    assert.deepEqual(await rewindsOf(user(1, 'Go'), cancelled(2), rewind), []);
    assert.deepEqual(
      await rewindsOf(user(1, 'Go'), used(2, 'glob', {}, ''), result(3, steering('Stop')), cancelled(4), rewind),
      [],
    );
  });

  it('follows a prompt that a compression kept under a new id', async () => {
    const copy = (id, type, text) => ({ id, timestamp: timeAt(9), type, content: [{ text }] });
    const compression = [
      copy('a', 'user', '<state_snapshot>So far</state_snapshot>'),
      copy('b', 'gemini', 'Got it. Thanks for the additional context!'),
      copy('c', 'user', 'two'),
    ];
    assert.deepEqual(await rewindsOf(exchange(1, 'one'), exchange(3, 'two'), compression, { $rewindTo: 'c' }), [
      'rewind: two',
    ]);
  });
});

describe('Gemini CLI: throttles', () => {
  const ADVICE =
    '\nPlease wait and try again later. To increase your limits, request a quota increase through AI Studio';
  const CAPACITY = 'You have exhausted your capacity on this model. Your quota will reset after';
  for (const [words, reason] of [
    ['No capacity available for model gemini-2.5-pro on the server (429)', 'error'],
    ['Resource has been exhausted (e.g. check quota).', 'error'],
    ['Too many requests', 'error'],
    ['You exceeded your current quota. Please retry in 34.5s.', 'error'],
    [`${CAPACITY} 2s.`, 'error'],
    [`${CAPACITY} 3h2m.`, 'rate_limit'],
    ['Quota exceeded for requests per day', 'rate_limit'],
  ]) {
    it(`reads “${words}” as ${reason}`, async () => {
      const { head } = await written(user(1, 'Go'), message(2, 'error', `[API Error: ${words}]${ADVICE}`));
      assert.equal(head.stop.reason, reason);
    });
  }
});

describe('Gemini CLI: sub-agents', () => {
  it('reads a sub-agent’s own, and is at work until that one hands in', async () => {
    const box = sandbox();
    const write = (parent, name, records) =>
      writeFile(join(chatsFolder(box), parent, `${name}.jsonl`), jsonLines(records));
    writeChat(box, 1, exchange(1));
    write(sessionId(1), 'child', user(1, 'Cut off'));
    write('child', 'grandchild', user(5, 'Dig'));
    const { head, state } = await open(box);
    assert.deepEqual([head.liveness.turn, state.subagents.map(({ title }) => title)], ['open', ['Cut off', 'Dig']]);
    write('child', 'grandchild', [...user(5, 'Dig'), ...used(6, 'complete_task', {}, 'Done')]);
    assert.equal((await open(box)).head.liveness.turn, 'finished');
  });
});

describeReaderProperties('Gemini CLI with answers, steering and rewinds', geminiCli, (box) => {
  const records = [
    exchange(1, '/help'),
    user(3, 'Go'),
    used(4, 'ask_user', QUESTIONS, '{"answers":{"0":"Postgres"}}'),
    result(5, steering('Use tabs')),
    model(6, 'Done.'),
    { $rewindTo: 'm3' },
    user(7, 'Again'),
    cancelled(8),
    { $rewindTo: 'm7' },
    exchange(9),
  ];
  return writeChat(box, 1, records.flat());
});
