import assert from 'node:assert/strict';
import { workingMemory } from '../../src/render/memory/memory';
import { emptyState } from '../../src/model/state';
import { checkpointData } from '../../src/store/schemas';
import { toStoredState } from '../../src/store/storedState';
import {
  agent,
  assertHolds,
  assertLacks,
  brief,
  many,
  note,
  SAVED_HEADINGS,
  stateOf,
  user,
} from '../support/briefings';

const read = (state) => checkpointData.parse(JSON.parse(JSON.stringify({ state }))).state;

describe('a checkpoint’s state', () => {
  it('comes back with its turns, instructions and dead ends', () => {
    const state = stateOf([
      user('Add VAT.'),
      note('instruction', 'Use cents'),
      note('dead-end', 'Floats'),
      agent('Done.'),
    ]);
    assert.deepEqual(read(toStoredState(state)), JSON.parse(JSON.stringify(state)));
  });

  it('holds the first and last prompt for a release that knows no turns', () => {
    const { firstPrompt, lastPrompt } = toStoredState(stateOf([user('Add VAT.'), user('Now refunds.'), agent('OK.')]));
    assert.deepEqual([firstPrompt, lastPrompt], ['Add VAT.', 'Now refunds.']);
  });

  it('keeps a bounded part of a long story, with its first and last turn', () => {
    const turns = many(1000, (n) => [
      user(`Rename helper ${n}.`),
      agent(`It is renamed. ${'More words. '.repeat(40)}`),
    ]);
    const state = stateOf(turns.flat());
    const stored = toStoredState(state);
    assert.ok(JSON.stringify(stored).length < 80_000);
    assert.deepEqual([stored.turns[0], stored.turns.at(-1)], [state.turns[0], state.turns.at(-1)]);
  });

  it('quotes all that was stored without turns, and calls no guessed line an instruction', () => {
    const state = read({
      ...emptyState(),
      turns: undefined,
      firstPrompt: 'Add VAT to the cart.',
      lastPrompt: 'Now the refunds.',
      recent: [
        { role: 'user', text: 'Now the refunds.' },
        { role: 'agent', text: 'Changed refund.ts: the total', isChange: true },
        { role: 'agent', text: 'Half are written.' },
      ],
      facts: ['instruction', 'decision', 'dead_end'].map((kind) => ({
        kind,
        text: `A guessed ${kind}.`,
        from: 'user',
      })),
      remarks: ['The user remarked.'],
      agentRemarks: ['The agent remarked.'],
    });
    const { text } = brief([], { memory: workingMemory([{ key: 'codex:s1', agent: 'codex', state }]) });
    assertHolds(text, [
      'First request: Add VAT to the cart.',
      '## Last request\n> Now the refunds.',
      '## Last reply\n> Half are written.',
      'Changed refund.ts: the total',
      'A guessed instruction.',
      'A guessed decision.',
      'A guessed dead_end.',
      'The user remarked.',
      'The agent remarked.',
    ]);
    assertLacks(text, SAVED_HEADINGS);
  });
});
