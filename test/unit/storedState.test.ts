import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { workingMemory } from '../../src/render/memory/memory';
import { emptyState } from '../../src/model/state';
import { checkpointData } from '../../src/store/schemas';
import { StateParts } from '../../src/store/stateParts';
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
import { jsonLines, sandbox } from '../support/sandbox';

const read = (state) => checkpointData.parse(JSON.parse(JSON.stringify({ state }))).state;

describe('a checkpoint’s state', () => {
  const asJson = (value) => JSON.parse(JSON.stringify(value));
  const story = (turns) =>
    stateOf([
      note('instruction', 'Use cents'),
      note('dead-end', 'Floats'),
      ...many(turns, (n) => [user(`Rename helper ${n}.`), agent(`It is renamed. ${'More words. '.repeat(40)}`)]).flat(),
    ]);

  function partsFile() {
    const file = join(sandbox().root, 'parts.jsonl');
    const parts = new StateParts(() => file);
    const store = (state) => {
      const { inline, ids, added } = parts.split(state);
      fs.appendFileSync(file, jsonLines(added));
      return { bytes: JSON.stringify([inline, ids, added]).length, load: () => ({ inline, ...parts.join(ids) }) };
    };
    return { file, store };
  }

  it('comes back whole, however long its story is', () => {
    const { store } = partsFile();
    for (const state of [0, 1, 40, 1000].map(story)) {
      const { inline, fields, isWhole } = store(state).load();
      assert.deepEqual([read({ ...inline, ...fields }), isWhole], [asJson(state), true]);
    }
  });

  it('adds about as much at turn 1,000 as at turn 10', () => {
    const addedAt = (turn) => {
      const { store } = partsFile();
      store(story(turn - 1));
      return store(story(turn)).bytes;
    };
    assert.ok(addedAt(1000) < 2 * addedAt(10), `${addedAt(1000)} against ${addedAt(10)}`);
  });

  it('loses only the turn whose part was garbled, and gets it back with the next checkpoint', () => {
    const { file, store } = partsFile();
    const { load } = store(story(40));
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('helper 7.', 'helper X.'));
    assert.deepEqual([load().fields.turns.length, load().isWhole], [39, false]);
    store(story(41));
    assert.deepEqual([load().fields.turns.length, load().isWhole], [40, true]);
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
