import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { assertHolds, assertLacks, SAVED_HEADINGS, sectionOf } from '../support/briefings';
import { claudeProjectFolder } from '../support/claudeRows';
import { batonJson } from '../support/cli';
import { FIXTURES, sandbox } from '../support/sandbox';

const briefing = (box, ...args) => batonJson(box, 'resume', '--print', ...args).text;
const lastRequest = (box) => sectionOf(briefing(box), 'Last request');
const listed = (box, field) => batonJson(box, 'list').map((session) => session[field]);
const changed = ({ files }) => files.filter(({ modified }) => modified).map(({ path }) => path);

function quotesWithoutLabel(box, words) {
  const text = briefing(box);
  assertHolds(text, [words]);
  assertLacks(text, SAVED_HEADINGS);
}

/** Each folder of the fixtures is a home with one model-written session. */
const CASES = {
  'bare-last-request': (box) =>
    assert.match(sectionOf(briefing(box), 'The reply that it answers'), /1\. a coupons table/),
  'claude-advisor-tokens': (box) => assert.equal(batonJson(box, 'show').context.used, 91_000),
  'claude-decline-feedback': (box) =>
    assert.match(lastRequest(box), /Never run migrations against the staging database\.$/),
  'claude-rewind'(box) {
    const text = briefing(box);
    assertLacks(text, ['floats']);
    assert.equal(sectionOf(text, 'Last request'), '> Add a test for the discount.');
  },
  'claude-workflow-subagents': (box) => assert.deepEqual(changed(batonJson(box, 'show')), ['cart.ts']),
  'codex-goal'(box) {
    const { goal, lastRequest } = batonJson(box, 'show');
    assert.deepEqual([goal, lastRequest], Array(2).fill('Move every price to integer cents.'));
  },
  'codex-imported-copy'(box) {
    const folder = claudeProjectFolder(box.home, box.root);
    const original = join(folder, fs.readdirSync(folder)[0]);
    const ledger = join(box.home, '.codex', 'external_agent_session_imports.json');
    const [record] = JSON.parse(fs.readFileSync(ledger, 'utf8')).records;
    fs.writeFileSync(ledger, JSON.stringify({ records: [{ ...record, source_path: original }] }));
    assert.deepEqual(listed(box, 'source'), ['claude-code']);
    fs.rmSync(original);
    assert.deepEqual(listed(box, 'source'), ['codex']);
  },
  'codex-thread-in-two-files'(box) {
    const detail = batonJson(box, 'show');
    assert.deepEqual(
      [detail.goal, changed(detail), detail.problems],
      ['Add a discount field. Never touch src/legacy.', ['discount.ts', 'discount.test.ts'], []],
    );
    assert.deepEqual(listed(box, 'id'), [detail.id]);
  },
  'context-full-drops-last-reply': (box) => assertHolds(briefing(box), ['fresh session', 'Next, port src/tax.ts.']),
  'continue-after-long-turn': (box) =>
    assert.equal(lastRequest(box), '> Now move the invoices to the new queue.\n> (and then) continue'),
  'declined-tool-feedback': (box) =>
    assert.match(lastRequest(box), /Never change the cart on this branch; open a ticket for it\.$/),
  'delegated-thread-not-listed': (box) => assert.deepEqual(listed(box, 'title'), ['Look into the failing deploy.']),
  'edits-outside-workspace': (box) =>
    assert.match(
      sectionOf(briefing(box), 'Changed files'),
      /^- src\/client\.ts\n- .*sdk.src.index\.ts \(outside the checkout\)$/,
    ),
  'false-dead-end': (box) => quotesWithoutLabel(box, 'abandoned carts'),
  'hook-text-as-prompt': (box) => assert.equal(lastRequest(box), '> Add a sitemap.'),
  'last-reply-cut'(box) {
    for (const budget of ['2048', '8192']) {
      assert.match(sectionOf(briefing(box, '--budget', budget), 'Last reply'), /release branch still has to be pushed/);
    }
  },
  'narration-as-decision': (box) => quotesWithoutLabel(box, 'The import finished.'),
  'over-masking'(box) {
    const { text, masked } = batonJson(box, 'resume', '--print');
    assertHolds(text, ['AtomicU128 or pass the counter', '/var/folders/7k/q3zvh0m91xbd4tw8r2c5y6nf0000gn/']);
    assert.equal(masked, 0);
  },
  'pasted-plan'(box) {
    assert.deepEqual(listed(box, 'title'), ['Gift cards']);
    quotesWithoutLabel(box, 'Add the gift card table.');
  },
  'pasted-text-as-instruction': (box) => quotesWithoutLabel(box, 'for more information about a command'),
  'prompt-beside-tool-result': (box) => assert.match(lastRequest(box), /It only hangs on the staging box\.$/),
  'question-answers': (box) => assert.match(lastRequest(box), /Which store should back the queue\?\) Postgres$/),
  'queued-prompt': (box) => assert.match(lastRequest(box), /Always add a new migration, never edit an old one\.$/),
  'slash-command-goal'(box) {
    const { title, goal } = batonJson(box, 'show');
    assert.deepEqual([title, goal], Array(2).fill('Fix the rounding error in the tax total.'));
  },
  'stale-goal': (box) => quotesWithoutLabel(box, '## Last request\n> Go on with the API part of the refunds.'),
  'stop-reason-unknown': (box) => assert.equal(batonJson(box, 'show').stopReason, 'completed'),
  'superseded-decision': (box) => quotesWithoutLabel(box, '## Last reply\n> I have reverted the deferred loading'),
  'throttle-not-usage-limit': (box) =>
    assert.match(briefing(box), /taking over from claude, which stopped on an error\./),
};

describe('reading sessions that are easy to misread', () => {
  it('has a check for each fixture', () =>
    assert.deepEqual(Object.keys(CASES).toSorted(), fs.readdirSync(join(FIXTURES, 'reading')).toSorted()));

  for (const [name, check] of Object.entries(CASES)) {
    it(name, () => {
      const box = sandbox();
      box.install(`reading/${name}`, box.home);
      check(box);
    });
  }
});
