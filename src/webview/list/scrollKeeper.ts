import type { Anchor } from '../../render/timeline/timeline';
import type { RowWindow } from '../protocol';

/** What stays put while rows come and go: the end, or a row at its distance from the top of the view. */
export type Hold = 'end' | { id: string; offset: number } | { index: number };

/** Rows that are not loaded take this much room each, within what a browser can scroll. */
const ESTIMATED_ROW_PX = 32;
const MAX_SCROLL_PX = 10_000_000;
const AT_END_PX = 4;
/** More rows are fetched when the view comes this close to the edge of the loaded ones. */
const MARGIN_ROWS = 20;

export const estimatedRowPx = (total: number): number => Math.min(ESTIMATED_ROW_PX, MAX_SCROLL_PX / total);

export const anchorOf = (hold: Hold): Anchor => (hold === 'end' || 'index' in hold ? hold : { id: hold.id });

/** Reads and restores the scroll position of a list of which only a window of rows exists. */
export class ScrollKeeper {
  constructor(
    private readonly scroller: HTMLElement,
    private readonly loaded: RowWindow,
  ) {}

  /** The place that the user has scrolled to. */
  measure(): Hold {
    if (this.isAtEnd()) return 'end';
    const [first] = this.visibleRows();
    if (first) return this.holdOf(first);
    const { start, rows, total } = this.loaded;
    const last = this.elements().at(-1);
    const beyond = last ? -this.offsetOf(last) - last.offsetHeight : -1;
    const rowsIn = (px: number): number => Math.floor(px / estimatedRowPx(total));
    return { index: beyond >= 0 ? start + rows.length + rowsIn(beyond) : rowsIn(this.scroller.scrollTop) };
  }

  /** Scrolls back to a hold. If its row is gone, or it names only an index, the host's anchor row is used instead. */
  restore(hold: Hold): Hold {
    const { scroller, loaded } = this;
    if (hold === 'end') {
      scroller.scrollTop = scroller.scrollHeight;
      return hold;
    }
    const held = 'id' in hold ? this.elementOf(hold.id) : undefined;
    const row = held ?? this.elements()[loaded.anchor - loaded.start];
    if (!row) return hold;
    const drift = this.offsetOf(row) - ('id' in hold ? hold.offset : 0);
    // Setting `scrollTop` stops a smooth scroll even if the value is the same, so it is set only if the row has moved.
    if (Math.abs(drift) > 0.5) scroller.scrollTop += Math.round(drift);
    // A hold whose row still exists is kept as it is, since measuring it again would let rounding errors add up.
    return held ? hold : this.holdOf(row);
  }

  isAtEnd(): boolean {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    return scrollHeight - scrollTop - clientHeight <= AT_END_PX;
  }

  needsRows(): boolean {
    const { start, rows, total } = this.loaded;
    const visible = this.visibleRows();
    const all = this.elements();
    const nearStart = start > 0 && all.slice(0, MARGIN_ROWS).some((row) => visible.includes(row));
    const nearEnd = start + rows.length < total && all.slice(-MARGIN_ROWS).some((row) => visible.includes(row));
    return visible.length === 0 || nearStart || nearEnd;
  }

  visibleRows(): HTMLElement[] {
    const { scrollTop, clientHeight } = this.scroller;
    return this.elements().filter(
      (row) => row.offsetTop + row.offsetHeight > scrollTop && row.offsetTop < scrollTop + clientHeight,
    );
  }

  elementOf(id: string): HTMLElement | undefined {
    return this.elements().find((row) => row.dataset.id === id);
  }

  holdOf(row: HTMLElement): Hold {
    return { id: row.dataset.id ?? '', offset: this.offsetOf(row) };
  }

  private offsetOf(row: HTMLElement): number {
    return row.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top;
  }

  private elements(): HTMLElement[] {
    return [...this.scroller.querySelectorAll<HTMLElement>('.row')];
  }
}
