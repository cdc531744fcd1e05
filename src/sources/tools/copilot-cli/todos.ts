import { JsonLinesFollower } from '../../../disk/jsonLines';
import type { Todo } from '../../../model/entry';
import { asObject, asString } from '../../../base/json';
import type { Query } from '../../files';
import { callOf, eventOf, type LogEvent } from './events';

const STATUSES = new Map<unknown, Todo['status']>([
  ['in_progress', 'in_progress'],
  ['done', 'completed'],
]);
const CHANGES_TODOS = /\b(?:into|update|delete\s+from)\s+["`]?todos\b/i;

/** The model keeps its todos with SQL of its own, so only the session's database says what they are. */
export const TODOS: Query<Todo[]> = (database) => {
  const columns = database.columnsOf('todos');
  if (!columns.includes('title') || !columns.includes('status')) return [];
  return database
    .rows('SELECT title, status FROM todos ORDER BY rowid')
    .map(({ title, status }) => ({ text: String(title), status: STATUSES.get(status) ?? 'pending' }));
};

/** Follows a log for the last call that changed the todos, which is where the present list belongs. */
export class TodoChanges {
  /** The id of the event that holds that call's result. */
  last: string | undefined;
  private readonly pending = new Set<string>();
  private readonly follower: JsonLinesFollower;

  constructor(log: string) {
    const isWanted = (line: Buffer): boolean => ['"sql"', ...this.pending].some((text) => line.includes(text));
    this.follower = new JsonLinesFollower(log, isWanted);
  }

  /** The session's own reader reports damage, and stops where the log was rewritten. */
  async update(signal?: AbortSignal): Promise<void> {
    await this.follower.read({ record: (record) => this.add(eventOf(record)), damage: () => undefined }, signal);
  }

  private add({ id, type, data }: LogEvent): void {
    const callId = asString(data.toolCallId) ?? '';
    const { name, input } = callOf(data);
    const isChange = name === 'sql' && CHANGES_TODOS.test(asString(asObject(input).query) ?? '');
    if (type === 'tool.execution_start' && isChange) this.pending.add(callId);
    if (type === 'tool.execution_complete' && this.pending.delete(callId)) this.last = id;
  }
}
