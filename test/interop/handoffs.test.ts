import assert from 'node:assert/strict';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { AGENTS } from './support/agentClis';
import { openAgentLab } from './support/agentLab';
import {
  FINDING,
  GOAL,
  hitUsageLimit,
  LAST_REQUEST,
  readBriefing,
  resumeInTerminal,
  startSession,
} from './support/sessions';

const TYPED_SECRET = 'Tr0ub4dor-and-3xyz';
const PRINTED_SECRET = 'q7Lm2Vx9Rt4Kp8Zw';
const OUTCOME = 'Rounding is in place.';
const TURNS = [GOAL, FINDING, LAST_REQUEST];
/** Only the story's file has this heading. */
const STORY_HEADING = '# The story of';

const count = (text, part) => text.split(part).length - 1;
const wayOf = (whole) => (whole ? 'whole conversation' : 'briefing');
const readStory = ({ text }) => ({ read: text.match(/(?<=Whole story: )\S+\.story\.md/g)?.at(-1) });

/** Gemini CLI takes no prompt with a history, and first asks whether to trust the folder of the briefing. */
async function promptGemini(terminal, prompt) {
  await terminal.shows(/Do you trust the following folders/);
  terminal.press('Enter');
  // A prompt that is sent before the history shows goes to the model without it.
  await terminal.shows(new RegExp(FINDING));
  await terminal.shows(/Type your message(?![^]*Do you trust)/);
  await terminal.submit(prompt);
}

describe('handoffs between the real agent CLIs', function () {
  this.timeout(600_000);
  let lab, box, model;

  async function open(projectName) {
    lab = await openAgentLab(projectName);
    ({ box, model } = lab);
  }
  afterEach(() => lab?.close());

  const briefingOf = ({ id }) => baton(box, 'resume', id, '--print').stdout;

  /** A session that a limit stopped, with one secret in a prompt and another in a command's output. */
  async function stoppedSession(agent) {
    const scripts = { pretest: `echo PAYMENT_API_KEY=${PRINTED_SECRET}`, test: 'node --test' };
    box.write('package.json', JSON.stringify({ type: 'module', scripts }));
    const prompt = `${GOAL} Use DB_PASSWORD=${TYPED_SECRET} for the database.`;
    const session = await startSession(lab, agent, { prompt });
    for (const secret of [TYPED_SECRET, PRINTED_SECRET]) assert.ok(model.requests.at(-1).text.includes(secret));
    await hitUsageLimit(lab, agent, session);
    return session;
  }

  /** Runs `baton resume` as a user does. No read is approved, so one that the agent asks about fails the test. */
  async function takeOver(session, agent, whole) {
    model.script(...(whole ? [] : [readBriefing]), readStory, { say: OUTCOME });
    const terminal = resumeInTerminal(lab, session.id, '--in', agent, ...(whole ? ['--whole'] : []));
    if (whole) await terminal.shows(/the copy ends here/);
    if (whole && agent === 'gemini') await promptGemini(terminal, 'Please carry on.');
    await terminal.shows(new RegExp(OUTCOME));
    const successor = await terminal.until(() => {
      const found = batonJson(box, 'list').find((each) => each.agent === agent && each.continues === session.key);
      return found && briefingOf(found).includes(OUTCOME) && found;
    }, 'a linked successor with its reply');
    await terminal.close();
    return successor;
  }

  /** Resumes the first agent's own session from its successor's, and gives the model's two requests. */
  async function handBack(successor, agent) {
    const { mode, briefingFile } = batonJson(box, 'resume', successor.id, '--in', agent, '--dry-run');
    assert.equal(mode, 'native');
    model.script(agent === 'gemini' ? { read: briefingFile } : readBriefing, { say: 'Back at work.' });
    const terminal = resumeInTerminal(lab, successor.id, '--in', agent);
    if (agent === 'gemini') await promptGemini(terminal, 'Read the news.');
    await terminal.shows(/Back at work\./);
    return model.requests.map(({ text }) => text);
  }

  for (const first of Object.keys(AGENTS)) {
    for (const next of Object.keys(AGENTS).filter((name) => name !== first)) {
      for (const whole of [false, true]) {
        it(`goes from ${first} to ${next} by ${wayOf(whole)}, and back`, async () => {
          await open();
          assert.equal(baton(box, 'init').status, 0);
          const session = await stoppedSession(first);
          const successor = await takeOver(session, next, whole);

          const [told, withStory] = model.requests.slice(whole ? 0 : 1);
          assert.equal(told.agent, next);
          for (const fact of [...TURNS, 'cart.test.js', 'npm test']) assert.ok(told.text.includes(fact), fact);
          if (whole) assert.ok(told.text.includes('PAYMENT_API_KEY=[masked]'), 'the command’s output');
          assert.deepEqual(
            [told, withStory].map(({ text }) => text.includes(STORY_HEADING)),
            [false, true],
          );
          for (const { text } of model.requests) {
            for (const secret of [TYPED_SECRET, PRINTED_SECRET]) assert.ok(!text.includes(secret), secret);
          }

          assert.equal(batonJson(box, 'list').length, 2);
          // The line that names the session repeats the start of the first request.
          const briefing = briefingOf(successor).replace(/^Session: .*/m, '');
          for (const turn of [...TURNS, OUTCOME]) assert.equal(count(briefing, turn), 1, `${turn}\n${briefing}`);
          assert.doesNotMatch(briefing, /Baton copied|\[Baton:/);

          const [remembered, withNews] = await handBack(successor, first);
          assert.ok(remembered.includes(FINDING), 'the first agent has its own history');
          assert.deepEqual([remembered.includes(OUTCOME), withNews.includes(OUTCOME)], [false, true]);
          assert.equal(count(withNews, FINDING), count(remembered, FINDING));
        });
      }
    }
  }

  for (const whole of [false, true]) {
    it(`lets Claude Code read a story outside the project, by ${wayOf(whole)}`, async () => {
      await open();
      await takeOver(await stoppedSession('codex'), 'claude', whole);
      assert.ok(readStory(model.requests.at(-1)).read.startsWith(box.home));
      assert.ok(model.requests.at(-1).text.includes(STORY_HEADING));
    });
  }

  it('gives Claude Code a whole conversation in a project whose path is over 200 characters', async () => {
    await open(join('long-'.repeat(24), 'path-'.repeat(24), 'shop'));
    const session = await stoppedSession('codex');
    // Claude Code makes its own folder for the project, whose name ends in a hash.
    model.script();
    await lab.headless('claude', 'Something else.');
    await takeOver(session, 'claude', true);
    for (const turn of TURNS) assert.ok(model.requests[0].text.includes(turn), turn);
    assert.equal(batonJson(box, 'list').length, 3);
  });
});
