import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { codex } from '../../src/sources/tools/codex';
import { baton, batonJson } from '../support/cli';
import { storeOf } from '../support/repositories';
import { until } from '../support/sandbox';
import { catalogOf, scopeOf } from '../support/sources';
import { AGENTS } from './support/agentClis';
import { openAgentLab } from './support/agentLab';
import { FINDING, GOAL, hitUsageLimit, readBriefing, resumeInTerminal, startSession } from './support/sessions';

/** What the next agent has to learn, none of which is on its command line. */
const FACTS = ['Add discount codes to the cart', 'Never change the prices', 'cart.test.js', 'npm test', FINDING];

describe('the real agent CLIs', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openAgentLab();
    ({ box, model } = lab);
  });
  afterEach(() => lab?.close());

  const list = () => batonJson(box, 'list');

  /** Runs `baton resume` in a terminal. The model does as its prompt says; no question is answered for it. */
  async function followBriefing(args, ...steps) {
    model.script(readBriefing, ...steps, { say: 'Taken over.' });
    const terminal = resumeInTerminal(lab, ...args);
    await terminal.shows(/Taken over\./);
    const [before, after] = model.requests;
    return { terminal, before: before.text, after: after.text, agent: after.agent };
  }

  function assertLearnedFacts({ before, after }) {
    for (const fact of FACTS) assert.ok(after.includes(fact), `the model was not told "${fact}"`);
    assert.ok(!before.includes(FINDING), 'the facts must come from the briefing');
  }

  for (const [agent, { source, ready }] of Object.entries(AGENTS)) {
    const [next, other] = [1, 2].map((step) => Object.keys(AGENTS)[(Object.keys(AGENTS).indexOf(agent) + step) % 3]);

    describe(agent, () => {
      it('has the session that it just wrote listed, and continues it by its own resume', async () => {
        const session = await startSession(lab, agent);
        assert.deepEqual([session.source, session.agent, session.cwd], [source, agent, box.root]);
        const detail = batonJson(box, 'show', session.id);
        assert.deepEqual([detail.goal, detail.stopReason, detail.problems], [GOAL, 'completed', []]);
        assert.deepEqual(
          detail.files.map(({ path, modified }) => [path, modified]),
          [['cart.test.js', true]],
        );
        assert.deepEqual([detail.lastTest.command, detail.lastTest.result], ['npm test', 'fail']);
        assert.ok(detail.context.used >= 12_000);

        const launch = batonJson(box, 'resume', session.id, '--dry-run');
        assert.deepEqual([launch.command, launch.mode, launch.cwd], [agent, 'native', box.root]);
        model.script({ say: 'Rounded now.' });
        const terminal = resumeInTerminal(lab, session.id);
        await terminal.shows(new RegExp(FINDING));
        await terminal.shows(ready);
        await terminal.submit('Please go on.');
        await terminal.shows(/Rounded now\./);
        for (const remembered of [GOAL, FINDING]) assert.ok(model.requests[0].text.includes(remembered));
        await terminal.until(
          () => baton(box, 'resume', session.id, '--print').stdout.includes('Rounded now.'),
          'the new turn',
        );
        assert.deepEqual(
          list().map(({ id }) => id),
          [session.id],
        );
      });

      it('is working while the model thinks, and idle once it has answered', async () => {
        let answer;
        model.script(() => new Promise((resolve) => (answer = resolve)));
        const terminal = lab.terminal([agent, ...(agent === 'gemini' ? ['-i'] : []), GOAL]);
        await terminal.until(() => answer && list()[0]?.status === 'working', 'a working session');
        answer({ say: FINDING });
        await terminal.until(() => list()[0].status === 'idle', 'an idle session');
      });

      it(`stops at a usage limit and is continued in ${next}`, async () => {
        assert.equal(baton(box, 'init').status, 0);
        const session = await startSession(lab, agent);
        await hitUsageLimit(lab, agent, session);
        assert.notEqual(batonJson(box, 'resume', session.id, '--dry-run').command, agent);
        const handoff = await followBriefing([session.id, '--in', next]);
        assert.equal(handoff.agent, next);
        assertLearnedFacts(handoff);
        const successor = await handoff.terminal.until(
          () => list().find(({ id }) => id !== session.id),
          'the new session',
        );
        assert.deepEqual([successor.agent, successor.continues], [next, session.key]);
        assert.equal(batonJson(box, 'show', successor.id).goal, GOAL);
      });

      it(`is continued by ${other} in the worktree that it ran in`, async () => {
        const worktree = join(box.base, 'feature');
        box.git('worktree', 'add', worktree);
        lab.trust(worktree);
        assert.equal(baton(box, 'init').status, 0);
        const session = await startSession(lab, agent, { cwd: worktree });
        assert.equal(session.worktree, 'feature');
        const handoff = await followBriefing([session.id, '--in', other]);
        assertLearnedFacts(handoff);
        const successor = await handoff.terminal.until(
          () => list().find(({ id }) => id !== session.id),
          'the new session',
        );
        assert.deepEqual([successor.agent, successor.cwd], [other, worktree]);
      });
    });
  }

  it('tells a third agent what the first was told, and the first what the others did', async () => {
    const first = await startSession(lab, 'codex');
    const edit = { write: join(box.root, 'rounding.js'), content: 'export const round = Math.round;\n' };
    const { args } = batonJson(box, 'resume', first.id, '--in', 'claude', '--dry-run');
    model.script(edit, { say: 'Rounding is in place.' });
    await lab.headless('claude', args[0]);
    const second = list().find(({ agent }) => agent === 'claude');

    const third = await followBriefing([second.id, '--in', 'gemini']);
    for (const fact of ['Never change the prices', 'rounding.js']) assert.ok(third.after.includes(fact), fact);
    await third.terminal.close();

    const back = await followBriefing([first.id, '--in', 'codex']);
    assert.ok(back.before.includes(FINDING) && !back.before.includes('rounding.js'));
    assert.ok(back.after.includes('rounding.js'));
  });

  it('notices that a Codex process was killed', async () => {
    model.script(() => new Promise(() => undefined));
    const terminal = lab.terminal(['codex', GOAL]);
    await terminal.until(() => model.requests.length > 0 && list()[0]?.status === 'working', 'a working session');
    // As in the editor, one finder sees it before and after: the lock file itself stays behind.
    const finder = catalogOf(codex, scopeOf(box));
    const presence = async () => (await finder.scan()).sessions[0].liveness.presence;
    assert.equal(await presence(), 'running');
    await terminal.close();
    await until(async () => (await presence()) === 'gone', 'its process to be missed');
  });

  describe('Gemini’s clean-up', () => {
    /** A resume with a prompt always leaves the stub that makes the next start delete the session. */
    async function provokeCleanUp({ id }) {
      model.script({ say: 'In the stub.' });
      const terminal = lab.terminal(['gemini', '--resume', id, '-i', 'Go on.']);
      await terminal.shows(/In the stub\./);
      await terminal.close();
      await lab.headless('gemini', 'Something else.');
    }

    it('deletes a resumed session, which Baton still lists, resumes and has a copy of', async () => {
      const session = await startSession(lab, 'gemini');
      const { hazard } = batonJson(box, 'resume', session.id, '--dry-run');
      const original = fs.readFileSync(hazard.files[0]);
      const terminal = resumeInTerminal(lab, session.id);
      await terminal.shows(new RegExp(FINDING));
      await terminal.close();
      await provokeCleanUp(session);
      assert.ok(!fs.existsSync(hazard.files[0]), 'Gemini no longer deletes the session: the warning can go');

      assert.equal(list().find(({ id }) => id === session.id)?.transcriptGone, true);
      const handoff = await followBriefing([session.id, '--in', 'gemini']);
      assertLearnedFacts(handoff);
      await handoff.terminal.close();

      const store = storeOf(box);
      const copy = join(
        store,
        fs.readdirSync(store, { recursive: true }).find((path) => /originals.+\.jsonl$/.test(path)),
      );
      assert.deepEqual(fs.readFileSync(copy), original);
      model.script();
      await lab.headless('gemini', 'Where were we?', { args: ['--session-file', copy] });
      assert.ok(model.requests[0].text.includes(FINDING));
    });

    it('leaves the session alone after `baton setup gemini`', async () => {
      const session = await startSession(lab, 'gemini');
      const [transcript] = batonJson(box, 'resume', session.id, '--dry-run').hazard.files;
      assert.equal(baton(box, 'setup', 'gemini').status, 0);
      assert.equal(batonJson(box, 'resume', session.id, '--dry-run').hazard, undefined);
      await provokeCleanUp(session);
      assert.ok(fs.existsSync(transcript));
    });
  });
});
