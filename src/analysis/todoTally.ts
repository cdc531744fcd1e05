import type { Todo } from '../model/entry';
import { mask } from './secrets/mask';
import type { TrackedTodo } from '../model/state';

/** Merges the agent's latest plan with the todos from notes. Where both have a todo, the later status wins. */
export class TodoTally {
  planned: readonly Todo[];
  /** Statuses by masked text, which is how a todo is shown and so how a note names it. */
  private readonly noted = new Map<string, Todo['status']>();

  constructor(earlier: readonly TrackedTodo[]) {
    this.planned = earlier.filter(({ noted }) => !noted);
    for (const { text, status } of earlier.filter(({ noted }) => noted)) this.noted.set(text, status);
  }

  /**
   * Replaces the plan. An agent repeats its whole plan without knowing of notes, so the plan overrules a note only for
   * a todo that is new in it or has a new status.
   */
  plan(todos: readonly Todo[]): void {
    const isRepeated = ({ text, status }: Todo): boolean =>
      this.planned.some((before) => before.text === text && before.status === status);
    for (const todo of this.noted.size > 0 ? todos : []) {
      const text = mask(todo.text);
      if (this.noted.has(text) && !isRepeated(todo)) this.noted.set(text, todo.status);
    }
    this.planned = todos;
  }

  note(text: string, status: Todo['status']): void {
    this.noted.set(mask(text), status);
  }

  list(masked: (todo: Todo) => Todo): TrackedTodo[] {
    const noted = Array.from(this.noted, ([text, status]) => ({ text, status, noted: true }));
    return overlaid(this.planned.map(masked), noted);
  }
}

/** Each newer todo takes the place of the older one with its text, or else follows them. */
export function overlaid(older: readonly TrackedTodo[], newer: readonly TrackedTodo[]): TrackedTodo[] {
  const byText = new Map(newer.map((todo) => [todo.text, todo]));
  const olderTexts = new Set(older.map(({ text }) => text));
  return [...older.map((todo) => byText.get(todo.text) ?? todo), ...newer.filter(({ text }) => !olderTexts.has(text))];
}
