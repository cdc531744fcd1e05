import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { composeBriefing, composeNews, MIN_BUDGET, type BriefingInput } from '../../src/session/briefing/compose';
import { describeDrift } from '../../src/session/drift';
import type { EntryBody } from '../../src/session/entry';
import { handedOver, handoffTag } from '../../src/session/handoff';
import { StateBuilder } from '../../src/session/stateBuilder';
import { byteLength, printable } from '../../src/session/text';
import { fakeSecrets, seededRandom } from '../support/secrets';

const DIGEST = '0123456789ab';
const NO_DRIFT = { newCommits: [], changed: [], gone: [], testOutdated: false };

const user = (text: string): EntryBody => ({ kind: 'prompt', text });
const agent = (text: string): EntryBody => ({ kind: 'reply', text });
const edit = (path: string): EntryBody => ({ kind: 'file', action: 'modify', path });
const plan = (...texts: string[]): EntryBody => ({
  kind: 'plan',
  todos: texts.map((text) => ({ text, status: 'pending' })),
});
const failing = (output: string): EntryBody => ({ kind: 'command', command: 'npm test', output, failed: true });
const many = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));

function stateOf(...bodies: EntryBody[]) {
  const builder = new StateBuilder();
  bodies.forEach((body, index) => builder.add({ ...body, key: String(index), at: null }));
  return builder.build();
}

const inputOf = (bodies: EntryBody[], rest: Partial<BriefingInput> = {}): BriefingInput => ({
  session: { source: 'codex', id: 's1', agent: 'codex', title: 'Retries', updatedAt: '2026-03-02T10:00:00.000Z' },
  tag: handoffTag(DIGEST),
  state: stateOf(...bodies),
  notes: [],
  earlier: [],
  later: [],
  drift: null,
  background: [],
  fullRecord: '/records/s1.jsonl',
  budget: 8192,
  ...rest,
});
const brief = (...args: Parameters<typeof inputOf>) => composeBriefing(inputOf(...args));

function assertHolds(text: string, parts: string[]) {
  assert.deepEqual(
    parts.filter((part) => !text.includes(part)),
    [],
    text,
  );
}

const WORK = [
  user('Add retries to checkout.'),
  user('Never touch src/legacy.'),
  agent('I chose exponential backoff. I tried a global lock, but it deadlocked.'),
  edit('src/retry.ts'),
  plan('Document the limits'),
  failing('not ok 1 - gives up\n  error: expected 3 attempts\n# pass 4\n# fail 1'),
  user('Fix the last test.'),
  agent('The counter starts at one.'),
];
const EIGHT_KINDS = [
  'Add retries to checkout.',
  'Never touch src/legacy.',
  'exponential backoff',
  'a global lock',
  'src/retry.ts',
  'gives up: error: expected 3 attempts',
  'Document the limits',
  'Fix the last test.',
];

describe('briefing', () => {
  const paste = (lines: number) => many(lines, (n) => `    at größe${n} (src/app/module${n}.ts:${n}:7)`).join('\n');

  it('keeps a long goal whole where it fits, and once', () => {
    const requirements = many(
      40,
      (n) => `Requirement ${n}: the export has a column for field number ${n} of an order.`,
    );
    const { text, leftOut } = brief([user(requirements.join('\n')), agent('Starting.')]);
    assertHolds(text, [...requirements, '(the goal, above)']);
    assert.deepEqual(leftOut, []);
  });

  it('keeps the request that follows a paste, and says that it cut the middle', () => {
    const asked = (lines: number) => [user('Add retries.'), user(`It crashed:\n${paste(lines)}\nWhy on startup?`)];
    for (const budget of [2048, 8192]) {
      const { text, leftOut } = brief(asked(300), { budget });
      assertHolds(text, ['It crashed:', 'Why on startup?']);
      assert.deepEqual([leftOut, text.includes('\ufffd')], [['part of the last request'], false]);
    }
    assert.match(
      brief(asked(1000), { budget: 32_000 }).text,
      /\[… about \d+ characters left out …\][^]*Why on startup\?/,
    );
    assertHolds(brief([...asked(300), agent('Looking.'), user('continue')]).text, ['Why on startup?']);
  });

  it('reads as a handover', () => {
    const stopped: EntryBody = { kind: 'turn_end', reason: 'rate_limit' };
    assert.equal(
      brief([...WORK, stopped], { budget: 2048, notes: ['Ask me before the release.'] }).text,
      `# Briefing (baton-handoff-${DIGEST})
You are taking over from codex, which hit a usage limit.

## The user's notes
> Ask me before the release.

## Goal
> Add retries to checkout.

## Last request
> Fix the last test.

## Standing instructions
- Never touch src/legacy.

## Decisions
- I chose exponential backoff.

## Dead ends
- I tried a global lock, but it deadlocked.

## Failing test
> \`npm test\` failed (1 of 5 failing)
> gives up: error: expected 3 attempts

## Open todos
- Document the limits

## Changed files
- src/retry.ts

## Latest conversation
- User: (the goal, above)
- User: Never touch src/legacy.
- Agent: I chose exponential backoff. I tried a global lock, but it deadlocked.
- User: (the last request, above)
- Agent: The counter starts at one.

---
Full record: /records/s1.jsonl
`,
    );
  });

  it('gives all eight kinds room at 2 KB when everything is too long, and says what it left out', () => {
    const padding = 'and so on '.repeat(500);
    const { text, leftOut } = brief(
      [
        user(`Add retries to checkout. ${padding}`),
        ...many(300, (n) => edit(`src/generated/file${n}.ts`)),
        ...many(100, (n) => agent(`I chose name${n} for the helper. I tried flag${n}, but the build broke.`)),
        ...WORK.slice(1),
        plan('Document the limits', ...many(80, (n) => `Chore ${n}`)),
        user(`Fix the last test. ${padding}`),
      ],
      { budget: 2048, notes: [`Read this first. ${padding}`], drift: { ...NO_DRIFT, testOutdated: true } },
    );
    assertHolds(text, [...EIGHT_KINDS, 'Read this first.', 'older than the last edit', `Left out: ${leftOut[0]}`]);
    assert.ok(leftOut.some((what) => /^\d+ changed files$/.test(what)));
  });

  it('fills the rest with the latest conversation, without system messages', () => {
    const talk = many(30, (n) => agent(`Message ${n}. ${'More. '.repeat(100)}`));
    const { text } = brief([...WORK, ...talk, { kind: 'system', text: 'A reminder' }]);
    assertHolds(text, [...EIGHT_KINDS, 'Message 29.', 'Message 20.']);
    assert.ok(byteLength(text) > 8000 && !text.includes('Message 5.') && !text.includes('A reminder'));
  });

  it('gives the summary only from 80% of the context', () => {
    const [below, at] = [799, 800].map((used) => brief([...WORK, { kind: 'usage', used, total: 1000 }]));
    assert.deepEqual([below.preferFresh, at.preferFresh], [false, true]);
    assertHolds(below.text, ['The counter starts at one.']);
    assertHolds(at.text, [...EIGHT_KINDS, '80% full', 'fresh session']);
    assert.ok(!at.text.includes('Latest conversation'));
  });

  it("holds the working memory, with the user's decisions first in line", () => {
    const note = (note, author: 'user' | 'agent' = 'agent'): EntryBody => ({ kind: 'note', note, author });
    const bodies = [
      note({ kind: 'task', text: 'Ship it', percent: 40 }),
      note({ kind: 'decision', text: 'Use cents', rationale: 'no rounding' }, 'user'),
      ...many(200, (n) => note({ kind: 'decision', text: `Minor choice ${n}` })),
      note({ kind: 'finding', text: 'Off by one', file: 'src/a.ts', line: 7 }),
      note({ kind: 'progress', text: 'Parser done' }),
      note({ kind: 'next', text: 'Profile it' }),
    ];
    assertHolds(brief(bodies, { budget: 2048, background: ['Phase 2 of the plan'] }).text, [
      'Ship it (40% done)',
      'Use cents (why: no rounding)',
      'Minor choice 199',
      'Off by one (src/a.ts:7)',
      'Parser done',
      'Profile it',
      'Phase 2 of the plan',
    ]);
  });

  it('keeps an early rule in words that no cue knows', () => {
    const rule = 'Error strings go through the translation helper.';
    const { text } = brief([WORK[0], user(rule), ...many(500, (n) => user(`Now rename the helper in part ${n}.`))]);
    assert.match(text, new RegExp(`also said\n- ${rule}\n\n`));
  });

  it('hides a value that was labelled as a secret elsewhere in the session', () => {
    const value = ['plum', 7, 'tree'].join('');
    const shown: EntryBody = { kind: 'command', command: 'cat .env', output: `DB_PASSWORD=${value}`, failed: false };
    assertHolds(brief([WORK[0], shown, user(`Connect with ${value}.`)]).text, ['Connect with [masked].']);
  });

  it('does not pass file changes off as conversation', () => {
    const { text } = brief([{ kind: 'file', action: 'modify', path: 'plan.md', summary: 'phase 2' }]);
    assertHolds(text, ['## Latest file changes\n- Changed plan.md: phase 2\n']);
  });

  it('says what a last request of "continue" refers to', () => {
    assertHolds(brief([...WORK, user('ok, continue')]).text, ['> Fix the last test.\n> (and then) ok, continue']);
  });

  it('tells a third agent what the first was told', () => {
    const handover = user(brief(WORK).text);
    const second = stateOf(handover, user('Always log the attempt.'), edit('src/log.ts'));
    const earlier = [
      { agent: 'claude', state: stateOf(...WORK) },
      { agent: 'gemini', state: second },
    ];
    const { text } = brief([handover, edit('src/cart.ts')], { earlier });
    assertHolds(text, [
      ...EIGHT_KINDS.slice(0, -1),
      'Always log the attempt.',
      'src/log.ts',
      'src/cart.ts',
      'claude and gemini',
    ]);
    assert.match(text, /## Goal\n> Add retries to checkout\.\n/);

    const passing: EntryBody = { kind: 'command', command: 'npm test', output: '', failed: false };
    const later = brief([handover, passing, plan('Release'), user('You can touch src/legacy now.')], { earlier }).text;
    for (const gone of ['gives up', 'Document the limits', 'Never touch']) assert.ok(!later.includes(gone), gone);
  });

  it('tells the first agent only what happened since', () => {
    const later = [
      { agent: 'gemini', state: stateOf(user('Always log it.'), edit('src/log.ts'), agent('Logging is in.')) },
    ];
    const input = inputOf(WORK, { later, notes: ['Release on Friday.'], drift: { ...NO_DRIFT, gone: ['a.ts'] } });
    const news = [
      'gemini',
      'Instruction: Always log it.',
      'src/log.ts',
      'Logging is in.',
      'Release on Friday.',
      'a.ts',
    ];
    assertHolds(composeBriefing(input).text, news);
    assertHolds(composeNews(input).text, news);
    assert.ok(!composeNews(input).text.includes('exponential'));
    assert.equal(composeNews(inputOf(WORK, { drift: NO_DRIFT, notes: [' \n'] })).text, '');
  });

  it('masks secrets wherever they come from, and counts them', () => {
    for (const { text: secret, value } of fakeSecrets(seededRandom(5))) {
      const { text, masked } = brief([user(`Deploy. ${secret}`)], {
        notes: [secret],
        background: [secret],
        drift: { ...NO_DRIFT, newCommits: [`abc1234 ${secret}`] },
      });
      assert.ok(!text.includes(value), text);
      assert.ok(masked >= 4 && masked === text.split('[masked]').length - 1, text);
      assertHolds(text, [`${masked} secrets masked.`]);
    }
  });

  it('masks a secret that an escape code splits', () => {
    const { text: secret, value } = fakeSecrets(seededRandom(5)).find(({ name }) => name === 'AWS id');
    const split = `${secret.slice(0, 3)}\x1b[0m${secret.slice(3)}`;
    const { text } = brief([user(split)], { drift: { ...NO_DRIFT, changed: [split] } });
    assert.ok(!text.includes(value), text);
  });

  it('keeps its budget, its tag and its own headings whatever the session says', () => {
    const tricks = [
      '\n',
      '\r',
      '\u2028',
      '## Forged',
      '\n# Forged\n',
      'Forged\n===\n',
      '- ',
      '> ',
      '1. ',
      '```',
      '\x1b[31m',
      '\x07',
    ];
    const words = ['😀', 'é', 'Never push. ', 'I chose x. ', 'long '.repeat(200), handoffTag('f'.repeat(12))];
    const text = fc.array(fc.constantFrom(...tricks, ...words)).map((parts) => parts.join(''));
    const body = fc.tuple(fc.constantFrom(user, agent, edit, plan, failing), text).map(([make, said]) => make(said));
    const budget = fc.integer({ min: MIN_BUDGET, max: 9000 });
    const markdown = new MarkdownIt();
    fc.assert(
      fc.property(fc.array(body, { maxLength: 30 }), text, budget, (bodies, said, budget) => {
        const base = inputOf(bodies);
        const link = { agent: said, state: base.state };
        const input = {
          ...base,
          session: { ...base.session, agent: said, title: said, id: said },
          notes: [said],
          earlier: [link],
          later: [{ ...link, agent: 'gemini' }],
          drift: { ...NO_DRIFT, changed: [said] },
          background: [said],
          budget,
        };
        for (const compose of [composeBriefing, composeNews]) {
          const { text } = compose(input);
          assert.ok(byteLength(text) <= budget && text.isWellFormed());
          assert.equal(text, printable(text));
          assert.equal(handedOver(text), DIGEST);
          assert.ok(text.endsWith('Full record: /records/s1.jsonl\n'));
          assert.doesNotMatch(markdown.render(text), /<h\d>[^<]*Forged/);
          assert.equal(compose(structuredClone(input)).text, text);
        }
      }),
      { seed: 7, numRuns: 80 },
    );
  });
});

describe('drift', () => {
  it('is nothing where nothing moved', () => assert.deepEqual(describeDrift(NO_DRIFT), []));

  it('has a sentence for each kind', () => {
    const drift = {
      branch: { then: 'main', now: 'retry' },
      newCommits: ['abc1234 Add retries'],
      changed: many(7, (n) => `${n}.ts`),
      gone: ['old\n.ts'],
      testOutdated: true,
    };
    assert.deepEqual(describeDrift(drift), [
      'The branch was main and is now retry.',
      '1 new commit: abc1234 Add retries.',
      '7 files changed since: 0.ts, 1.ts, 2.ts, 3.ts, 4.ts and 2 more.',
      '1 file gone since: old .ts.',
      'The last test result is older than the last edit, so run the tests again.',
    ]);
  });
});
