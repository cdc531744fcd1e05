import type { Todo } from './entry';

/** The agent's plan, which each new one replaces, and the todos that notes added or closed. */
export class TodoTally {
  private readonly noted: Todo[] = [];
  private readonly done = new Set<string>();

  constructor(private planned: readonly Todo[]) {}

  plan(todos: readonly Todo[]): void {
    this.planned = todos;
  }

  note(text: string, status: 'pending' | 'completed'): void {
    if (status === 'completed') this.done.add(text);
    else this.done.delete(text);
    if (![...this.planned, ...this.noted].some((todo) => todo.text === text)) this.noted.push({ text, status });
  }

  list(shown: (todo: Todo) => Todo): Todo[] {
    return [...this.planned, ...this.noted].map((todo) =>
      this.done.has(todo.text) ? { ...shown(todo), status: 'completed' } : shown(todo),
    );
  }
}
