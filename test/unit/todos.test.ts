import assert from 'node:assert/strict';
import { memoryOf, note, plan } from '../support/briefings';

const todosOf = (byAgent) => memoryOf(byAgent).todos.map(({ text, status }) => `${text}: ${status}`);
const completed = (text) => ({ kind: 'plan', todos: [{ text, status: 'completed' }] });

describe('todos', () => {
  it('lists a todo once where a plan completes a note', () =>
    assert.deepEqual(todosOf({ codex: [note('todo', 'Lint'), completed('Lint')] }), ['Lint: completed']));

  it('reopens a todo that was done', () =>
    assert.deepEqual(todosOf({ codex: [note('todo', 'Lint'), note('done', 'Lint'), note('todo', 'Lint')] }), [
      'Lint: pending',
    ]));

  it('keeps a noted todo through the next agent’s plan, which replaces the old plan', () => {
    const todos = todosOf({ claude: [note('todo', 'Lint'), plan('Parse')], codex: [plan('Ship')] });
    assert.deepEqual(todos.toSorted(), ['Lint: pending', 'Ship: pending']);
  });

  it('lets the next agent close an inherited todo', () => {
    const todos = todosOf({ claude: [plan('Parse', 'Ship')], codex: [note('done', 'Parse')] });
    assert.deepEqual(todos.toSorted(), ['Parse: completed', 'Ship: pending']);
  });
});
