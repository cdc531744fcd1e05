import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { EntryBody } from '../../src/session/entry';
import { FactCollector, mergeFacts } from '../../src/session/facts';
import { fakeSecrets, seededRandom } from '../support/secrets';

const user = (text: string): EntryBody => ({ kind: 'prompt', text });
const agent = (text: string): EntryBody => ({ kind: 'reply', text });
const ran = (command: string, failed = false): EntryBody => ({ kind: 'command', command, output: '', failed });

function collect(...bodies: EntryBody[]) {
  const collector = new FactCollector();
  bodies.forEach((body, index) => collector.add({ ...body, key: String(index), at: null }));
  return collector.best();
}
const factsOf = (...bodies: EntryBody[]) => collect(...bodies).facts;
const texts = (...bodies: EntryBody[]) => factsOf(...bodies).map(({ text }) => text);

describe('facts', () => {
  const WORDINGS = [
    ['instruction', user, 'Never edit the generated client.'],
    ['instruction', user, 'btw don’t add dependencies'],
    ['instruction', user, 'The public API has to stay as it is.'],
    ['instruction', user, 'Could you avoid default exports?'],
    ['instruction', user, 'No emojis in commit messages.'],
    ['instruction', user, 'Use pnpm, not npm.'],
    ['instruction', user, '不要修改数据库。'],
    ['decision', user, "Let's go with SQLite."],
    ['decision', agent, 'I chose a queue because the webhook can time out.'],
    ['decision', agent, "I'll store amounts as integer cents."],
    ['dead_end', agent, 'I tried a mutex around the cache. It deadlocked.'],
    ['dead_end', agent, 'Raising the pool size made no difference.'],
    ['dead_end', user, 'We already tried pinning the driver.'],
  ] as const;
  for (const [kind, says, text] of WORDINGS) {
    it(`quotes as ${kind}: ${text}`, () => {
      const found = factsOf(says(`The build is green. ${text}\nMore soon.`));
      assert.deepEqual(
        found.map((fact) => [fact.kind, fact.text]),
        [[kind, text]],
      );
    });
  }

  it('passes over reports, questions and routine', () => {
    const found = texts(
      user("The page never loads. I don't know why. It always crashes. Never mind. Login doesn't work."),
      user('Should we always retry? Keep going.'),
      agent("I'll use grep to find the callers. If that didn't work, we could switch to polling."),
      agent('Never call this twice. You must restart the server.'),
    );
    assert.deepEqual(found, []);
  });

  it('passes over code and pasted logs, and reads on after them', () => {
    const paste = [
      '```\nNever do this in a fence.\n```',
      'Error: you must call init first',
      '2026-01-05 10:00:00 WARN do not use in production',
      '// always flush here',
      '> Never quote me.',
      'Always run the linter.',
    ];
    assert.deepEqual(texts(user(paste.join('\n'))), ['Always run the linter.']);
    assert.deepEqual(texts(user(`${'some output here\n'.repeat(100_000)}Never push.`)), ['Never push.']);
  });

  it('reads a list by its heading, in a prompt or a summary', () => {
    const summary =
      '## Key decisions\n- Cents as integers\n## Failed approaches\n- A global lock\n## Files\n- src/a.ts is new';
    const found = factsOf(user('Ground rules:\n- British spelling\n\nStart with the cart.'), {
      kind: 'compaction',
      summary,
    });
    assert.deepEqual(
      found.map(({ kind, from, text }) => `${kind}, ${from}: ${text}`),
      [
        'instruction, user: British spelling',
        'decision, summary: Cents as integers',
        'dead_end, summary: A global lock',
      ],
    );
  });

  it('says what "that" was', () => {
    assert.deepEqual(texts(agent('Let me try a longer timeout.'), ran('make'), agent("That didn't help.")), [
      "Let me try a longer timeout. … That didn't help.",
    ]);
    assert.deepEqual(texts(agent("That didn't help.")), []);
  });

  it('takes a change that was undone for a dead end', () => {
    const found = texts(
      ran('cd api && git checkout -- src/pool.ts'),
      ran('git restore --staged a.ts'),
      ran('git checkout main'),
      ran('echo "git reset --hard"'),
      ran('git revert abc1234', true),
    );
    assert.deepEqual(found, ['Undone with `git checkout -- src/pool.ts`']);
  });

  for (const [older, newer] of [
    ['Always use semicolons.', 'Never use semicolons.'],
    ['Use tabs for indentation.', 'Actually, use spaces for indentation.'],
    ['Always use npm.', 'Use pnpm instead of npm.'],
    ['Never edit src/legacy.', 'You can edit src/legacy now.'],
    ['Always bump the patch version with each change.', "Forget what I said, don't bump the version."],
    ['Keep lines under 80 characters.', 'Keep lines under 120 characters.'],
    ["Let's go with Redis for the cache.", "Change of plan: we'll use Memcached for the cache."],
  ]) {
    it(`lets "${newer}" overrule "${older}"`, () => {
      assert.deepEqual(texts(user(older), user(newer)), [newer]);
      assert.deepEqual(mergeFacts(factsOf(user(older)), factsOf(user(newer))), factsOf(user(newer)));
    });
  }

  for (const [older, newer] of [
    ["Don't modify the mocks folder.", 'The mocks folder is fair game.'],
    ['Keep functions under 30 lines.', 'Up to 50 lines per function is fine.'],
  ]) {
    it(`makes a rule of "${newer}", which takes the place of one`, () => {
      assert.deepEqual(texts(user(newer)), []);
      assert.deepEqual(texts(user(older), user(newer)), [newer]);
    });
  }

  for (const pair of [
    ['Never log email addresses.', 'Actually, you can log IP addresses now.'],
    ['Never edit src/legacy.', 'Never edit src/vendor.'],
    ['Never edit files in src/legacy.', 'You can edit files in src/api now.'],
    ["Don't use port 3000.", "Don't use port 8080."],
    ['Use Redis for sessions.', 'Use Postgres instead of Redis for the queue.'],
    ['Always run the tests before committing.', 'Actually, always run the linter before committing too.'],
  ]) {
    it(`keeps both "${pair[0]}" and "${pair[1]}"`, () => assert.deepEqual(texts(...pair.map(user)), pair));
  }

  it('lets neither the agent nor its summary overrule or repeat the user', () => {
    const summary = 'The user said never to use yarn.';
    const found = texts(user('Always use npm. Never use yarn.'), agent('I chose pnpm instead of npm.'), {
      kind: 'compaction',
      summary,
    });
    assert.deepEqual(found, ['Always use npm.', 'Never use yarn.', 'I chose pnpm instead of npm.']);
  });

  it('stays small in a long session, and keeps the early and the unusual instruction', () => {
    const chatter = (from: number) =>
      Array.from({ length: 2000 }, (_, n) => user(`Always check widget${from + n} first.`));
    const found = texts(user('Use British spelling.'), ...chatter(0), user('Avoid lodash.'), ...chatter(2000));
    assert.deepEqual(found, ['Use British spelling.', 'Always check widget0 first.', 'Avoid lodash.']);
  });

  it("quotes the agent's reasoning without calling it a fact, and passes over its routine", () => {
    const reasoning = 'Four shards are no faster than one, so the disk sets the pace.';
    const routine = Array.from({ length: 500 }, (_, n) => agent(`Part ${n} is not done, so I will try it again.`));
    const { facts, agentRemarks } = collect(
      ...routine,
      agent(reasoning),
      ...routine,
      agent('Shall I deploy it today?'),
    );
    assert.deepEqual({ facts, agentRemarks }, { facts: [], agentRemarks: [reasoning] });
  });

  it('prefers what the agent said after a command failed', () => {
    const names = Array.from({ length: 60 }, (_, n) => `${'bcdfghjklm'[n % 10]}o${'npqrst'[n % 7] ?? 'v'}ar`);
    const [first, ...others] = names.map((name) => agent(`Everything comes from the ${name} module.`));
    assert.equal(collect(first, ...others).agentRemarks.includes(first.text), false);
    assert.equal(collect(ran('make', true), first, ...others).agentRemarks.includes(first.text), true);
  });

  it('masks a secret whose name is on the line before', () => {
    const { remarks } = collect(user('- name: DB_PASSWORD\n  value: marzipan in the staging cluster'));
    assert.deepEqual(remarks, ['value: [masked] in the staging cluster']);
  });

  it('masks a secret, even where the quote is cut', () => {
    const { text, value } = fakeSecrets(seededRandom(4))[0];
    const [fact] = texts(user(`Never print ${'the '.repeat(74)}${text} or any other.`));
    assert.ok(fact.startsWith('Never print') && !fact.includes(value.slice(0, 4)));
  });

  it('keeps no line of a pasted private key', () => {
    const { text, value } = fakeSecrets(seededRandom(4)).find(({ name }) => name === 'private key');
    const collector = new FactCollector();
    const key = text.replace(value, `${value}${value}\nand+then+some+more`);
    collector.add({ ...user(`${key}\nThat one signs the nightly builds.`), key: '', at: null });
    assert.deepEqual(collector.best().remarks, ['That one signs the nightly builds.']);
  });

  it('only ever quotes, and gives the same facts whenever it is asked', () => {
    const sentence = fc.oneof(fc.constantFrom(...WORDINGS.map(([, , text]) => text)), fc.lorem({ mode: 'sentences' }));
    const message = fc.tuple(fc.constantFrom(user, agent), fc.array(sentence));
    fc.assert(
      fc.property(fc.array(message), (messages) => {
        const said = messages.map(([, sentences]) => sentences.join(' '));
        const bodies = messages.map(([says], index) => says(said[index]));
        const asked = new FactCollector();
        for (const body of bodies) {
          asked.add({ ...body, key: '', at: null });
          asked.best();
        }
        assert.deepEqual(asked.best().facts, factsOf(...bodies));
        for (const part of asked.best().facts.flatMap(({ text }) => text.replace(/…$/, '').split(' … '))) {
          assert.ok(
            said.some((text) => text.includes(part)),
            part,
          );
        }
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  it('gets through hostile text', () => {
    for (const unit of ['a', ' ', 'tried ', 'you can ', '. ', '*', '\n', 'never x\n', 'all, ']) {
      const text = unit.repeat(200_000 / unit.length);
      assert.ok(factsOf(user(text), agent(text), user('Never push.')).length > 0);
    }
  });
});
