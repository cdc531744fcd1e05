import type { Checkpoint } from '../../model/checkpoint';
import { isFileChange, type Entry } from '../../model/entry';
import { isFiltering, matcherFor, NO_FILTER, type Filter } from './filter';
import { comparePlaces, hasRow, idIn, indexFor, rowIdOf } from './items';
import type { CheckpointItem, EntryItem, Item, Place, SubagentItem } from './items';

/** The row to cut a slice around. */
export type Anchor = { id: string } | { index: number } | 'end';

export interface Slice {
  items: Item[];
  /** The index of the first item. */
  start: number;
  /** The index of the anchor, or of the row that follows where it would be. */
  anchor: number;
  total: number;
}

/** This rank is above that of any sub-agent's step, so that a checkpoint never splits a group of steps. */
const CHECKPOINT_RANK = 2 ** 32;

/**
 * A session's entries and checkpoints in reading order, each sub-agent's steps gathered where it began.
 * An added entry costs the same however many there are. A new view means sifting them all, in steps.
 */
export class Timeline {
  private readonly arrived: EntryItem[] = [];
  private readonly entries = new Map<string, EntryItem>();
  private readonly subagents = new Map<string, SubagentItem>();
  private checkpoints = new Map<string, CheckpointItem>();
  /** The latest time in each stream. */
  private readonly clocks = new Map<string, string>();

  private view = { filter: NO_FILTER, unfolded: new Set<string>() };
  private viewKey = '';
  private matcher = matcherFor(NO_FILTER);
  private shown: Item[] = [];
  private sifted = 0;

  /** Streams grow separately and are merged by time. A stream keeps its own order even if its times go backwards. */
  add(entry: Entry, stream: string): void {
    const clock = this.clocks.get(stream) ?? this.arrived.at(-1)?.time ?? '';
    const time = entry.at !== null && (entry.at > clock || !this.clocks.has(stream)) ? entry.at : clock;
    this.clocks.set(stream, time);
    const item: EntryItem = { type: 'entry', entry, time, arrival: this.arrived.length, rank: 0 };
    if (entry.subagent !== undefined) this.joinSubagent(entry.subagent, item);
    if (entry.kind === 'rewind') this.markRewound(entry.from);
    this.arrived.push(item);
    this.entries.set(entry.key, item);
  }

  /** Call it after adding entries too: a checkpoint may be known before the entry that it follows. */
  setCheckpoints(checkpoints: readonly Checkpoint[]): void {
    const before = this.checkpoints;
    this.checkpoints = new Map();
    const placed: CheckpointItem[] = [];
    checkpoints.forEach((checkpoint, index) => {
      const item: CheckpointItem = { type: 'checkpoint', checkpoint, ...this.placeCheckpoint(checkpoint, index) };
      const old = before.get(checkpoint.id);
      const stays = old && comparePlaces(old, item) === 0 && titleOf(old) === titleOf(item);
      if (stays) before.delete(checkpoint.id);
      else placed.push(item);
      this.checkpoints.set(checkpoint.id, stays ? Object.assign(old, { checkpoint }) : item);
    });
    for (const gone of before.values()) this.hide(gone);
    for (const item of placed) this.siftCheckpoint(item);
  }

  /** `unfolded` holds row ids. */
  setView(filter: Filter, unfolded: readonly string[]): void {
    const changesRows = (id: string): boolean => {
      const item = this.find(id);
      return item?.type === 'subagent' || (item?.type === 'entry' && item.entry.kind === 'system');
    };
    const key = JSON.stringify([filter, unfolded.filter(changesRows)]);
    if (key === this.viewKey) return;
    this.viewKey = key;
    this.view = { filter, unfolded: new Set(unfolded) };
    this.matcher = matcherFor(filter);
    this.shown = [];
    this.sifted = 0;
    for (const item of this.checkpoints.values()) this.siftCheckpoint(item);
  }

  /** Decides for up to `count` more entries whether they show. True while some remain. */
  sift(count: number): boolean {
    const batch = this.arrived.slice(this.sifted, this.sifted + count);
    this.sifted += batch.length;
    for (const item of batch) this.siftEntry(item);
    return this.sifted < this.arrived.length;
  }

  slice(around: Anchor, size: number): Slice {
    const total = this.shown.length;
    const anchor = Math.max(0, Math.min(this.indexOf(around), total - 1));
    const start = Math.max(0, Math.min(anchor - Math.floor(size / 3), total - size));
    return { items: this.shown.slice(start, start + size), start, anchor, total };
  }

  find(row: string): Item | undefined {
    const lookUp = <T>(items: Map<string, T>, type: Item['type']): T | undefined => {
      const id = idIn(row, type);
      return id === undefined ? undefined : items.get(id);
    };
    return (
      lookUp(this.entries, 'entry') ?? lookUp(this.subagents, 'subagent') ?? lookUp(this.checkpoints, 'checkpoint')
    );
  }

  isShown(item: Item): boolean {
    return this.shown[indexFor(this.shown, item)] === item;
  }

  private indexOf(anchor: Anchor): number {
    if (anchor === 'end') return Infinity;
    if ('index' in anchor) return anchor.index;
    const item = this.find(anchor.id);
    return item ? indexFor(this.shown, item) : Infinity;
  }

  /** A note was saved on purpose, so a rewind does not take it back. */
  private markRewound(from: string): void {
    for (const item of this.arrived.slice(this.entries.get(from)?.arrival ?? Infinity)) {
      if (!item.parent && item.entry.kind !== 'note') item.rewound = true;
    }
  }

  private joinSubagent(id: string, item: EntryItem): void {
    const { entry, time, arrival } = item;
    const parent = this.subagents.get(id) ?? {
      type: 'subagent',
      id,
      task: '',
      steps: 0,
      changes: 0,
      time,
      arrival,
      rank: 0,
    };
    this.subagents.set(id, parent);
    if (entry.kind === 'prompt') parent.task ||= entry.text;
    if (isFileChange(entry)) parent.changes++;
    if (hasRow(entry) && entry.kind !== 'system') parent.steps++;
    Object.assign(item, { parent, time: parent.time, arrival: parent.arrival, rank: arrival + 1 });
  }

  private placeCheckpoint({ covers, createdAt }: Checkpoint, index: number): Place {
    const last = covers.lastKey === null ? undefined : this.entries.get(covers.lastKey);
    const rank = CHECKPOINT_RANK + index;
    if (last && !last.parent) return { time: last.time, arrival: last.arrival, rank };
    // A sub-agent's group stands where it began, which may be long before its last step.
    return { time: last?.entry.at ?? createdAt, arrival: Number.MAX_SAFE_INTEGER, rank };
  }

  private siftEntry(item: EntryItem): void {
    const { entry, parent } = item;
    if (!hasRow(entry)) return;
    const { filter, unfolded } = this.view;
    if (isFiltering(filter)) {
      if (!this.matcher.entry(entry)) return;
      if (parent) this.show(parent);
      this.show(item);
      return;
    }
    if (parent) this.show(parent);
    if (parent && !unfolded.has(rowIdOf(parent))) return;
    if (this.matcher.entry(entry) || unfolded.has(rowIdOf(item))) this.show(item);
  }

  private siftCheckpoint(item: CheckpointItem): void {
    if (this.matcher.checkpoint(titleOf(item))) this.show(item);
  }

  private show(item: Item): void {
    const index = indexFor(this.shown, item);
    if (this.shown[index] !== item) this.shown.splice(index, 0, item);
  }

  private hide(item: Item): void {
    if (this.isShown(item)) this.shown.splice(indexFor(this.shown, item), 1);
  }
}

const titleOf = ({ checkpoint }: CheckpointItem): string => `${checkpoint.label ?? ''}\n${checkpoint.title}`;
