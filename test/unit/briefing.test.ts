import assert from 'node:assert/strict';
import { composeBriefing, composeNews } from '../../src/render/briefing/compose';
import { describeDrift } from '../../src/render/drift';
import {
  agent,
  assertHolds,
  assertLacks,
  brief,
  DIGEST,
  edit,
  failing,
  inputOf,
  many,
  memoryOf,
  note,
  plan,
  ran,
  SAVED_HEADINGS,
  sectionOf,
  timesIn,
  user,
} from '../support/briefings';
import { fakeSecrets, seededRandom } from '../support/secrets';

const drifted = (fields) => describeDrift({ newCommits: [], changed: [], gone: [], testOutdated: false, ...fields });

const SPOKEN = [
  user('Add retries to checkout. Never touch src/legacy.'),
  agent('I chose exponential backoff. I tried a global lock, but it deadlocked.'),
  edit('src/retry.ts'),
  plan('Document the limits'),
  failing('not ok 1 - gives up\n  error: expected 3 attempts\n# pass 4\n# fail 1'),
  user('Fix the last test.'),
  agent('The counter starts at one.'),
];
const SAVED = [
  note('instruction', 'Log every attempt.', { author: 'user' }),
  note('decision', 'Three attempts', { rationale: 'the gateway allows no more' }),
  note('dead-end', 'A queue in Redis'),
];
const WORK = [...SAVED, ...SPOKEN];
const ESSENTIALS = [
  'Add retries to checkout.',
  'Log every attempt.',
  'Three attempts',
  'A queue in Redis',
  'src/retry.ts',
  'gives up',
  'Document the limits',
  'Fix the last test.',
];

describe('briefing', () => {
  it('reads as a handover', () => {
    const stopped = { kind: 'turn_end', reason: 'rate_limit' };
    const { text } = brief([...WORK, stopped], { budget: 2048, notes: ['Ask me before the release.'], branch: 'main' });
    assert.equal(
      text.replace(/<!-- baton:\w+ -->\n$/, ''),
      `# Briefing (baton-handoff-${DIGEST})
You are taking over from codex, which hit a usage limit.
The branch is main.

## The user's notes
> Ask me before the release.

## Standing instructions
- Log every attempt.

## Decisions
- Three attempts (why: the gateway allows no more)

## Dead ends
- A queue in Redis

## Last request
> Fix the last test.

## Last reply
> The counter starts at one.

## Failing test
> \`npm test\` failed (4 of 5 passed)
> gives up: error: expected 3 attempts

## Open todos
- Document the limits

## Changed files
- src/retry.ts

## The story
1. First request: Add retries to checkout. Never touch src/legacy.
Agent: I chose exponential backoff. I tried a global lock, but it deadlocked.

---
Whole story: /briefings/s1.story.md
`,
    );
  });

  it('calls nothing that was only said a goal, an instruction, a decision or a dead end', () => {
    const { text } = brief(SPOKEN);
    assertHolds(text, ['Never touch src/legacy.', 'I chose exponential backoff.']);
    assertLacks(text, SAVED_HEADINGS);
  });

  it('keeps a long request whole where it fits, and once', () => {
    const requirements = many(40, (n) => `Requirement ${n}: the export has a column for field ${n} of an order.`);
    const { text, leftOut } = brief([user(requirements.join('\n')), agent('Starting.')]);
    assertHolds(text, requirements);
    assert.deepEqual([leftOut, timesIn(text, 'Requirement 7:')], [[], 1]);
  });

  it('gives everything essential room at 2 KB when all is too long, and says what it left out', () => {
    const padding = 'and so on '.repeat(500);
    const { text, leftOut } = brief(
      [
        user(`Add retries to checkout. ${padding}`),
        ...many(300, (n) => edit(`src/generated/file${n}.ts`)),
        ...many(100, (n) => agent(`I chose name${n} for the helper.`)),
        ...WORK,
        plan('Document the limits', ...many(80, (n) => `Chore ${n}`)),
        user(`Fix the last test. ${padding}`),
      ],
      { budget: 2048, notes: [`Read this first. ${padding}`], drift: drifted({ testOutdated: true }) },
    );
    assertHolds(text, [...ESSENTIALS, 'Read this first.', 'older than the last edit', `Left out: ${leftOut[0]}`]);
    assert.ok(leftOut.some((what) => /^\d+ changed files$/.test(what)));
  });

  it('gives the latest remarks of a turn that was cut off, and no system text', () => {
    const talk = many(30, (n) => agent(`Message ${n}. ${'More. '.repeat(100)}`));
    const { text } = brief([...WORK, ...talk, { kind: 'system', text: 'A reminder' }]);
    assertHolds(text, [...ESSENTIALS, 'Message 29.', 'Message 28.']);
    assertLacks(text, ['Message 5.', 'A reminder']);
  });

  it('advises a fresh session from 80% of the context, and keeps the last reply', () => {
    const [below, at] = [799, 800].map((used) => brief([...WORK, { kind: 'context', used, total: 1000 }]));
    assert.deepEqual([below.preferFresh, at.preferFresh], [false, true]);
    assertHolds(at.text, [...ESSENTIALS, '80% full', 'fresh session', 'The counter starts at one.']);
  });

  it("holds the working memory, with the user's decisions first in line", () => {
    const bodies = [
      note('task', 'Ship it', { percent: 40 }),
      note('decision', 'Use cents', { rationale: 'no rounding', author: 'user' }),
      ...many(200, (n) => note('decision', `Minor choice ${n}`)),
      note('finding', 'Off by one', { file: 'src/a.ts', line: 7 }),
      note('progress', 'Parser done'),
      note('next', 'Profile it'),
    ];
    assertHolds(brief(bodies, { budget: 2048, background: ['Phase 2 of the plan'] }).text, [
      'Ship it (40% done)',
      'Use cents (why: no rounding)',
      'Minor choice 199',
      'Off by one (src/a.ts:7)',
      'Profile it',
      'Phase 2 of the plan',
    ]);
    assert.equal(sectionOf(brief(bodies).text, 'Done so far'), '- Parser done');
  });

  it('does not pass file changes off as conversation', () => {
    const { text } = brief([{ ...edit('plan.md'), summary: 'phase 2' }]);
    assertHolds(text, ['## Latest file changes\n- Changed plan.md: phase 2\n']);
  });

  it('names changed files outside the checkout, but not those only read, nor its own', () => {
    const outside = (path, action = 'modify') => ({ kind: 'file', action, path, outside: true });
    const bodies = [outside('/sdk/index.ts'), outside('/sdk/read.ts', 'read'), outside('/a/.agent-trace/baton/x.md')];
    assert.equal(sectionOf(brief(bodies).text, 'Changed files'), '- /sdk/index.ts (outside the checkout)');
  });

  describe('along a chain', () => {
    const handover = user(brief(WORK).text);
    const third = (...bodies) => {
      const gemini = [handover, user('Always log the delay.'), edit('src/log.ts')];
      const memory = memoryOf({ claude: WORK, gemini, codex: [handover, ...bodies] });
      return brief([], { memory, earlier: ['claude', 'gemini'] }).text;
    };

    it('tells a third agent once what the first was told', () => {
      const text = third(edit('src/cart.ts'));
      assertHolds(text, [...ESSENTIALS, 'Always log the delay.', 'src/log.ts', 'src/cart.ts', 'claude and gemini']);
      assert.equal(timesIn(text, 'Never touch src/legacy.'), 1);
    });

    it('drops a failure and a plan that a later agent settled, and tells a reversal in order', () => {
      const text = third(
        ran('npm test'),
        plan('Release'),
        user('You can touch src/legacy now.'),
        user('Now release it.'),
      );
      assertLacks(text, ['gives up', 'Document the limits']);
      assert.match(sectionOf(text, 'The story'), /Never touch src\/legacy[^]*You can touch src\/legacy now/);
    });

    it('tells the first agent only what happened since', () => {
      const memory = memoryOf({ gemini: [user('Always log it.'), edit('src/log.ts'), agent('Logging is in.')] });
      const rest = { notes: ['Release on Friday.'], drift: drifted({ gone: ['a.ts'] }) };
      const input = inputOf(WORK, { ...rest, later: [{ agent: 'gemini', memory }] });
      const news = ['gemini', 'User: Always log it.', 'src/log.ts', 'Logging is in.', 'Release on Friday.', 'a.ts'];
      assertHolds(composeBriefing(input).text, news);
      assertHolds(composeNews(input).text, news);
      assertLacks(composeNews(input).text, ['exponential']);
      assert.equal(composeNews(inputOf(WORK, { notes: [' \n'] })), undefined);
    });
  });

  describe('masking', () => {
    it('hides a value that was labelled as a secret elsewhere in the session', () => {
      const value = ['plum', 7, 'tree'].join('');
      const bodies = [SPOKEN[0], ran('cat .env', `DB_PASSWORD=${value}`), user(`Connect with ${value}.`)];
      assertHolds(brief(bodies).text, ['Connect with [masked].']);
    });

    it('masks secrets wherever they come from, and counts them', () => {
      for (const { text: secret, value } of fakeSecrets(seededRandom(5))) {
        const { text, masked } = brief(
          [user(`Deploy. ${secret}`), note('instruction', secret), note('dead-end', secret)],
          {
            notes: [secret],
            background: [secret],
            drift: drifted({ newCommits: [`abc1234 ${secret}`] }),
          },
        );
        assert.ok(!text.includes(value), text);
        assert.ok(masked >= 6 && masked === timesIn(text, '[masked]'), text);
        assertHolds(text, [`${masked} secrets masked.`]);
      }
    });

    it('masks a secret that an escape code splits', () => {
      const { text: secret, value } = fakeSecrets(seededRandom(5)).find(({ name }) => name === 'AWS id');
      const split = `${secret.slice(0, 3)}\x1b[0m${secret.slice(3)}`;
      assertLacks(brief([user(split)], { drift: drifted({ changed: [split] }) }).text, [value]);
    });
  });
});
