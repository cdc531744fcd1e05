import type { Checkpoint } from '../../model/checkpoint';
import { isMeasurement, type Entry } from '../../model/entry';

/** Where an item stands: by time, then by arrival, then by its rank behind the item that it belongs to. */
export interface Place {
  time: string;
  arrival: number;
  rank: number;
}

export type EntryItem = Place & { type: 'entry'; entry: Entry; parent?: SubagentItem; rewound?: boolean };
export type SubagentItem = Place & { type: 'subagent'; id: string; task: string; steps: number; changes: number };
export type CheckpointItem = Place & { type: 'checkpoint'; checkpoint: Checkpoint };
export type Item = EntryItem | SubagentItem | CheckpointItem;

/** The name by which the page knows an item. */
export const rowId = (type: Item['type'], id: string): string => `${type}:${id}`;

/** The entry key, sub-agent or checkpoint that a row id names, if it is of that type. */
export const idIn = (row: string, type: Item['type']): string | undefined =>
  row.startsWith(`${type}:`) ? row.slice(type.length + 1) : undefined;

export function rowIdOf(item: Item): string {
  if (item.type === 'entry') return rowId(item.type, item.entry.key);
  return rowId(item.type, item.type === 'subagent' ? item.id : item.checkpoint.id);
}

/** Measurements and the plain end of a turn are bookkeeping. */
export const hasRow = (entry: Entry): boolean =>
  !isMeasurement(entry) && !(entry.kind === 'turn_end' && entry.reason === 'completed');

export function comparePlaces(a: Place, b: Place): number {
  if (a.time !== b.time) return a.time < b.time ? -1 : 1;
  return a.arrival - b.arrival || a.rank - b.rank;
}

/** The index of the first item that does not stand before `place`. */
export function indexFor(sorted: readonly Place[], place: Place): number {
  const standsBefore = (index: number): boolean => comparePlaces(sorted[index] ?? place, place) < 0;
  let high = sorted.length;
  if (standsBefore(high - 1)) return high;
  let low = 0;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (standsBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
