import assert from 'node:assert/strict';
import { join } from 'node:path';
import { batonJson, CLI } from '../../support/cli';

export const GOAL = 'Add discount codes to the cart. Never change the prices in catalog.js.';
export const FINDING = 'The discount is not rounded to whole cents yet.';
export const LAST_REQUEST = 'Now fix the rounding.';
const FAILING_TEST =
  "import test from 'node:test';\ntest('rounds to whole cents', () => { throw new Error('899.1'); });\n";

export const resumeInTerminal = (lab, ...args) => lab.terminal([process.execPath, CLI, 'resume', ...args]);

/** One finished turn that writes a test and sees it fail. */
export async function startSession(lab, agent, { cwd = lab.box.root, prompt = GOAL } = {}) {
  lab.model.script({ write: join(cwd, 'cart.test.js'), content: FAILING_TEST }, { run: 'npm test' }, { say: FINDING });
  const { status, output } = await lab.headless(agent, prompt, { cwd });
  assert.equal(status, 0, output);
  const sessions = batonJson(lab.box, 'list');
  assert.equal(sessions.length, 1);
  return sessions[0];
}

export async function hitUsageLimit(lab, agent, { id, cwd }) {
  const limitUntil = Math.ceil(Date.now() / 60_000 + 60) * 60;
  lab.model.script({ limitUntil });
  if (agent === 'gemini') {
    // It records the cause only in a terminal, once the user has chosen to stop.
    const terminal = lab.terminal(['gemini', '--resume', id], cwd);
    await terminal.shows(new RegExp(FINDING));
    await terminal.submit(LAST_REQUEST);
    await terminal.shows(/2\. Stop/);
    await terminal.until(() => {
      if (/2\. Stop/.test(terminal.screen())) terminal.press('2');
      return /API Error/.test(terminal.screen());
    }, 'the error');
    await terminal.close();
  } else {
    await lab.headless(agent, LAST_REQUEST, { resume: id, cwd });
  }
  const { stop } = batonJson(lab.box, 'list').find((session) => session.id === id);
  assert.equal(stop?.reason, 'rate_limit');
  if (agent === 'codex') assert.equal(stop.resetsAt, new Date(limitUntil * 1000).toISOString());
}

/** The model's step that reads the briefing which it was last pointed to. */
export const readBriefing = ({ text }) => ({ read: text.match(/\S*baton-handoff-[\w-]+\.md/g)?.at(-1) });
