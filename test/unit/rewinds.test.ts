import assert from 'node:assert/strict';
import { rowOf } from '../../src/render/timeline/rows';
import { Timeline } from '../../src/render/timeline/timeline';
import {
  agent,
  assertHolds,
  assertLacks,
  brief,
  edit,
  entriesOf,
  note,
  plan,
  stateOf,
  user,
} from '../support/briefings';

const REWOUND = [
  user('Add a discount field.'),
  plan('Test the discount'),
  agent('The field is in place.'),
  user('Store prices as floats.', { key: 'floats' }),
  plan('Convert to floats'),
  edit('price.ts'),
  note('decision', 'Keep the old API'),
  agent('They are floats now.'),
  { kind: 'rewind', from: 'floats' },
  user('Add a test for the discount.'),
];

describe('a rewound turn', () => {
  it('is out of the briefing with its plan, while its edits and notes stay', () => {
    const { text } = brief(REWOUND);
    assertLacks(text, ['floats']);
    assertHolds(text, ['Test the discount', 'price.ts', 'Keep the old API', 'The field is in place.']);
  });

  it('gives up its number', () => {
    const turns = stateOf(REWOUND).turns.map(({ number, messages }) => `${number} ${messages[0].text}`);
    assert.deepEqual(turns, ['1 Add a discount field.', '2 Add a test for the discount.']);
  });

  it('is marked in the timeline, but for its notes', () => {
    const timeline = new Timeline();
    const entries = entriesOf(REWOUND);
    for (const entry of entries) timeline.add(entry, 'main');
    const rows = entries.map(({ key }) => rowOf(timeline.find(`entry:${key}`), false));
    const marked = entries.filter((_, index) => rows[index].rewound).map(({ kind }) => kind);
    assert.deepEqual(marked, ['prompt', 'plan', 'file', 'reply']);
    assert.equal(rows.at(-2).label, 'You rewound the conversation');
  });
});
