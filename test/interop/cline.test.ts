import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { writeFile } from '../support/sandbox';
import { openClineLab } from './support/cline';
import { FINDING, GOAL, readBriefing, resumeInTerminal, startSession } from './support/sessions';

const OUTCOME = 'Rounding is in place.';
const LAST_WORD = 'The work is checked.';
const APPROVAL = /Approve tool call\?/;

describe('the real Cline CLI', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openClineLab();
    ({ box, model } = lab);
  });
  afterEach(async () => {
    await lab?.close();
    assert.deepEqual(lab.servers(), []);
  });

  const listed = (agent) => batonJson(box, 'list').filter((session) => session.agent === agent);
  const reaches = (terminal, status) =>
    terminal.until(() => listed('cline').find((session) => session.status === status), `the status ${status}`);
  const turnCheckpoint = (terminal, { id }) =>
    terminal.until(
      () => batonJson(box, 'checkpoints', id).find(({ reason }) => reason === 'turn'),
      'a turn checkpoint',
    );

  async function approve(terminal) {
    await terminal.shows(APPROVAL);
    const session = await reaches(terminal, 'waiting');
    terminal.press('y');
    return session;
  }

  it('is listed as it runs, gets a turn checkpoint, is handed on and takes the work back', async () => {
    assert.equal(baton(box, 'setup', 'cline').status, 0);
    const reply = Promise.withResolvers();
    model.script(() => reply.promise, { say: FINDING });
    const first = lab.terminal(['cline', '-i', '--auto-approve', 'false', GOAL]);
    const session = await reaches(first, 'working');
    assert.match(session.title, /^Add discount codes/);
    reply.resolve({ write: join(box.root, 'cart.js'), content: 'export const codes = [];\n' });
    assert.match((await approve(first)).activity, /^editor .*cart\.js$/);
    await first.shows(new RegExp(FINDING));
    const checkpoint = await turnCheckpoint(first, session);
    assert.match(baton(box, 'diff', checkpoint.id).stdout, /cart\.js/);
    assert.deepEqual((await reaches(first, 'idle')).problems, []);
    await first.close();
    await lab.stopServers();

    model.script(readBriefing, { say: OUTCOME });
    const second = resumeInTerminal(lab, session.id, '--in', 'claude');
    await second.shows(new RegExp(OUTCOME));
    for (const words of [GOAL, FINDING, 'cart.js']) assert.ok(model.requests.at(-1).text.includes(words), words);
    const successor = await second.until(
      () => listed('claude').find(({ continues, stop }) => continues === session.key && stop),
      'a linked successor',
    );
    await second.close();

    const third = resumeInTerminal(lab, successor.id, '--in', 'cline');
    const [, news] = await third.shows(/ask it to read (\S+)[^]*Start it now/);
    model.script({ read: news }, { say: LAST_WORD });
    third.press('y', 'Enter');
    await third.shows(new RegExp(FINDING));
    await third.shows(/Auto-approve all disabled/);
    await third.submit(`Read ${basename(news)}`);
    await third.until(() => {
      if (APPROVAL.test(third.screen())) third.press('y');
      return third.screen().includes(LAST_WORD);
    }, 'its answer');
    for (const words of [GOAL, OUTCOME]) assert.ok(model.requests.at(-1).text.includes(words), words);
    assert.deepEqual(
      listed('cline').map(({ id }) => id),
      [session.id],
    );
  });

  it('starts a linked session from a briefing, and asks before it runs a command', async () => {
    const earlier = await startSession(lab, 'claude');
    model.script(readBriefing, { run: 'npm test' }, { say: OUTCOME });
    const terminal = resumeInTerminal(lab, earlier.id, '--in', 'cline');
    await terminal.until(() => {
      const screen = terminal.screen();
      if (APPROVAL.test(screen) && model.requests.length === 1) terminal.press('y');
      return /\$ npm test/.test(screen);
    }, 'the request to run the tests');
    assert.equal((await approve(terminal)).activity, 'npm test');
    await terminal.shows(new RegExp(OUTCOME));
    for (const words of [GOAL, FINDING]) assert.ok(model.requests.at(-1).text.includes(words), words);
    const session = await reaches(terminal, 'idle');
    assert.equal(session.continues, earlier.key);
    assert.equal(batonJson(box, 'show', session.id).lastTest.result, 'fail');
  });

  it('saves each note in the calling session, although one background server serves two projects', async () => {
    const other = { ...box, root: join(box.base, 'blog') };
    writeFile(join(other.root, 'README.md'), '# Blog\n');
    box.git('-C', other.root, 'init');
    for (const project of [box, other]) baton(project, 'init');
    assert.equal(baton(box, 'setup', 'cline', '--user').status, 0);
    const note = (text) => ({ tool: 'baton__add_note', input: { kind: 'finding', text } });
    model.script(note('Of the shop.'), { say: 'Noted.' }, note('Of the blog.'), { say: 'Noted.' });
    const both = 'cline --act "Note the first" && cd "$0" && cline --act "Note the second"';
    const { status, output } = await lab.run(['sh', '-c', both, other.root]);
    assert.equal(status, 0, output);
    assert.equal(lab.servers().length, 1);
    const findings = [box, other].map((project) =>
      batonJson(project, 'list').map(({ id, source }) => [
        source,
        batonJson(project, 'show', id).findings.map(({ summary }) => summary),
      ]),
    );
    assert.deepEqual(findings, [[['cline', ['Of the shop.']]], [['cline', ['Of the blog.']]]], output);
  });

  it('shows a usage limit as the reason why it stopped', async () => {
    model.script({ limitUntil: Math.ceil(Date.now() / 1000) + 3600 });
    await lab.headless('cline', GOAL);
    assert.deepEqual(
      listed('cline').map(({ status, stop }) => [status, stop.reason]),
      [['ended', 'rate_limit']],
    );
  });
});
