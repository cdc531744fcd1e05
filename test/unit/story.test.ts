import assert from 'node:assert/strict';
import { byteLength } from '../../src/base/text';
import { agent, assertHolds, assertLacks, brief, edit, many, sectionOf, user } from '../support/briefings';

const log = (lines) => many(lines, (n) => `    at größe${n} (src/app/module${n}.ts:${n}:7)`).join('\n');

const THINGS = ['cart', 'invoice', 'coupon', 'basket', 'receipt', 'refund', 'address', 'wishlist', 'search', 'review'];
const ROUTINES = {
  English: [
    (thing, n) => `Now rename the ${thing} helper in part ${n}.`,
    (thing) => `I renamed the ${thing} helper, and the tests pass.`,
  ],
  German: [
    (thing, n) => `Benenne jetzt den Helfer ${thing} in Teil ${n} um.`,
    (thing) => `Der Helfer ${thing} ist umbenannt.`,
  ],
  Spanish: [(thing, n) => `Ahora renombra la función ${thing} de la parte ${n}.`, (thing) => `He renombrado ${thing}.`],
  Polish: [(thing, n) => `Teraz zmień nazwę funkcji ${thing} w części ${n}.`, (thing) => `Zmieniono nazwę ${thing}.`],
  Japanese: [
    (thing, n) => `次はパート${n}の ${thing} の名前を変えてください。`,
    (thing) => `${thing} の名前を変えました。`,
  ],
  Chinese: [(thing, n) => `现在重命名第${n}部分的 ${thing} 函数。`, (thing) => `已经重命名 ${thing}，测试通过。`],
};
const RULES = [
  ['English', 'Never touch the payments module.'],
  ['English', 'Error strings go through the translation layer.'],
  ['English', 'btw legal wants customer emails kept out of logs'],
  ['German', 'Fehlermeldungen laufen über die Übersetzungsschicht.'],
  ['Spanish', 'Los precios se guardan en céntimos enteros.'],
  ['Polish', 'Ceny przechowujemy wyłącznie w groszach.'],
  ['Japanese', '金額は整数で保存すること。'],
  ['Chinese', '日志里别写客户的邮箱。'],
];

function routine(language, count) {
  const [ask, answer] = ROUTINES[language];
  return many(count, (n) => {
    const thing = THINGS[n % THINGS.length];
    return [user(ask(thing, n + 1)), edit(`src/${thing}.ts`), agent(answer(thing))];
  });
}

describe('the story in a briefing', () => {
  it('numbers the turns, each with the user’s words and its outcome', () => {
    const { text } = brief([
      user('Defer the gallery.'),
      agent('Let me look.'),
      agent('It is deferred.'),
      user('Revert that.'),
      { kind: 'turn_end', reason: 'interrupted' },
      user('Cache the images instead.'),
      user('Redis', { midTurn: true, question: 'Where?' }),
      agent('They are cached.'),
      user('Now write the docs.'),
    ]);
    assert.deepEqual(sectionOf(text, 'The story').split('\n'), [
      '1. First request: Defer the gallery.',
      'Agent: It is deferred.',
      '2. User: Revert that.',
      '(interrupted)',
      '3. User: Cache the images instead.',
      'User: (asked: Where?) Redis',
      'Agent: (quoted above)',
    ]);
    assert.equal(sectionOf(text, 'Last reply, before that request'), '> They are cached.');
  });

  it('clips what was pasted before what was typed', () => {
    const steps = many(200, (n) => `Step ${n} adds a column and moves the rows.`).join('\n');
    const typed = ['It crashed on the staging box:', 'Why on startup?', 'Here is the plan.', 'Skip the second step.'];
    const { text, leftOut } = brief(
      [
        ...[user(`${typed[0]}\n${log(300)}\n${typed[1]}`), agent('A variable was missing.')],
        ...[user(`${typed[2]}\n# Plan\n${steps}\n${typed[3]}`), agent('The columns are in.')],
        user('Now write the docs.'),
      ],
      { budget: 2048 },
    );
    assertHolds(text, [...typed, 'A variable was missing.', '…']);
    assert.deepEqual(leftOut, ['parts of turns']);
  });

  it('keeps the request that follows a paste, and says that it cut the middle', () => {
    const asked = [user('Add retries.'), user(`It crashed:\n${log(300)}\nWhy on startup?`)];
    for (const budget of [2048, 8192]) {
      const { text, leftOut } = brief(asked, { budget });
      assert.match(sectionOf(text, 'Last request'), /^> It crashed:[^]*…[^]*Why on startup\?$/);
      assert.deepEqual([leftOut, text.includes('\ufffd')], [['part of the last request'], false]);
    }
    assertHolds(brief([...asked, agent('Looking.'), user('continue')]).text, ['Why on startup?']);
  });

  it('folds routine turns, keeps the order and both ends, and says how many it folded', () => {
    const { text, leftOut } = brief(routine('English', 300).flat(), { budget: 4096 });
    const numbers = sectionOf(text, 'The story')
      .match(/^\d+(?=\. )/gm)
      .map(Number);
    assert.deepEqual(
      numbers,
      numbers.toSorted((a, b) => a - b),
    );
    assert.deepEqual([numbers[0], numbers.at(-1)], [1, 299]);
    assert.deepEqual(leftOut, [`${299 - numbers.length} turns`]);
    assert.ok(byteLength(text) > 3800 && byteLength(text) <= 4096);
  });

  for (const [language, rule] of RULES) {
    it(`keeps “${rule}” from turn 75 of 300 in 4 KB`, () => {
      const turns = routine(language, 300);
      const [request, ...work] = turns[74];
      const alone = [user(rule), agent('OK.')];
      const inPassing = [user(`${request.text} ${rule}`), ...work];
      for (const turn of [alone, inPassing]) {
        const { text } = brief(turns.with(74, turn).flat(), { budget: 4096 });
        assertHolds(/^75\. User: .*/m.exec(text)?.[0] ?? text, ['75. User: ', rule]);
      }
    });
  }

  it('keeps the last reply whole, with its lines, before a long story', () => {
    const lines = many(30, (n) => `Feed ${n} now reads each row once and reports its total.`);
    const bodies = [...routine('English', 300).flat(), user('Where do we stand?'), agent(lines.join('\n'))];
    const { text } = brief(bodies, { budget: 4096 });
    assert.equal(sectionOf(text, 'Last reply'), lines.map((line) => `> ${line}`).join('\n'));
  });

  describe('a request that means little alone', () => {
    const asked = [user('Add coupons to the cart.'), agent('Two ways: 1. a table, 2. signed codes. Which?')];

    for (const request of ['2', 'ok, continue', '/commit', 'yes please go ahead', '続けて']) {
      it(`gives “${request}” with what it answers`, () => {
        const { text } = brief([...asked, user(request), agent('That is done.')]);
        assert.equal(sectionOf(text, 'Last request'), `> Add coupons to the cart.\n> (and then) ${request}`);
        assert.equal(sectionOf(text, 'The reply that it answers'), `> ${asked[1].text}`);
      });
    }

    it('gives a short answer with its question, and a new request alone', () => {
      const after = (request) => brief([...asked, user(request), agent('That is done.')]).text;
      assertHolds(after('the signed codes please'), ['## The reply that it answers']);
      const text = after('Leave the coupons for now, and fix the redirect after the login.');
      assertLacks(text, ['## The reply that it answers', '(and then)']);
    });
  });
});
