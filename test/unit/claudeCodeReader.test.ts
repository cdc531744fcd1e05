import assert from 'node:assert/strict';
import { join } from 'node:path';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { resetTime } from '../../src/sources/tools/claude-code/resetTime';
import { promptsOf } from '../support/briefings';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { readSession, written } from '../support/claudeSession';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

const MAIN = '32bf1fff-b145-4810-a5f2-2e2092b2827e';
const FORK = 'b50b5a59-6f91-4627-a28e-04bc64311b08';
const INTERACTIVE = 'af3b35b1-bf1d-4070-ba88-ddad2dff6e73';
const TODO_WRITE = 'c028f377-dbd4-4bf2-affa-7953def40135';
const OLD = '878362b9-a996-4216-bab0-5c5d4b347316';

function recorded(generation, id) {
  const box = sandbox();
  box.install(`claude-code/${generation}`, box.home);
  return readSession(box, id);
}

describe('Claude Code: recorded sessions', () => {
  it('derives the whole state of a long session', async () => {
    const { box, head, state, of } = await recorded('current', MAIN);
    assert.equal(head.firstPrompt, 'Add percentage discount codes to the cart and cover them with tests.');
    assert.equal(promptsOf(state)[0], head.firstPrompt);
    assert.equal(promptsOf(state).at(-1), 'Now write the README section.');
    assert.deepEqual(state.todos, [
      { text: 'Add applyDiscount to the cart', status: 'completed' },
      { text: 'Cover discounts with tests', status: 'completed' },
      { text: 'Document discount codes in the README', status: 'pending' },
    ]);
    assert.deepEqual(
      of('file')
        .filter(({ action }) => action !== 'read')
        .map(({ action, path, added, removed }) => [action, path.slice(box.root.length), added, removed]),
      [
        ['modify', '/src/cart.js', 4, 0],
        ['create', '/test/cart.test.js', 7, 0],
        ['modify', '/src/cart.js', 1, 1],
      ],
    );
    assert.deepEqual(
      of('command').map(({ command, failed, exitCode }) => [command, failed, exitCode]),
      [
        ['npm test', true, 1],
        ['npm test', false, undefined],
      ],
    );
    assert.equal(
      of('tool').find(({ name }) => name === 'Agent').output,
      'Percentages above 100 give a negative price.',
    );
    assert.equal(state.lastTest.result, 'pass');
    assert.equal(state.compactionSummary, 'The work so far is done and tested; see the plan for what is open.');
    assert.deepEqual(
      of('turn_end')
        .filter(({ subagent }) => !subagent)
        .map(({ reason }) => reason),
      ['completed', 'completed', 'rate_limit'],
    );
    assert.deepEqual(state.subagents, [
      { id: 'a815b62d017091718', title: 'Review src/cart.js for edge cases.', changes: 0 },
    ]);
  });

  it('counts the tokens that Claude Code itself counted', async () => {
    const { state } = await recorded('current', TODO_WRITE);
    // From the transcript's own cost-state row.
    assert.equal(state.counters.tokensIn, 30 + 64_948 + 2000);
    assert.equal(state.counters.tokensOut, 241);
    assert.equal(state.context.total, null);
  });

  it('takes the context fill from a compaction until the next reply', async () => {
    assert.equal((await recorded('current', MAIN)).state.context.used, 2863);
  });

  it("leaves the parent's tokens out of a fork's", async () => {
    const { head, state } = await recorded('current', FORK);
    assert.equal(head.firstPrompt, 'Try fixed-amount discounts instead.');
    assert.equal(state.counters.tokensOut, 1099 - 1063);
  });

  it('tells prompts, declined commands and shell escapes apart', async () => {
    const { head, of } = await recorded('current', INTERACTIVE);
    assert.equal(head.title, 'build chores');
    const texts = (kind, field) => of(kind).map((entry) => entry[field]);
    assert.deepEqual(texts('prompt', 'text'), [
      'Create a build folder and tag it.',
      'Remove the legacy file.',
      'Think about shipping.',
    ]);
    assert.deepEqual(texts('command', 'command'), ['mkdir build && git tag build-1']);
    assert.deepEqual(texts('tool', 'input'), ['rm src/legacy.js', 'echo hello']);
    assert.deepEqual(texts('turn_end', 'reason'), ['completed', 'interrupted', 'completed']);
  });

  it('reads 2.0.76, with its sub-agent and without its warm-ups', async () => {
    const { state } = await recorded('v2.0.76', OLD);
    assert.deepEqual(
      state.subagents.map(({ id }) => id),
      ['adbd6ef'],
    );
    assert.deepEqual(
      state.todos.map(({ status }) => status),
      ['completed', 'completed', 'pending'],
    );
    assert.equal(state.eventCount, 3);
    assert.equal(state.stop.reason, 'completed');
  });
});

describe('Claude Code: rows', () => {
  it('takes only typed text for a prompt', async () => {
    const text = (value) => ({ type: 'text', text: value });
    const { head, of } = await written((rows) => [
      rows.user('Skill text', { isMeta: true }),
      rows.user('<command-name>/model</command-name>'),
      rows.user('<local-command-stdout>Set model</local-command-stdout>'),
      rows.user('<system-reminder>\nBe brief.\n</system-reminder>'),
      rows.user('A background task ended.', { origin: { kind: 'task-notification' } }),
      rows.user('<task-notification>done</task-notification>'),
      { type: 'api-request-blob', message: { role: 'user', content: 'A copy' } },
      rows.prompt([text('<ide_opened_file>a.ts</ide_opened_file>'), text('Why is <system-reminder> here?')]),
      rows.prompt([{ type: 'image', source: {} }]),
      rows.user(
        '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>',
      ),
      rows.row('attachment', { attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'No mocks.' } }),
      rows.row('attachment', { attachment: { type: 'queued_command', commandMode: 'task-notification', prompt: 'x' } }),
    ]);
    assert.equal(head.firstPrompt, 'Why is <system-reminder> here?');
    assert.deepEqual(
      of('prompt').map((entry) => entry.text),
      [head.firstPrompt, '[Image]', '/review 12', 'No mocks.'],
    );
  });

  it('changes nothing for a failed edit or one with no result yet', async () => {
    const { state, of } = await written((rows) => [
      rows.prompt('Edit'),
      rows.tool('Edit', { file_path: '/a.ts', old_string: 'x' }, 'String not found', { failed: true }),
      rows.tool('MultiEdit', { file_path: '/b.ts', edits: [] }, 'Applied'),
      rows.tool('NotebookEdit', { notebook_path: '/c.ipynb' }, 'Updated'),
      rows.tool('Write', { file_path: '/d.ts' }, 'File created successfully at: /d.ts'),
      rows.call('open', 'Write', { file_path: '/e.ts' }),
    ]);
    assert.deepEqual(
      of('file').map(({ action, path }) => `${action} ${path}`),
      ['modify /b.ts', 'modify /c.ipynb', 'create /d.ts'],
    );
    assert.deepEqual(
      of('tool').map(({ input, failed }) => [input, failed]),
      [['/a.ts', true]],
    );
    assert.equal(state.eventCount, 3);
  });

  it('matches results that arrive out of order', async () => {
    const { of } = await written((rows) => [
      rows.prompt('Run'),
      rows.call('a', 'Bash', { command: 'slow' }),
      rows.call('b', 'Bash', { command: 'quick' }),
      rows.result('b', 'Exit code 2\nno', { failed: true }),
      rows.result('a', 'preview', { toolUseResult: { stdout: 'whole', stderr: 'warning' } }),
    ]);
    assert.deepEqual(
      of('command').map(({ command, output, exitCode }) => [command, output, exitCode]),
      [
        ['quick', 'no', 2],
        ['slow', 'whole\nwarning', undefined],
      ],
    );
  });

  it('gives no test result for a command that did not run to its end', async () => {
    const test = { command: 'npm test' };
    const { state, of } = await written((rows) => [
      rows.prompt('Test'),
      rows.tool('Bash', { ...test, run_in_background: true }, 'Running'),
      rows.tool('Bash', test, 'Moved', { toolUseResult: { backgroundTaskId: 'b1' } }),
      rows.tool('Bash', test, '', { toolUseResult: { interrupted: true } }),
      rows.tool('Bash', test, 'Exit code 137\n[Request interrupted by user for tool use]', { failed: true }),
      rows.tool('Bash', test, 'This command requires approval', { failed: true }),
    ]);
    assert.equal(state.lastTest, null);
    assert.equal(of('tool').length, 5);
  });

  it('follows tasks as they are renamed, deleted and listed', async () => {
    const { of } = await written((rows) => [
      rows.prompt('Plan'),
      rows.tool('TaskCreate', { subject: 'A' }, '', { toolUseResult: { task: { id: '1' } } }),
      rows.tool('TaskCreate', { subject: 'B' }, 'Task #2 created successfully: B'),
      rows.tool('TaskUpdate', { taskId: '9', status: 'completed' }, ''),
      rows.tool('TaskUpdate', { taskId: '1', status: 'completed' }, '', { toolUseResult: { success: false } }),
      rows.tool('TaskUpdate', { taskId: 2, subject: 'B2', status: 'in_progress' }, ''),
      rows.tool('TaskUpdate', { taskId: '1', status: 'deleted' }, ''),
      rows.tool('TaskList', {}, '', { toolUseResult: { tasks: [{ id: '7', subject: 'C', status: 'completed' }] } }),
    ]);
    assert.deepEqual(
      of('plan').map(({ todos }) => todos.map(({ text, status }) => `${text} ${status}`).join(', ')),
      ['A pending', 'A pending, B pending', 'A pending, B2 in_progress', 'B2 in_progress', 'C completed'],
    );
  });

  it("counts a reply's tokens once, from its last row", async () => {
    const usage = (id, output_tokens) => ({
      id,
      usage: { input_tokens: 10, cache_read_input_tokens: 90, output_tokens },
    });
    const { state } = await written((rows) => [
      rows.prompt('Count'),
      rows.reply('a', usage('m1', 1)),
      rows.reply('b', usage('m2', 5)),
      rows.reply('c', usage('m1', 20)),
      rows.apiError('API Error: 500'),
    ]);
    assert.deepEqual([state.counters.tokensIn, state.counters.tokensOut, state.context.used], [200, 25, 100]);
  });

  it('counts rows that were written twice once', async () => {
    const { state, of } = await written((rows) => {
      const turn = [rows.prompt('Edit'), ...rows.tool('Edit', { file_path: '/a.ts' }, 'ok'), rows.reply('Done')];
      return [turn, turn];
    });
    assert.deepEqual([state.eventCount, of('prompt').length], [1, 1]);
  });

  it('reports a bookkeeping row that was cut off, or that swallowed a prompt', async () => {
    const box = sandbox();
    const rows = claudeRows({ id: 'one', cwd: box.root });
    const cut = '{"type":"api-request","model":';
    const text = `${jsonLines([rows.prompt('Go')])}${cut}\n${cut}${jsonLines([rows.prompt('Lost')])}`;
    writeFile(join(claudeProjectFolder(box.home, box.root), 'one.jsonl'), text);
    const finder = catalogOf(claudeCode, scopeOf(box));
    const { problems } = await readAll(finder, (await finder.scan()).sessions[0]);
    assert.deepEqual(
      problems.map(({ line }) => line),
      [2, 3],
    );
  });

  it('sorts sub-agent rows inside the main file into their threads', async () => {
    const { state } = await written((rows, box) => {
      const side = (id) => claudeRows({ id, cwd: box.root, sessionId: 'one', isSidechain: true });
      const [a, b, warm] = [side('aaaa'), side('bbbb'), side('cccc')];
      return [
        warm.user('Warmup'),
        warm.reply('Ready'),
        rows.prompt('Delegate'),
        a.user('Fix a'),
        b.user('Read b'),
        a.tool('Edit', { file_path: '/a.ts' }, 'ok'),
        b.reply('Read it'),
      ];
    });
    assert.deepEqual(
      state.subagents.map(({ title, changes }) => [title, changes]),
      [
        ['Fix a', 1],
        ['Read b', 0],
      ],
    );
    assert.deepEqual([promptsOf(state)[0], state.stop, state.eventCount], ['Delegate', null, 1]);
  });

  const STOPS = {
    'API Error: Request rejected (429) · Slow down': 'rate_limit',
    "You've hit your limit · resets 3pm (UTC)": 'rate_limit',
    'Claude AI usage limit reached|1772463600': 'rate_limit',
    'Prompt is too long': 'context_full',
    'API Error: 529 Overloaded': 'error',
    'Invalid API key · Please run /login': 'error',
  };
  for (const [text, reason] of Object.entries(STOPS)) {
    it(`stops with ${reason} for "${text}"`, async () => {
      const { head, of } = await written((rows) => [
        rows.prompt('Go'),
        rows.apiError(text),
        rows.row('system', { subtype: 'turn_duration' }),
      ]);
      assert.equal(head.stop.reason, reason);
      assert.equal(head.stop.resetsAt, /resets|\|/.test(text) ? '2026-03-02T15:00:00.000Z' : undefined);
      assert.deepEqual(of('reply'), []);
    });
  }

  it('learns the size of the window from an error that gives it', async () => {
    const { state } = await written((rows) => [
      rows.prompt('Go'),
      rows.apiError('Prompt is too long', { errorDetails: '400 prompt is too long: 210000 tokens > 200000 maximum' }),
    ]);
    assert.equal(state.context.total, 200_000);
  });

  it('ends a turn whose last reply has no stop reason at its duration row', async () => {
    const { head } = await written((rows) => [
      rows.prompt('Go'),
      rows.reply('Done', { stop_reason: null }),
      rows.row('system', { subtype: 'turn_duration' }),
    ]);
    assert.deepEqual(head.stop, { reason: 'completed' });
  });

  it('ends a turn once for each last reply, however many rows that has', async () => {
    const { entries } = await written((rows) => [
      rows.prompt('Go'),
      rows.reply('Started it', { id: 'm1' }),
      rows.reply('in the background', { id: 'm1' }),
      rows.user('<task-notification>done</task-notification>'),
      rows.reply('It passed', { id: 'm2' }),
    ]);
    assert.deepEqual(
      entries.map(({ kind }) => kind).filter((kind) => !['context', 'spend'].includes(kind)),
      ['prompt', 'reply', 'turn_end', 'reply', 'system', 'reply', 'turn_end'],
    );
  });

  it('opens a turn again when the agent goes on with no prompt', async () => {
    const { head } = await written((rows) => [
      rows.prompt('Go'),
      rows.apiError('API Error: 429'),
      rows.call('a', 'Read', { file_path: '/a.ts' }),
    ]);
    assert.equal(head.stop, null);
  });
});

describe('Claude Code: when a limit lifts', () => {
  const CASES = [
    ['resets 3pm (Europe/Berlin)', '2026-03-02T10:00:00.000Z', '2026-03-02T14:00:00.000Z'],
    ['resets 12am (UTC)', '2026-03-02T10:00:00.000Z', '2026-03-03T00:00:00.000Z'],
    ['resets 9:30am (Asia/Kolkata)', '2026-03-02T10:00:00.000Z', '2026-03-03T04:00:00.000Z'],
    ['Your limit will reset at 12pm (UTC).', '2026-03-02T12:00:20.000Z', '2026-03-02T12:00:00.000Z'],
    ['resets Mar 9 at 10am (America/New_York)', '2026-03-02T10:00:00.000Z', '2026-03-09T14:00:00.000Z'],
    ['resets Jan 2, 5pm (UTC)', '2026-12-30T10:00:00.000Z', '2027-01-02T17:00:00.000Z'],
    ['resets Mon 9:00am (UTC)', '2026-03-02T10:00:00.000Z', '2026-03-09T09:00:00.000Z'],
    ['resets 3pm (Nowhere/Land)', '2026-03-02T10:00:00.000Z', undefined],
    ['resets 3pm (UTC)', null, undefined],
    ['Rate limit reached', '2026-03-02T10:00:00.000Z', undefined],
  ];
  for (const [message, saidAt, expected] of CASES) {
    it(`reads "${message}" said at ${saidAt}`, () => assert.equal(resetTime(message, saidAt), expected));
  }

  it("reads a time with no zone in this machine's", () => {
    const local = (hour) => new Date(2026, 5, 2, hour).toISOString();
    assert.equal(resetTime('5-hour limit reached ∙ resets 2pm', local(10)), local(14));
  });
});

for (const [generation, id] of [
  ['current', MAIN],
  ['current', INTERACTIVE],
  ['v2.0.76', OLD],
]) {
  describeReaderProperties(`Claude Code ${generation} ${id.slice(0, 8)}`, claudeCode, (box) => {
    box.install(`claude-code/${generation}`, box.home);
    return join(claudeProjectFolder(box.home, box.root), `${id}.jsonl`);
  });
}
