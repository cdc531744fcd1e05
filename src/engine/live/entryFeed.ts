import { pacer } from '../../disk/pace';
import { rejectedTextOf, verdictOf, type RevertedWrite } from '../../model/documents';
import type { Entry } from '../../model/entry';
import { Activity } from '../../render/timeline/activity';
import { isFiltering } from '../../render/timeline/filter';
import { rowId, rowIdOf, type Item } from '../../render/timeline/items';
import { rowOf, withMatch, type Row } from '../../render/timeline/rows';
import { Timeline } from '../../render/timeline/timeline';
import { ContextBreakdown, type ContextRow } from '../../render/formats/context';
import type { Hit, ListQuery, RowWindow } from '../../webview/protocol';
import type { EntryListener } from '../../catalog/sessionLog';
import { Spending } from '../usage/spending';

const WINDOW_ROWS = 180;
const SIFT_STEP = 100;

/** Keeps a session's entries, and turns the few that a page asks for into masked rows. */
export class EntryFeed implements EntryListener {
  timeline = new Timeline();
  activity = new Activity();
  spending = new Spending();
  private breakdown = new ContextBreakdown();
  /** Measuring masks every message, so it waits until somebody looks at the context. */
  private unmeasured: Entry[] = [];
  /** The last window's entries as rows. An append then masks only what it added. */
  private drawn = new Map<Item, Row>();
  /** Finding a match masks the whole entry, so it is done once for a row and a search. */
  private matched?: { plain: Row; found: string; row: Row };

  entry(entry: Entry, stream: string): void {
    this.timeline.add(entry, stream);
    this.activity.add(entry);
    this.spending.add(entry);
    this.unmeasured.push(entry);
  }

  /** Reverted writes are in no session's log, so they join the timeline here, each once, as errors. */
  addReverted(writes: readonly RevertedWrite[]): void {
    for (const write of writes.filter(({ id }) => !this.timeline.find(rowId('entry', id)))) {
      const { id: key, at, path, reason } = write;
      const message = `${verdictOf(write)} in ${path}: ${reason}`;
      this.timeline.add({ kind: 'error', key, at, message, detail: rejectedTextOf(write) }, 'reverted');
    }
  }

  reset(): void {
    this.timeline = new Timeline();
    this.activity = new Activity();
    this.spending = new Spending();
    this.breakdown = new ContextBreakdown();
    this.unmeasured = [];
  }

  /** Undefined where the query was no longer `wanted` before it was answered. */
  async window(query: ListQuery, wanted: () => boolean): Promise<RowWindow | undefined> {
    const { serial, filter, unfolded, anchor, hit } = query;
    const { timeline } = this;
    timeline.setView(filter, unfolded);
    if (!(await inSlices(() => timeline.sift(SIFT_STEP), wanted))) return undefined;

    const { items, ...place } = timeline.slice(anchor, WINDOW_ROWS);
    const open = new Set(unfolded);
    const drawn = new Map<Item, Row>();
    await inSlices(() => {
      const item = items[drawn.size];
      if (!item) return false;
      const row = this.rowFor(item, open.has(rowIdOf(item)));
      // A filter shows a sub-agent's matching steps, folded or not.
      drawn.set(item, item.type === 'subagent' && isFiltering(filter) ? { ...row, unfolded: undefined } : row);
      return drawn.size < items.length;
    });
    this.drawn = drawn;
    const rows = [...drawn].map(([item, row]) => (row.id === hit?.row ? this.hitRow(item, row, hit) : row));
    return { serial, rows, ...place };
  }

  async contextRows(wanted: () => boolean): Promise<ContextRow[] | undefined> {
    const { breakdown, unmeasured } = this;
    let measured = 0;
    const finished = await inSlices(() => {
      const entry = unmeasured[measured];
      if (!entry) return false;
      breakdown.add(entry);
      return ++measured < unmeasured.length;
    }, wanted);
    unmeasured.splice(0, measured);
    return finished ? breakdown.rows() : undefined;
  }

  private hitRow(item: Item, plain: Row, { found }: Hit): Row {
    if (item.type !== 'entry' || plain.unfolded === false) return plain;
    if (this.matched?.plain !== plain || this.matched.found !== found) {
      this.matched = { plain, found, row: withMatch(plain, item.entry, found) };
    }
    return this.matched.row;
  }

  private rowFor(item: Item, unfolded: boolean): Row {
    // An entry's row changes only when it is folded, unfolded or rewound.
    const drawn = this.drawn.get(item);
    const known = item.type === 'entry' && item.rewound === drawn?.rewound ? drawn : undefined;
    return known && (known.unfolded ?? unfolded) === unfolded ? known : rowOf(item, unfolded);
  }
}

/** Repeats `step` until it returns false, and lets other calls in between. False where it was no longer `wanted`. */
async function inSlices(step: () => boolean, wanted = (): boolean => true): Promise<boolean> {
  const pace = pacer();
  while (step()) {
    await pace();
    if (!wanted()) return false;
  }
  return true;
}
