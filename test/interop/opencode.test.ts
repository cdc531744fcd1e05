import assert from 'node:assert/strict';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { until } from '../support/sandbox';
import { openOpencodeLab } from './support/opencodeLab';
import { FINDING, GOAL, LAST_REQUEST, readBriefing, resumeInTerminal } from './support/sessions';

const DECISION = 'Discounts round to whole cents.';
const OUTCOME = 'Rounding is in place.';
const USER_NOTE = 'Coupons expire at midnight UTC.';

describe('the real OpenCode', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openOpencodeLab();
    ({ box, model } = lab);
  });
  afterEach(() => lab?.close());

  const listed = () => batonJson(box, 'list');
  const checkpoints = (id, reason) => batonJson(box, 'checkpoints', id).filter((made) => made.reason === reason);

  it('is listed as it runs, gets a turn checkpoint, is handed to Claude Code, and takes the work back', async () => {
    batonJson(box, 'setup', 'opencode');
    box.write('mine.txt', 'by the user\n');
    let running;
    model.script(
      { write: join(box.root, 'cart.js'), content: 'export const codes = [];\n' },
      () => ((running = listed()), { run: 'npm test' }),
      { tool: 'baton_add_note', input: { kind: 'decision', text: DECISION } },
      { say: FINDING },
    );
    const { status, output } = await lab.run(['opencode', 'run', GOAL]);
    assert.equal(status, 0, output);
    assert.deepEqual(
      running.map(({ source, agent, status, title }) => [source, agent, status, title]),
      [['opencode', 'opencode', 'working', GOAL]],
    );
    const [session, ...others] = listed();
    assert.deepEqual([session.status, others], ['ended', []]);
    const { decisions, context, lastTest } = batonJson(box, 'show');
    assert.deepEqual([decisions[0].summary, context.total, lastTest.command], [DECISION, 200_000, 'npm test']);
    const checkpoint = await until(() => checkpoints(session.id, 'turn')[0], 'a checkpoint');
    const { stdout: diff } = baton(box, 'diff', checkpoint.id);
    assert.deepEqual([diff.includes('cart.js'), diff.includes('mine.txt')], [true, false]);
    assert.deepEqual(
      batonJson(box, 'doctor').connections.flatMap(({ problems }) => problems),
      [],
    );

    model.script({ limitUntil: 1 });
    await lab.run(['opencode', 'run', '--session', session.id, LAST_REQUEST]);
    assert.equal(listed()[0].stop.reason, 'rate_limit');
    await until(() => checkpoints(session.id, 'limit').length === 1, 'the limit’s checkpoint');

    model.script(readBriefing, { say: OUTCOME });
    const claude = resumeInTerminal(lab, session.id, '--in', 'claude');
    await claude.shows(new RegExp(OUTCOME));
    for (const fact of [GOAL, FINDING, LAST_REQUEST, DECISION]) assert.ok(model.requests[1].text.includes(fact), fact);
    const successor = await claude.until(
      () => listed().find(({ continues, stop }) => continues === session.key && stop),
      'a linked successor',
    );
    await claude.close();

    const { mode, briefingFile } = batonJson(box, 'resume', successor.id, '--in', 'opencode', '--dry-run');
    assert.equal(mode, 'native');
    model.script({ read: briefingFile }, { say: 'Back at work.' });
    const back = resumeInTerminal(lab, successor.id, '--in', 'opencode');
    await back.shows(/Now fix the rounding/);
    await back.submit('Read the news.');
    await back.shows(/Back at work\./);
    const [remembered, withNews] = model.requests.map(({ text }) => text);
    assert.deepEqual(
      [remembered.includes(FINDING), remembered.includes(OUTCOME), withNews.includes(OUTCOME)],
      [true, false, true],
    );
    assert.equal(listed().length, 2);
    await back.close();

    batonJson(box, 'setup', 'opencode', '--remove');
    assert.deepEqual([box.exists('.opencode/opencode.json'), box.exists('.opencode/plugins')], [false, false]);
  });

  it('takes a briefing, shows an approval, is briefed after a compaction, and undoes a turn', async () => {
    batonJson(box, 'init');
    batonJson(box, 'setup', 'opencode', '--user');
    model.script({ say: FINDING });
    await lab.headless('claude', GOAL);
    const [first] = listed();
    model.script(readBriefing, { run: 'mkdir build' }, { say: OUTCOME });
    const terminal = resumeInTerminal(lab, first.id, '--in', 'opencode');
    await terminal.shows(/Allow once/);
    const { id, activity, continues } = await terminal.until(
      () => listed().find(({ status }) => status === 'waiting'),
      'a session that waits',
    );
    assert.deepEqual([activity, continues], ['mkdir build', first.key]);
    assert.ok(model.requests[1].text.includes(FINDING));
    terminal.press('Enter');
    await terminal.until(() => checkpoints(id, 'turn').length === 1, 'the turn’s checkpoint');

    batonJson(box, 'note', 'finding', USER_NOTE);
    await terminal.submit('/compact');
    await terminal.shows(/untitled\/>[^]*Compaction|Compaction[^]*untitled/);
    await terminal.until(() => checkpoints(id, 'compaction').length === 1, 'a checkpoint');
    model.script({ tool: 'baton_list_sessions' }, { say: 'Going on.' });
    await terminal.submit('Please go on.');
    await terminal.shows(/Going on\./);
    assert.equal(model.requests[0].text.split(USER_NOTE).length - 1, 1);
    assert.ok(model.requests[1].body.messages.at(-1).content.includes(first.id.slice(0, 8)));
    await terminal.until(() => checkpoints(id, 'turn').length === 2, 'the second turn’s checkpoint');

    assert.equal(batonJson(box, 'show', id).turnCount, 2);
    await terminal.submit('/undo');
    await terminal.until(() => batonJson(box, 'show', id).turnCount === 1, 'the turn to leave');
  });
});
