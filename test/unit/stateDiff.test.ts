import assert from 'node:assert/strict';
import { emptyState } from '../../src/model/state';
import { describeStateDiff, stateDiff } from '../../src/model/stateDiff';

const rows = (before, after) =>
  describeStateDiff(stateDiff({ ...emptyState(), ...before }, { ...emptyState(), ...after })).map(
    ({ what, text }) => `${what}: ${text}`,
  );
const todos = (statuses) => ({ todos: Object.entries(statuses).map(([text, status]) => ({ text, status })) });
const run = (result, failed?) => ({ lastTest: { command: 'npm test', result, failed } });

describe('the change in meaning between two states', () => {
  it('tells closed, opened, reopened and dropped todos from those that only moved on', () => {
    assert.deepEqual(
      rows(
        todos({ parse: 'pending', lint: 'pending', ship: 'completed', port: 'pending' }),
        todos({ parse: 'completed', lint: 'in_progress', ship: 'pending', docs: 'pending' }),
      ),
      ['Todo closed: parse', 'Todo opened: ship', 'Todo opened: docs', 'Todo dropped: port'],
    );
  });

  it('lists only the decisions that are new', () => {
    const decisions = [{ summary: 'Use cents', author: 'agent' }];
    const later = [...decisions, { summary: 'Round last', author: 'user' }];
    assert.deepEqual(rows({ decisions }, { decisions: later }), ['Decision added: Round last']);
  });

  it('calls tests newly failing only where they got worse', () => {
    assert.deepEqual(rows(run('pass'), run('fail', 2)), ['Tests newly failing: npm test (2 failed)']);
    assert.deepEqual(rows(run('fail', 1), run('fail', 2)), ['Tests newly failing: npm test (2 failed)']);
    assert.deepEqual(rows(run('fail', 2), run('fail', 2)), []);
    assert.deepEqual(rows(run('fail', 2), run('pass')), ['Tests now passing: npm test']);
  });
});
