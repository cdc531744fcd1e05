import assert from 'node:assert/strict';
import { composeClosing } from '../../src/render/briefing/compose';
import { carryOnPrompt } from '../../src/model/handoff';
import { copyConversation, CopyReader } from '../../src/render/story/copy';
import { entriesByTurn } from '../../src/model/turns';
import { byteLength } from '../../src/base/text';
import {
  agent,
  assertHolds,
  assertLacks,
  edit,
  entriesOf,
  inputOf,
  many,
  ran,
  stateOf,
  user,
} from '../support/briefings';

function copyOf(bodies, budget = 50_000) {
  const input = inputOf(bodies, { budget: 1024 });
  const grouped = entriesByTurn(input.memory.turns, entriesOf(bodies));
  const turns = input.memory.turns.map((turn) => ({ ...turn, entries: grouped.get(turn.key) }));
  return copyConversation({ tag: input.tag, title: input.session.title }, turns, composeClosing(input).text, budget);
}
const textOf = (exchanges) => exchanges.map(({ prompt, reply }) => prompt + reply).join('');
const longWork = many(100, (n) => [
  user(`Rename helper ${n} of the cart.`),
  ran(`grep helper${n}`, `output ${n} ${'of the search '.repeat(30)}`),
  agent(`Helper ${n} is renamed.`),
]).flat();

describe('a copied conversation', () => {
  it('alternates prompts and replies, with tool calls as text in their place', () => {
    const exchanges = copyOf([
      ...[
        user('Add VAT.'),
        agent('Let me look.'),
        ran('npm test', '1 failing', true),
        edit('cart.ts'),
        agent('It is in.'),
      ],
      ...[user('Use floats.', { key: 'floats' }), ran('floatify'), { kind: 'rewind', from: 'floats' }],
      ...[user('Now refunds.'), user('And coupons.'), { kind: 'turn_end', reason: 'rate_limit' }],
    ]);
    assert.deepEqual(exchanges.slice(1, -1), [
      {
        prompt: 'Add VAT.',
        reply: 'Let me look.\n\n[ran npm test, which failed:\n1 failing]\n\n[modify cart.ts]\n\nIt is in.',
      },
      { prompt: 'Now refunds.\n\nAnd coupons.', reply: '[The turn was stopped by a usage limit.]' },
    ]);
  });

  it('hides a value in a command that was labelled as a secret elsewhere', () => {
    const value = ['plum', 7, 'tree'].join('');
    const text = textOf(copyOf([user('Connect.'), ran(`connect ${value}`), ran('cat .env', `DB_PASSWORD=${value}`)]));
    assertHolds(text, ['[ran connect [masked]]']);
    assertLacks(text, [value]);
  });

  it('drops old tool calls before any words, and keeps every budget', () => {
    const text = textOf(copyOf(longWork, 12_000));
    assertHolds(text, ['Rename helper 0 ', 'Helper 0 is', 'Rename helper 50 ', 'output 99']);
    assertLacks(text, ['output 0 ']);
    for (const budget of [4096, 6000, 12_000, 30_000])
      assert.ok(byteLength(textOf(copyOf(longWork, budget))) <= budget);
  });

  describe('when it is read back', () => {
    const copied = copyOf([user('Add VAT.'), agent('It is in.')]).flatMap(({ prompt, reply }) => [
      user(prompt),
      agent(reply),
    ]);
    const since = [user(carryOnPrompt(inputOf([]).tag)), agent('Refunds are next.')];
    const spoken = (bodies, hasOriginal) => {
      const reader = new CopyReader(hasOriginal);
      const { turns } = stateOf(entriesOf(bodies).map((entry) => reader.read(entry)));
      return turns.flatMap(({ messages }) => messages.map(({ text }) => text));
    };

    it('holds only what came after, while the original is there', () =>
      assert.deepEqual(spoken([...copied, ...since], true), ['Refunds are next.']));

    it('holds the copied turns too, once the original is gone', () =>
      assert.deepEqual(spoken([...copied, ...since], false), ['Add VAT.', 'It is in.', 'Refunds are next.']));

    it('takes a much later prompt for new, even if the end of the copy was lost', () => {
      const cut = copied.slice(0, -2).map((body) => ({ ...body, at: '2026-03-02T10:00:00.000Z' }));
      assert.deepEqual(spoken([...cut, user('Now refunds.', { at: '2026-03-02T10:05:00.000Z' })], true), [
        'Now refunds.',
      ]);
    });
  });
});
