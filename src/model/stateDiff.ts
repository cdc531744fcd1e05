import { isOpen } from './entry';
import { goalOf, type State, type TestRun } from './state';

/** What changed in meaning between two states. */
export interface StateDiff {
  /** The later goal, where it differs. */
  goal: string | null;
  todosClosed: string[];
  todosOpened: string[];
  /** Open before, and no longer listed. */
  todosDropped: string[];
  decisionsAdded: string[];
  findingsAdded: string[];
  newlyFailing: TestRun | null;
  newlyPassing: TestRun | null;
}

export function stateDiff(before: State, after: State): StateDiff {
  const open = (state: State): string[] => state.todos.filter(isOpen).map(({ text }) => text);
  const closed = (state: State): string[] => state.todos.filter((todo) => !isOpen(todo)).map(({ text }) => text);
  const findings = (state: State): string[] => state.findings.map(({ summary }) => summary);
  const [testBefore, test] = [before.lastTest, after.lastTest];
  return {
    goal: goalOf(after) === goalOf(before) ? null : goalOf(after),
    todosClosed: without(closed(after), closed(before)),
    todosOpened: without(open(after), open(before)),
    todosDropped: without(open(before), [...open(after), ...closed(after)]),
    decisionsAdded: without(decisionsOf(after), decisionsOf(before)),
    findingsAdded: without(findings(after), findings(before)),
    newlyFailing: test?.result === 'fail' && !failedAlike(testBefore, test) ? test : null,
    newlyPassing: test?.result === 'pass' && testBefore?.result === 'fail' ? test : null,
  };
}

/** One row for each change, the most pressing first. */
export function describeStateDiff(diff: StateDiff): { what: string; text: string }[] {
  const test = (run: TestRun | null): string[] =>
    run ? [run.failed ? `${run.command} (${run.failed} failed)` : run.command] : [];
  const groups: [string, string[]][] = [
    ['Tests newly failing', test(diff.newlyFailing)],
    ['Tests now passing', test(diff.newlyPassing)],
    ['New goal', diff.goal === null ? [] : [diff.goal]],
    ['Todo closed', diff.todosClosed],
    ['Todo opened', diff.todosOpened],
    ['Todo dropped', diff.todosDropped],
    ['Decision added', diff.decisionsAdded],
    ['Finding added', diff.findingsAdded],
  ];
  return groups.flatMap(([what, texts]) => texts.map((text) => ({ what, text })));
}

const decisionsOf = ({ decisions }: State): string[] => decisions.map(({ summary }) => summary);

/** Messages hold timings and paths, so only the command and the count are compared. */
const failedAlike = (before: TestRun | null, after: TestRun): boolean =>
  before?.result === 'fail' && before.command === after.command && (after.failed ?? 0) <= (before.failed ?? Infinity);

function without(items: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return [...new Set(items)].filter((item) => !known.has(item));
}
