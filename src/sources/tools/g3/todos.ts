import { parseYaml } from '../../../disk/parseYaml';
import type { EntryBody, Todo } from '../../../model/entry';
import { asObject, asObjects, asString } from '../../../base/json';

const FENCE = /^\s*(?:```|~~~)/;
const CHECKBOX = /^\s*(?:[-*+]|\d+[.)])\s+\[([ xX])\]\s+(\S.*)$/;
const PLAN_BLOCK = /^```yaml[ \t]*\r?\n([^]*?)(?:^```|$(?![^]))/m;
const STATUSES = new Map<unknown, Todo['status']>([
  ['doing', 'in_progress'],
  ['done', 'completed'],
]);

/** A Markdown task list. A box in prose or in a code block is no item. */
export function readTodoList(markdown: string): EntryBody[] {
  const todos: Todo[] = [];
  let inCode = false;
  for (const line of markdown.split(/\r\n?|\n/)) {
    if (FENCE.test(line)) inCode = !inCode;
    const [, mark, text] = (inCode ? null : CHECKBOX.exec(line)) ?? [];
    if (text !== undefined) todos.push({ text: text.trim(), status: mark === ' ' ? 'pending' : 'completed' });
  }
  return [{ kind: 'plan', todos }];
}

/** A plan, as YAML or as the Markdown file around it. Throws where the YAML is unsound. */
export function readPlan(text: string): EntryBody[] {
  const items = asObjects(itemsOf(PLAN_BLOCK.exec(text)?.[1] ?? text)).map(({ id, description, state, notes }) => {
    const blocked = state === 'blocked';
    const reason = asString(notes) ? `: ${String(notes)}` : '';
    const todo: Todo = {
      text: `${asString(description) ?? asString(id) ?? 'Untitled'}${blocked ? ` (blocked${reason})` : ''}`,
      status: STATUSES.get(state) ?? 'pending',
    };
    return { todo, blocked };
  });
  // With only blocked items left, g3 holds the plan finished. They stay on record, but not as work to resume.
  const finished = items.every(({ todo, blocked }) => blocked || todo.status === 'completed');
  const givenUp = items.filter(({ blocked }) => finished && blocked);
  return [
    { kind: 'plan', todos: items.filter((item) => !givenUp.includes(item)).map(({ todo }) => todo) },
    ...givenUp.map(({ todo }): EntryBody => ({
      kind: 'note',
      author: 'agent',
      note: { kind: 'finding', text: todo.text },
    })),
  ];
}

function itemsOf(yaml: string): unknown[] {
  const { items } = asObject(parseYaml(yaml, 'the plan'));
  if (!Array.isArray(items)) throw new Error('the plan has no list of items');
  return items;
}
