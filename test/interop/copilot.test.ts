import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { AGENTS } from './support/agentClis';
import { openAgentLab } from './support/agentLab';
import { copilot } from './support/copilotCli';
import {
  FINDING,
  GOAL,
  hitUsageLimit,
  LAST_REQUEST,
  readBriefing,
  resumeInTerminal,
  startSession,
} from './support/sessions';

const DECISION = 'Discounts round to whole cents.';
const OUTCOME = 'Rounding is in place.';
/** It is in Baton's store alone, so that only a briefing can bring it to the model. */
const USER_NOTE = 'Coupons expire at midnight UTC.';

describe('the real Copilot CLI', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openAgentLab(undefined, { copilot, claude: AGENTS.claude });
    ({ box, model } = lab);
  });
  afterEach(() => lab?.close());

  const listed = (terminal, isWanted, what) => terminal.until(() => batonJson(box, 'list').find(isWanted), what);
  const becomes = (terminal, wanted) => listed(terminal, ({ status }) => status === wanted, wanted);
  const checkpoints = (id, reason) => batonJson(box, 'checkpoints', id).filter((made) => made.reason === reason);
  const setUp = (...flags) => assert.equal(baton(box, 'setup', 'copilot', ...flags).status, 0);

  it('is listed as it runs, gets a turn checkpoint, is handed to Claude Code, and takes a handoff back', async () => {
    setUp();
    box.write('mine.txt', 'by the user\n');
    const plan = "INSERT INTO todos (id, title) VALUES ('round', 'Round the discount')";
    const { promise: released, resolve: release } = Promise.withResolvers();
    model.script(
      { tool: 'sql', input: { description: 'Plan', query: plan } },
      { run: 'touch cart.js' },
      () => released,
    );
    const first = lab.terminal(['copilot', '-i', GOAL]);
    await first.shows(/1\. Yes/);
    const session = await becomes(first, 'waiting');
    assert.deepEqual([session.source, session.agent, session.activity], ['copilot-cli', 'copilot', 'touch cart.js']);
    first.press('Enter');
    await becomes(first, 'working');
    release({ say: FINDING, tokens: 42_000 });
    await becomes(first, 'idle');
    const [checkpoint] = await first.until(
      () => checkpoints(session.id, 'turn').at(0) && checkpoints(session.id, 'turn'),
      'a checkpoint',
    );
    const { stdout: changes } = baton(box, 'diff', checkpoint.id);
    assert.deepEqual([/cart\.js/.test(changes), /mine\.txt/.test(changes)], [true, false]);
    const { todos, context } = batonJson(box, 'show', session.id);
    assert.deepEqual([todos, context.percent], [[{ text: 'Round the discount', status: 'pending' }], 25]);
    await first.quit(copilot.quit);
    await becomes(first, 'ended');

    model.script(readBriefing, { say: OUTCOME });
    const second = resumeInTerminal(lab, session.id, '--in', 'claude');
    await second.shows(new RegExp(OUTCOME));
    for (const fact of [GOAL, FINDING, 'Round the discount']) assert.ok(model.requests[1].text.includes(fact), fact);
    const isDone = ({ continues, stop }) => continues === session.key && stop !== null;
    const successor = await listed(second, isDone, 'a linked successor');
    await second.close();

    model.script(readBriefing, { say: 'Back at work.' });
    const third = resumeInTerminal(lab, successor.id, '--in', 'copilot');
    await third.shows(/Back at work\./);
    const told = (fact) => model.requests.map(({ text }) => text.includes(fact));
    assert.deepEqual(
      [told(FINDING), told(OUTCOME)],
      [
        [true, true],
        [false, true],
      ],
    );
    assert.equal(batonJson(box, 'list').length, 2);
    assert.deepEqual(batonJson(box, 'doctor').failures, []);
  });

  for (const flags of [[], ['--whole']]) {
    const way = flags.length > 0 ? 'the whole conversation' : 'a briefing outside the project';
    it(`takes over by ${way}, and still asks before a command`, async () => {
      const session = await startSession(lab, 'claude');
      const readStory = ({ text }) => ({ read: text.match(/(?<=Whole story: )\S+\.story\.md/g)?.at(-1) });
      model.script(...(flags.length > 0 ? [] : [readBriefing]), readStory, { run: 'touch cart.js' });
      const terminal = resumeInTerminal(lab, session.id, '--in', 'copilot', ...flags);
      await terminal.shows(/Do you want to run this command/);
      for (const fact of [GOAL, FINDING, '# The story of']) assert.ok(model.requests.at(-1).text.includes(fact), fact);
      const successor = await becomes(terminal, 'waiting');
      assert.deepEqual(
        [successor.agent, successor.continues, successor.title],
        ['copilot', session.key, session.title],
      );
    });
  }

  it('shows a failing test, a command that ended in the background, and a usage limit', async () => {
    const session = await startSession(lab, 'copilot');
    const shown = batonJson(box, 'show');
    assert.deepEqual([shown.files.map(({ path }) => path), shown.failingTest.command], [['cart.test.js'], 'npm test']);

    const elsewhere = join(box.base, 'elsewhere');
    mkdirSync(elsewhere);
    box.write('cart.test.js', "import test from 'node:test';\ntest('rounds', () => {});\n");
    model.script(
      { tool: 'bash', input: { command: 'npm test', description: 'Test', mode: 'async', shellId: 'tests' } },
      { tool: 'read_bash', input: { shellId: 'tests', delay: 60 } },
    );
    await lab.headless('copilot', 'Test again.', { resume: session.id, cwd: elsewhere });
    const again = batonJson(box, 'show');
    assert.deepEqual([again.cwd, again.failingTest], [box.root, null], model.requests.at(-1).text.slice(-3000));

    await hitUsageLimit(lab, 'copilot', session);
    assert.ok(baton(box, 'resume', '--print').stdout.includes(LAST_REQUEST));
  });

  for (const flags of [[], ['--user']]) {
    it(`saves a note on its own session, connected for ${flags.length > 0 ? 'all projects' : 'one'}`, async () => {
      assert.equal(baton(box, 'init').status, 0);
      setUp(...flags);
      model.script({ tool: 'baton-add_note', input: { kind: 'decision', text: DECISION } });
      const { status, output } = await lab.headless('copilot', GOAL, { args: ['--allow-tool=baton'] });
      assert.equal(status, 0, output);
      const [session, ...others] = batonJson(box, 'list');
      assert.deepEqual([session.source, session.status, others], ['copilot-cli', 'ended', []]);
      assert.equal(batonJson(box, 'show').decisions[0]?.summary, DECISION, output);
      const { connections, failures } = batonJson(box, 'doctor');
      assert.deepEqual([connections.flatMap(({ problems }) => problems), failures], [[], []]);
    });
  }

  it('is checkpointed before a compaction, has its briefing once, and loses a rewound turn', async () => {
    setUp();
    model.script({ say: 'Started.' });
    const terminal = lab.terminal(['copilot', '-i', GOAL]);
    await terminal.shows(/Started\./);
    const { id } = await becomes(terminal, 'idle');
    baton(box, 'note', 'finding', USER_NOTE);
    model.script({ say: 'A summary.' });
    await terminal.submit('/compact');
    await terminal.shows(/Compaction completed/);
    await terminal.until(() => checkpoints(id, 'compaction').length === 1, 'a checkpoint');

    model.script({ say: 'Going on.' });
    await terminal.submit('Please go on.');
    await terminal.shows(/Going on\./);
    assert.equal(model.requests[0].text.split(USER_NOTE).length - 1, 1);
    await terminal.until(() => checkpoints(id, 'turn').length === 2, 'the turn’s checkpoint');
    assert.match(batonJson(box, 'show').lastRequest, /Please go on\.$/);

    await terminal.submit('/rewind');
    await terminal.shows(/Rewind to a previous point/);
    terminal.press('Enter');
    await terminal.shows(/Conversation only/);
    terminal.press('Enter');
    await terminal.until(() => batonJson(box, 'show').turnCount === 1, 'the rewind');
  });
});
