import { TODO_STATUSES, type Todo } from '../../../model/entry';
import { asObject, asObjects, asOneOf, asString, type Json } from '../../../base/json';
import { textIn } from './rows';
import type { Call, Outcome } from './toolCalls';

/** The todo list, which `TodoWrite` replaces whole and the task tools change an item at a time. */
export class TodoList {
  private readonly items = new Map<string, Todo>();

  /** The list after this call, if the call changed it. */
  after(call: Call, outcome: Outcome): Todo[] | undefined {
    return this.apply(call, outcome) ? [...this.items.values()] : undefined;
  }

  private apply({ name, input }: Call, { block, row }: Outcome): boolean {
    const result = asObject(row.toolUseResult);
    if (block.is_error === true || result.success === false) return false;
    switch (name) {
      case 'TodoWrite':
        return this.replace(input.todos);
      case 'TaskList':
        // An empty answer may only mean that the finished tasks were cleared away.
        return asObjects(result.tasks).length > 0 && this.replace(result.tasks);
      case 'TaskCreate':
        return this.set(idOf(asObject(result.task).id) ?? /#(\w+)/.exec(textIn(block.content))?.[1], input);
      case 'TaskUpdate':
        return this.set(idOf(input.taskId), input);
      default:
        return false;
    }
  }

  private replace(items: unknown): boolean {
    if (!Array.isArray(items)) return false;
    this.items.clear();
    asObjects(items).forEach((item, index) => this.set(idOf(item.id) ?? `#${index}`, item));
    return true;
  }

  /** False for an item that this transcript never named, as in a fork. */
  private set(id: string | undefined, change: Readonly<Json>): boolean {
    if (id === undefined) return false;
    if (change.status === 'deleted') return this.items.delete(id);
    const before = this.items.get(id);
    const text = asString(change.subject ?? change.content) ?? before?.text;
    if (!text) return false;
    this.items.set(id, { text, status: asOneOf(TODO_STATUSES, change.status) ?? before?.status ?? 'pending' });
    return true;
  }
}

const idOf = (value: unknown): string | undefined => (typeof value === 'number' ? String(value) : asString(value));
