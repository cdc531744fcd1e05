import * as z from 'zod/mini';
import { digest } from '../disk/digest';
import type { Json } from '../base/json';
import type { State } from '../model/state';
import { RecordLog } from './recordLog';

/** A smaller field stays in the checkpoint's own file. */
const INLINE_CHARS = 400;
/** No list is longer than this, and a forged file could otherwise make one of any length. */
const MOST_ITEMS = 1_000_000;

type Content = { value: unknown } | { list: string[] };

const idOf = (content: Content): string => digest(JSON.stringify(content));

const part = z
  .union([z.object({ id: z.string(), list: z.array(z.string()) }), z.object({ id: z.string(), value: z.unknown() })])
  .check(z.refine((one) => one.id === idOf('list' in one ? { list: one.list } : { value: one.value })));
export type Part = z.infer<typeof part>;

/** A state's large fields are named by the ids of their parts. */
export type PartIds = Record<string, string>;

/**
 * Holds the large fields of a session's states, so that a checkpoint adds only what is new. A part is one item, or a
 * list of other parts. It is named by its content, so two stores' parts merge as they are, and a later checkpoint
 * writes a damaged one again.
 */
export class StateParts {
  readonly log: RecordLog<Part>;
  private byId?: { records: readonly Part[]; parts: Map<string, Part> };

  constructor(locate: () => string) {
    this.log = new RecordLog(locate, part);
  }

  /** The caller appends `added` to the log before it stores the rest. */
  split(state: State): { inline: Json; ids: PartIds; added: Part[] } {
    const known = this.parts();
    const added = new Map<string, Part>();
    const add = (content: Content): string => {
      const id = idOf(content);
      if (!known.has(id)) added.set(id, { id, ...content });
      return id;
    };
    const inline: Json = {};
    const ids: PartIds = {};
    for (const [field, value] of Object.entries(state) as [string, unknown][]) {
      if (value === undefined || JSON.stringify(value).length < INLINE_CHARS) inline[field] = value;
      else if (Array.isArray(value))
        ids[field] = addList(
          value.map((item: unknown) => add({ value: item })),
          add,
        );
      else ids[field] = add({ value });
    }
    return { inline, ids, added: [...added.values()] };
  }

  /** Leaves out the items that are lost, and says whether any were. `used` collects the parts that were needed. */
  join(ids: PartIds, used = new Set<string>()): { fields: Json; isWhole: boolean } {
    const parts = this.parts();
    let budget = MOST_ITEMS;
    const lost: string[] = [];
    const itemsOf = (id: string): unknown[] => {
      const found = budget-- > 0 ? parts.get(id) : undefined;
      used.add(id);
      if (!found) lost.push(id);
      return found && 'list' in found ? found.list.flatMap(itemsOf) : found ? [found.value] : [];
    };
    const fields = Object.entries(ids).flatMap(([field, id]): [string, unknown][] => {
      const items = itemsOf(id);
      const top = parts.get(id);
      return top ? [[field, 'list' in top ? items : items[0]]] : [];
    });
    return { fields: Object.fromEntries(fields), isWhole: lost.length === 0 };
  }

  private parts(): ReadonlyMap<string, Part> {
    const { records } = this.log.read();
    if (this.byId?.records !== records) this.byId = { records, parts: new Map(records.map((one) => [one.id, one])) };
    return this.byId.parts;
  }
}

/** A list is cut after each id that ends in 0, so an item that is added or moved changes only the groups around it. */
function addList(ids: string[], add: (content: Content) => string): string {
  const groups: string[][] = [[]];
  for (const id of ids) {
    const group = groups.at(-1) ?? [];
    group.push(id);
    if (id.endsWith('0') && group.length > 1) groups.push([]);
  }
  const lists = groups.filter((group) => group.length > 0).map((list) => add({ list }));
  return lists.length > 1 ? addList(lists, add) : (lists[0] ?? add({ list: [] }));
}
