import './list.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { SearchQuery } from '../../analysis/searchQuery';
import { isLive } from '../../model/status';
import { isFiltering, NO_FILTER, textPattern, type Filter } from '../../render/timeline/filter';
import { idIn } from '../../render/timeline/items';
import type { Row } from '../../render/timeline/rows';
import { request, useMessages, useRemembered } from '../host';
import { Button, Empty } from '../parts/controls';
import type { Header, Hit, RowWindow } from '../protocol';
import { FilterBar } from './filterBar';
import { highlightMatches, scrollToMatch } from './highlight';
import { hasWordsToKeep, keep, KeepSelection } from './keep';
import { RowView } from './rowView';
import { estimatedRowPx } from './scrollKeeper';
import { useListFocus } from './useListFocus';
import { useRowWindow } from './useRowWindow';

/** A revealed row lands this far down, under what led to it. */
const REVEAL_OFFSET_PX = 96;

const focus = (row: HTMLElement): void => row.focus({ preventScroll: true });
/** The focus is not on a control, such as a chart's marker, from which the user may want to go on. */
const isPassive = (): boolean => !document.activeElement?.closest('.top, .inspector');
const bringIntoView = (row: HTMLElement): void => row.scrollIntoView({ block: 'nearest' });

interface Props {
  rowWindow?: RowWindow;
  header?: Header;
  /** What the host is doing while there are no rows yet. */
  waitingFor?: string;
  /** The row of the checkpoint in the inspector. */
  selected?: string;
  /** The inspector lies over it. */
  covered: boolean;
  onSelectCheckpoint: (id: string) => void;
  onInView: (times: [string, string] | undefined) => void;
}

export function Entries({
  rowWindow,
  header,
  waitingFor,
  selected,
  covered,
  onSelectCheckpoint,
  onInView,
}: Props): VNode {
  const [filter, setFilter] = useRemembered<Filter>('filter', NO_FILTER);
  const [unfolded, setUnfolded] = useRemembered<string[]>('unfolded', []);
  const [active, setActive] = useState<string>();
  const [hit, setHit] = useRemembered<Hit | undefined>('hit', undefined);
  const [visible, setVisible] = useState<string[]>([]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRowWindow({
    scroller,
    answer: rowWindow,
    filter,
    unfolded,
    hit,
    onInView: (ids) => setVisible((before) => (before.join() === ids.join() ? before : ids)),
  });
  const listFocus = useListFocus(scroller);
  const { rows = [], start = 0, total = 0 } = list.loaded ?? {};
  const times = rows.flatMap(({ id, at }) => (at !== null && visible.includes(id) ? [at] : []));
  const [firstTime, lastTime] = [times[0], times.at(-1)];

  useLayoutEffect(() => onInView(firstTime && lastTime ? [firstTime, lastTime] : undefined), [firstTime, lastTime]);
  useLayoutEffect(() => {
    const filtered = filter.text.trim() === '' ? undefined : textPattern(filter.text, 'g');
    highlightMatches(scroller.current, hit ? new SearchQuery(hit.found).anyTerm() : filtered);
  }, [list.loaded, hit, filter.text]);
  useMessages((message) => {
    if (message.type !== 'reveal') return;
    if (message.clearFilter) setFilter(NO_FILTER);
    const { found } = message;
    setHit(found ? { row: message.row, found } : undefined);
    setUnfolded((before) => [...new Set([...before, ...message.unfold])]);
    list.goTo({ id: message.row, offset: REVEAL_OFFSET_PX }, (row) => {
      setActive(row.dataset.id);
      if (found) scrollToMatch(row, new SearchQuery(found).bestFirst());
      if (isPassive()) listFocus.claim(row);
    });
  });

  const canKeep = header?.trusted === true;
  const fold = (row: Row, open: boolean): void => {
    if (row.unfolded !== !open) return;
    list.keepInPlace(row.id, row.kind === 'reply' || row.kind === 'prompt' ? undefined : bringIntoView);
    setUnfolded((before) => (open ? [...before, row.id] : before.filter((id) => id !== row.id)));
  };
  const activate = (row: Row): void => {
    const checkpoint = idIn(row.id, 'checkpoint');
    if (checkpoint !== undefined) onSelectCheckpoint(checkpoint);
    else if (row.unfolded !== undefined) fold(row, !row.unfolded);
    else if (row.file?.opens) request({ type: 'openFile', ref: { row: row.id } });
  };
  const changeFilter = (next: Filter, changed?: (row: HTMLElement) => void): void => {
    if (active !== undefined) list.keepInPlace(active, changed);
    setHit(undefined);
    setFilter(next);
  };
  const clearOnEscape = ({ key, target }: KeyboardEvent): void => {
    if (key !== 'Escape' || (!isFiltering(filter) && !hit && filter.text === '')) return;
    const isOnRow = (target as Element).closest('.row') !== null;
    changeFilter(NO_FILTER, isOnRow ? focus : undefined);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const element = event.target as HTMLElement;
    const row = rows.find(({ id }) => id === element.dataset.id);
    if (!row || event.altKey) return;
    const isPlainKey = !event.ctrlKey && !event.metaKey;
    const keepRow = canKeep && isPlainKey && hasWordsToKeep(row) && ((): void => keep(row.id));
    const step = (to: Element | null): void => {
      if (!(to instanceof HTMLElement)) return;
      focus(to);
      bringIntoView(to);
    };
    const keys: Record<string, () => void> = {
      ArrowDown: () => step(element.nextElementSibling),
      ArrowUp: () => step(element.previousElementSibling),
      PageDown: () => step(rowAPageFrom(element, 'nextElementSibling')),
      PageUp: () => step(rowAPageFrom(element, 'previousElementSibling')),
      Home: () => list.goTo({ index: 0 }, focus),
      End: () => list.goTo('end', focus),
      ArrowRight: () => fold(row, true),
      ArrowLeft: () => fold(row, false),
      Enter: () => activate(row),
      ' ': () => activate(row),
      ...(keepRow && { k: keepRow, K: keepRow }),
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  };

  const startsAtEnd = list.following && !isFiltering(filter);
  const tabStop = active !== undefined && visible.includes(active) ? active : visible.at(startsAtEnd ? -1 : 0);
  const spacer = (count: number): VNode => (
    <div class="spacer" style={{ height: `${count * estimatedRowPx(total)}px` }} />
  );
  return (
    <section class="entries" id="entries" aria-label="Entries" inert={covered} onKeyDown={clearOnEscape}>
      <FilterBar
        filter={filter}
        matches={list.loaded && isFiltering(filter) ? total : undefined}
        onChange={changeFilter}
        onLeave={listFocus.take}
      />
      <div class="scroller" ref={scroller} tabIndex={-1} onScroll={list.onScroll}>
        {spacer(start)}
        <div role="feed" aria-label="Timeline" aria-busy={!list.loaded} onKeyDown={onKeyDown}>
          {rows.map((row, index) => (
            <RowView
              key={row.id}
              row={row}
              agent={header?.agent}
              position={start + index + 1}
              total={total}
              timeBefore={rows[index - 1]?.at ?? null}
              isActive={row.id === active}
              isTabStop={row.id === tabStop}
              isSelected={row.id === selected}
              canKeep={canKeep}
              onFocus={() => setActive(row.id)}
              onActivate={() => activate(row)}
            />
          ))}
        </div>
        {spacer(total - start - rows.length)}
        {rows.length === 0 && (
          <NoRows
            answered={list.loaded !== undefined}
            waitingFor={waitingFor}
            filter={filter}
            onFilter={changeFilter}
          />
        )}
      </div>
      {canKeep && <KeepSelection scroller={scroller} />}
      {!list.following &&
        !visible.includes(start + rows.length === total ? (rows.at(-1)?.id ?? '') : '') &&
        total > 0 && (
          <div class="to-end">
            <Button icon="arrow-down" onClick={() => list.goTo('end')}>
              {header && isLive(header.status) ? 'Follow' : 'Go to End'}
            </Button>
          </div>
        )}
    </section>
  );
}

function NoRows(props: {
  answered: boolean;
  waitingFor?: string;
  filter: Filter;
  onFilter: (filter: Filter) => void;
}): VNode | null {
  if (!props.answered) return props.waitingFor === undefined ? null : <Empty icon="history" title={props.waitingFor} />;
  if (!isFiltering(props.filter))
    return (
      <Empty icon="pulse" title="Nothing has happened yet">
        Entries appear here as the agent works.
      </Empty>
    );
  return (
    <Empty icon="filter" title="No entries match">
      <Button onClick={() => props.onFilter(NO_FILTER)}>Clear Filter</Button>
    </Empty>
  );
}

function rowAPageFrom(row: HTMLElement, direction: 'nextElementSibling' | 'previousElementSibling'): HTMLElement {
  const page = row.offsetParent?.clientHeight ?? 0;
  let reached = row;
  while (reached[direction] && Math.abs(reached.offsetTop - row.offsetTop) < page * 0.8)
    reached = reached[direction] as HTMLElement;
  return reached;
}
