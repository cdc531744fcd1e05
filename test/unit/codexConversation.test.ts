import assert from 'node:assert/strict';
import { codex } from '../../src/sources/tools/codex';
import {
  answered,
  asked,
  call,
  event,
  exchange,
  item,
  output,
  response,
  script,
  writeRollout,
} from '../support/codexRollouts';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import { conversationOf } from '../support/spokenLines';

async function written(records, options) {
  const box = sandbox();
  writeRollout(box, 1, records.flat(), options);
  const finder = catalogOf(codex, scopeOf(box));
  const [head] = (await finder.scan()).sessions;
  const { entries, problems, state } = await readAll(finder, head);
  assert.deepEqual(problems, []);
  assert.equal(JSON.stringify(head.stop), JSON.stringify(state().stop));
  const lines = conversationOf(entries);
  return { head, entries, lines, words: lines.filter((line) => !line.startsWith('agent')) };
}

const typed = (text) => item('UserMessage', { content: [{ type: 'text', text }] });
const goal = (objective, status = 'active') => event('thread_goal_updated', { goal: { objective, status } });
const unprompted = [event('task_started'), ...answered('Done.')];
const rollback = (count) => event('thread_rolled_back', { num_turns: count });
const question = (questions, answers) => [
  call('q', 'request_user_input', { questions }),
  output('q', JSON.stringify({ answers })),
];

describe('Codex: the user’s words', () => {
  it('takes a goal for a prompt once, and again when it changes', async () => {
    const { head, words, entries } = await written([
      goal('Cents'),
      unprompted,
      goal('Cents', 'paused'),
      goal('Cents'),
      unprompted,
      goal('Euros'),
      unprompted,
    ]);
    assert.deepEqual([head.firstPrompt, words], ['Cents', ['user: Cents', 'user: Euros']]);
    assert.equal(entries.filter(({ opensTurn }) => opensTurn).length, 1);
  });

  it('counts a goal that is also recorded as a message once', async () => {
    assert.deepEqual((await written([goal('Cents'), exchange('/goal Cents')])).words, ['user: Cents']);
    assert.deepEqual((await written([asked('Cents'), goal('Cents')])).words, ['user: Cents']);
  });

  it('does not take the model’s own goal for the user’s', async () => {
    const calls = [
      call('a', 'create_goal', { objective: 'Mine' }),
      script('a', 'tools.create_goal({objective: "Mine"})'),
    ];
    for (const setting of calls) {
      const { words } = await written([
        asked('Go'),
        setting,
        output('a', '{}'),
        answered('Set.'),
        goal('Mine', 'paused'),
      ]);
      assert.deepEqual(words, ['user: Go']);
    }
  });

  it('marks steering, but not the prompt after a turn that crashed', async () => {
    const { words } = await written([asked('Go'), typed('Use tabs'), asked('Again')]);
    assert.deepEqual(words, ['user: Go', 'mid-turn: Use tabs', 'user: Again']);
  });

  it('counts the doubled request of a review once', async () => {
    assert.deepEqual((await written([asked('Review it'), typed('Review it')])).words, ['user: Review it']);
  });

  it('gives a prompt for each question that was answered, and hides a secret', async () => {
    const questions = [
      { id: 'db', question: 'Which database?' },
      { id: 'skipped', question: 'Which port?' },
      { id: 'pass', question: 'Password?', isSecret: true },
    ];
    const answers = { db: { answers: ['Postgres', 'user_note: version 16'] }, pass: { answers: ['hunter2'] } };
    const { words, entries } = await written([asked('Go'), question(questions, answers)]);
    assert.deepEqual(words.slice(1), [
      'mid-turn: Which database? Postgres\nversion 16',
      'mid-turn: Password? (a secret)',
    ]);
    assert.doesNotMatch(JSON.stringify(entries), /hunter2/);
  });

  it('opens a turn with answers that come after the one that asked', async () => {
    const answers = JSON.stringify([
      { question: 'Ship?', answer: 'Yes' },
      { question: 'When?', answer: 'Now' },
    ]);
    const reply = `<send_user_message_question_reply>\n${answers}\n</send_user_message_question_reply>`;
    assert.deepEqual((await written([exchange('Go'), asked(reply)])).words, [
      'user: Go',
      'user: Ship? Yes',
      'mid-turn: When? Now',
    ]);
  });

  it('leaves out injected text and the app’s context, and keeps comments', async () => {
    const { words } = await written([
      asked('<hook_prompt hook_run_id="stop:1">Keep going</hook_prompt>'),
      asked('<codex_internal_context source="goal">Keep going</codex_internal_context>'),
      asked('# Files mentioned by the user:\n\n## a.png\n\n# Diff comments:\nRename it\n\n## My request:\nFix it'),
      asked(
        '# Response annotations:\n<response-annotations>[{"annotation":"Why?"}]</response-annotations>\n## My request:\n',
      ),
      asked('# Notes\n## My request:\nMine'),
      asked('<skills> is a tag of ours'),
    ]);
    assert.deepEqual(words, [
      'user: # Diff comments:\nRename it\n\nFix it',
      'user: Why?',
      'user: # Notes\n## My request:\nMine',
      'user: <skills> is a tag of ours',
    ]);
  });

  it('names a session by its first prompt that is no bare command', async () => {
    const firstOf = async (...prompts) => (await written(prompts.map(exchange))).head.firstPrompt;
    assert.equal(await firstOf('$status', '/help', 'Fix the tax', 'Thanks'), 'Fix the tax');
    assert.equal(await firstOf('$status', '/help'), '$status');
    assert.equal(await firstOf('Read baton-handoff-0123456789ab', 'Go on'), 'Read baton-handoff-0123456789ab');
  });

  it('rolls back by user messages that still stand', async () => {
    const { words } = await written([
      exchange('one'),
      asked('two'),
      question([{ id: 'a', question: 'Sure?' }], { a: { answers: ['Yes'] } }),
      typed('steer'),
      answered('Done.'),
      rollback(2),
      rollback(0),
      exchange('three'),
      rollback(9),
      rollback(1),
    ]);
    assert.deepEqual(words.slice(4), ['rewind: two', 'user: three', 'rewind: one']);
  });
});

describe('Codex: throttles', () => {
  const reasonOf = async (message, ...before) =>
    (await written([asked('Go'), before, event('task_complete', { error: { message } })])).head.stop.reason;
  const TOO_MANY = 'exceeded retry limit, last status: 429 Too Many Requests';

  it('calls one that passes an error', async () => {
    for (const message of [TOO_MANY, 'Rate limit reached on tokens per min (TPM)', 'Selected model is at capacity.']) {
      assert.equal(await reasonOf(message), 'error', message);
    }
  });

  it('calls a spent allowance a usage limit', async () => {
    const full = event('token_count', { rate_limits: { primary: { used_percent: 100, resets_at: 1_800_000_000 } } });
    assert.equal(await reasonOf(TOO_MANY, full), 'rate_limit');
    assert.equal(await reasonOf('Quota exceeded. Check your plan and billing details.'), 'rate_limit');
  });
});

describe('Codex: a conversation that Baton wrote', () => {
  const options = { paginated: false, meta: { originator: 'baton' } };
  const said = (role, text) => [
    response('message', { role, content: [{ text }] }),
    event(role === 'user' ? 'user_message' : 'agent_message', { message: text }),
  ];
  const copy = [said('user', 'one'), said('assistant', 'One.'), said('user', 'two'), said('assistant', 'Two.')];

  it('reads each message once, and is not at work', async () => {
    const { head, lines } = await written(copy, options);
    assert.deepEqual(
      [head.liveness.turn, lines],
      ['finished', ['user: one', 'agent: One.', 'user: two', 'agent: Two.']],
    );
  });

  it('follows the turns that Codex adds', async () => {
    const turn = [
      ...copy,
      event('task_started'),
      said('user', 'three'),
      said('assistant', 'Looking.'),
      event('token_count'),
    ];
    const { head, words } = await written(turn, options);
    assert.deepEqual([head.liveness.turn, words.at(-1)], ['open', 'user: three']);
    assert.equal((await written([...turn, event('task_complete')], options)).head.stop.reason, 'completed');
  });
});

describeReaderProperties('Codex with goals, answers and a rollback', codex, (box) => {
  const records = [
    exchange('$status'),
    goal('Cents'),
    unprompted,
    goal('Cents', 'paused'),
    unprompted,
    asked('Go'),
    question([{ id: 'a', question: 'Sure?' }], { a: { answers: ['Yes'] } }),
    typed('steer'),
    answered('Done.'),
    rollback(2),
    goal('Euros'),
    unprompted,
  ];
  return writeRollout(box, 1, records.flat());
});
