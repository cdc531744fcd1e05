import type { Checkpoint } from '../../model/checkpoint';
import { isFileChange, type Entry } from '../../model/entry';
import { isFailure } from './filter';
import { hasRow, rowId } from './items';
import { line } from './rows';

const MAX_COLUMNS = 120;
/** A quiet stretch longer than both limits takes one column, so that a long pause does not fill most of the chart. */
const BREAK_MS = 15 * 60_000;
const BREAK_SLOTS = 4;

export const ACTIVITY_KINDS = ['messages', 'steps', 'changes', 'failures'] as const;
export type ActivityKind = (typeof ACTIVITY_KINDS)[number];

export interface Column {
  from: number;
  to: number;
  counts: Record<ActivityKind, number>;
  /** The id of its first row. */
  row?: string;
  isBreak?: boolean;
}

export interface Marker {
  column: number;
  /** The latest checkpoint in that column. */
  id: string;
  title: string;
  at: string;
  /** The ids of all of them. */
  ids: string[];
}

export interface Chart {
  columns: Column[];
  markers: Marker[];
}

interface Slot {
  counts: Column['counts'];
  firstAt: number;
  row: string;
}

const noCounts = (): Column['counts'] => ({ failures: 0, changes: 0, messages: 0, steps: 0 });

/** Counts entries by slots of time, which double in length whenever there are too many to draw. */
export class Activity {
  private slotMs = 1000;
  private slots = new Map<number, Slot>();
  private previous?: Entry;

  add(entry: Entry): void {
    if (entry.at === null || !hasRow(entry) || entry.kind === 'system') return;
    // Most tools log what stopped a turn as an error too, and the two are one failure.
    const isRepeat = entry.kind === 'turn_end' && isFailure(entry) && this.previous?.kind === 'error';
    this.previous = entry;
    if (isRepeat) return;
    const counts = noCounts();
    counts[kindOf(entry)]++;
    this.merge({ counts, firstAt: Date.parse(entry.at), row: rowId('entry', entry.key) });
    while (this.slots.size > MAX_COLUMNS) this.coarsen();
  }

  /** `checkpoints` are oldest first. */
  chart(checkpoints: readonly Checkpoint[]): Chart {
    let columns = this.columns();
    while (columns.length > MAX_COLUMNS) {
      this.coarsen();
      columns = this.columns();
    }
    return { columns, markers: columns.length === 0 ? [] : markersOn(columns, checkpoints) };
  }

  private merge(slot: Slot): void {
    const index = Math.floor(slot.firstAt / this.slotMs);
    const known = this.slots.get(index);
    if (!known) {
      this.slots.set(index, slot);
      return;
    }
    for (const kind of ACTIVITY_KINDS) known.counts[kind] += slot.counts[kind];
    if (slot.firstAt < known.firstAt) Object.assign(known, { firstAt: slot.firstAt, row: slot.row });
  }

  private coarsen(): void {
    const finer = this.slots;
    this.slotMs *= 2;
    this.slots = new Map();
    for (const slot of finer.values()) this.merge(slot);
  }

  private columns(): Column[] {
    const { slotMs } = this;
    const columns: Column[] = [];
    for (const [index, { counts, row }] of [...this.slots].sort(([a], [b]) => a - b)) {
      const from = index * slotMs;
      const quietFrom = columns.at(-1)?.to ?? from;
      if (from - quietFrom > Math.max(BREAK_MS, BREAK_SLOTS * slotMs)) {
        columns.push({ from: quietFrom, to: from, counts: noCounts(), isBreak: true });
      } else {
        for (let at = quietFrom; at < from; at += slotMs)
          columns.push({ from: at, to: at + slotMs, counts: noCounts() });
      }
      columns.push({ from, to: from + slotMs, counts: { ...counts }, row });
    }
    return columns;
  }
}

/** The column that holds a time, or the nearest. */
export const columnAt = (columns: readonly Column[], at: string): number => {
  const time = Date.parse(at);
  return Math.max(
    0,
    columns.findLastIndex((column) => column.from <= time),
  );
};

function markersOn(columns: readonly Column[], checkpoints: readonly Checkpoint[]): Marker[] {
  const markers = new Map<number, Marker>();
  for (const { id, label, title, createdAt } of checkpoints) {
    const column = columnAt(columns, createdAt);
    const ids = markers.get(column)?.ids ?? [];
    ids.push(id);
    markers.set(column, { column, id, title: label ?? title, at: createdAt, ids });
  }
  return [...markers.values()].map((marker) => ({ ...marker, title: line(marker.title) }));
}

function kindOf(entry: Entry): ActivityKind {
  if (isFailure(entry)) return 'failures';
  if (isFileChange(entry)) return 'changes';
  return entry.kind === 'prompt' || entry.kind === 'reply' ? 'messages' : 'steps';
}
