import { isOpen } from '../../model/entry';
import { goalOf, type State } from '../../model/state';
import { oneLine } from '../../base/text';

/** These are lean-ctx's own limits. Baton applies them to the lean-ctx views only, and never to the state. */
const MOST_DECISIONS = 10;
const MOST_NEXT_STEPS = 10;

export const newestFirst = <T>(items: readonly T[], count: number): T[] => items.slice(-count).reverse();

/** The goal on one line, and " [60%]" where progress is known. */
export function taskParts(state: State): { text: string; percent: string } | undefined {
  const text = oneLine(goalOf(state) ?? '');
  const percent = state.task?.percent;
  return text === '' ? undefined : { text, percent: percent === undefined ? '' : ` [${percent}%]` };
}

/** Oldest first. */
export const decisionTexts = ({ decisions }: State): string[] =>
  decisions.slice(-MOST_DECISIONS).map((decision) => decision.summary);

/** Most agents keep a todo list in place of next steps. */
export function nextStepTexts({ nextSteps, todos }: State): string[] {
  const open = todos.filter(isOpen).map((todo) => todo.text);
  return [...new Set([...nextSteps.slice(-MOST_NEXT_STEPS), ...open])].slice(0, MOST_NEXT_STEPS);
}

export function testTexts({ lastTest }: State): string[] {
  if (!lastTest) return [];
  const { passed, total, result, command } = lastTest;
  return [`${passed === undefined || total === undefined ? result : `${passed}/${total} pass`} (${command})`];
}
