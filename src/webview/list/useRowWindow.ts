import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isFiltering, type Filter } from '../../render/timeline/filter';
import { recall, remember, request } from '../host';
import type { Hit, RowWindow } from '../protocol';
import { anchorOf, ScrollKeeper, type Hold } from './scrollKeeper';

export interface RowScroller {
  /** The rows to draw. They stay while a newer query is under way. */
  loaded?: RowWindow;
  following: boolean;
  onScroll: () => void;
  /** Goes somewhere, and calls back with that row once it is there. */
  goTo: (hold: Hold, arrived?: (row: HTMLElement) => void) => void;
  /** Keeps a row where it is on screen through the next change, if it is on screen, and then calls back with it. */
  keepInPlace: (id: string, changed?: (row: HTMLElement) => void) => void;
}

interface Options {
  scroller: RefObject<HTMLElement | null>;
  answer?: RowWindow;
  filter: Filter;
  unfolded: string[];
  hit?: Hit;
  onInView: (ids: string[]) => void;
}

/** Asks the host for the rows around the scroll position, and keeps that position while they change. */
export function useRowWindow({ scroller, answer, filter, unfolded, hit, onInView }: Options): RowScroller {
  const [query, setQuery] = useState(() => ({ anchor: anchorOf(recall<Hold>('hold', 'end')) }));
  const [following, setFollowing] = useState(true);
  const state = useRef({
    hold: recall<Hold>('hold', 'end'),
    serial: 0,
    /** The position that this code last set or saw, to tell the user's scrolling from its own. */
    scrollTop: 0,
    loaded: undefined as RowWindow | undefined,
    arrived: undefined as ((row: HTMLElement) => void) | undefined,
  }).current;
  if (answer?.serial === state.serial) state.loaded = answer;
  const { loaded } = state;

  const keeper = (): ScrollKeeper | undefined =>
    scroller.current && state.loaded ? new ScrollKeeper(scroller.current, state.loaded) : undefined;
  const isAnswered = (): boolean => state.loaded?.serial === state.serial;
  const settle = (hold: Hold): void => {
    state.hold = hold;
    state.scrollTop = scroller.current?.scrollTop ?? 0;
    setFollowing(hold === 'end');
    remember('hold', hold);
    onInView(
      keeper()
        ?.visibleRows()
        .map((row) => row.dataset.id ?? '') ?? [],
    );
  };
  const ask = (hold: Hold): void => {
    state.serial++;
    settle(hold);
    setQuery({ anchor: anchorOf(hold) });
  };

  useLayoutEffect(() => {
    request({ type: 'list', query: { serial: ++state.serial, filter, unfolded, hit, anchor: anchorOf(state.hold) } });
  }, [query, filter, unfolded, hit]);

  useLayoutEffect(() => {
    const list = keeper();
    if (!list) return;
    let hold = list.restore(state.hold);
    const row = hold === 'end' ? list.visibleRows().at(-1) : 'id' in hold ? list.elementOf(hold.id) : undefined;
    if (row && state.arrived) {
      state.arrived(row);
      if (hold !== 'end') hold = list.holdOf(row);
    }
    state.arrived = undefined;
    // Reaching the end starts following new rows, except under a filter. A short filtered list is always at its end,
    // and clearing the filter should return to the held row.
    if (hold !== 'end' && list.isAtEnd() && !isFiltering(filter)) ask('end');
    else settle(hold);
  }, [loaded]);

  useEffect(() => {
    const observer = new ResizeObserver(() => {
      const list = isAnswered() ? keeper() : undefined;
      if (list) settle(list.restore(state.hold));
    });
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  return {
    loaded,
    following,
    onScroll() {
      const list = keeper();
      if (!list || state.arrived || scroller.current?.scrollTop === state.scrollTop) return;
      const hold = list.measure();
      const followingChanged = (hold === 'end') !== (state.hold === 'end');
      // While a query is under way, another is sent only if none of the loaded rows is in view.
      const needsRows = list.needsRows() && (isAnswered() || list.visibleRows().length === 0);
      if (followingChanged || needsRows) ask(hold);
      else settle(hold);
    },
    goTo(hold, arrived = () => undefined) {
      state.arrived = arrived;
      ask(hold);
    },
    keepInPlace(id, changed) {
      const list = keeper();
      const row = list?.visibleRows().find((visible) => visible.dataset.id === id);
      if (!list || !row) return;
      state.arrived = changed;
      settle(list.holdOf(row));
    },
  };
}
