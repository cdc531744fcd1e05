import './chart.css';
import type { VNode } from 'preact';
import { ACTIVITY_KINDS, columnAt } from '../../render/timeline/activity';
import type { ActivityKind, Chart, Column, Marker } from '../../render/timeline/activity';
import { rowId } from '../../render/timeline/items';
import { request } from '../host';
import { moveFocus } from '../parts/controls';
import { capitalized, counted, dayAndTime, duration, timeNear } from '../parts/format';

const NOUNS: Record<ActivityKind, string> = {
  failures: 'failure',
  changes: 'file change',
  messages: 'message',
  steps: 'step',
};

/** A bar reaches the top only from this many entries, so that a quiet session looks quiet. */
const FULL_BAR = 4;

interface Props {
  chart: Chart;
  /** The checkpoint in the inspector. */
  selected?: string;
  /** The times of the first and the last row on screen. */
  inView?: [string, string];
}

export function ActivityChart({ chart: { columns, markers }, selected, inView }: Props): VNode | null {
  const [first, last] = [columns[0], columns.at(-1)];
  if (!first || !last) return null;
  const tallest = Math.max(FULL_BAR, ...columns.map(sizeOf));
  const totals = sum(columns);
  const [from, to] = inView?.map((at) => columnAt(columns, at)).sort((a, b) => a - b) ?? [];
  const tabStop = markers.find((marker) => selected && marker.ids.includes(selected)) ?? markers.at(-1);
  return (
    <figure class="chart" style={{ '--columns': columns.length }}>
      <div class="bars" role="img" aria-label={`Activity over time: ${describe(totals)}`}>
        {from !== undefined && to !== undefined && to - from + 1 < columns.length && (
          <div class="in-view" style={{ gridColumn: `${from + 1} / ${to + 2}` }} />
        )}
        {columns.map((column, index) => (
          <Bar key={index} column={column} index={index} tallest={tallest} />
        ))}
      </div>
      <div class="markers" role="toolbar" aria-label="Checkpoints" onKeyDown={(event) => moveFocus(event)}>
        {markers.map((marker) => (
          <MarkerButton key={marker.column} marker={marker} selected={selected} isTabStop={marker === tabStop} />
        ))}
      </div>
      <figcaption>
        <span>{dayAndTime(first.from)}</span>
        <span class="legend">
          {ACTIVITY_KINDS.map(
            (kind) =>
              totals[kind] > 0 && (
                <span key={kind} data-activity={kind}>
                  {counted(totals[kind], NOUNS[kind])}
                </span>
              ),
          )}
        </span>
        <span>{timeNear(last.to, first.from)}</span>
      </figcaption>
    </figure>
  );
}

function Bar({ column, index, tallest }: { column: Column; index: number; tallest: number }): VNode | null {
  const { from, to, counts, row, isBreak } = column;
  const style = { gridColumn: index + 1 };
  if (isBreak) return <div class="break" style={style} title={`Quiet for ${duration(to - from)}`} />;
  if (row === undefined) return null;
  // The square root keeps the bar of a single entry visible beside one of hundreds.
  const height = Math.sqrt(sizeOf(column) / tallest);
  return (
    <div
      class="column"
      style={style}
      title={`${dayAndTime(from)}: ${describe(counts)}`}
      onClick={() => request({ type: 'locate', row })}
    >
      <div class="bar" style={{ height: `${100 * height}%` }}>
        {ACTIVITY_KINDS.map(
          (kind) => counts[kind] > 0 && <div key={kind} data-activity={kind} style={{ flexGrow: counts[kind] }} />,
        )}
      </div>
    </div>
  );
}

function MarkerButton({
  marker,
  selected,
  isTabStop,
}: {
  marker: Marker;
  selected?: string;
  isTabStop: boolean;
}): VNode {
  const { column, id, ids, title, at } = marker;
  const label = `${capitalized(title)}, ${dayAndTime(at)}${ids.length > 1 ? `, and ${ids.length - 1} before it` : ''}`;
  return (
    <button
      class="marker"
      style={{ gridColumn: column + 1 }}
      title={label}
      aria-label={label}
      aria-current={selected !== undefined && ids.includes(selected)}
      tabIndex={isTabStop ? 0 : -1}
      onClick={() => request({ type: 'locate', row: rowId('checkpoint', id) })}
    />
  );
}

const sizeOf = ({ counts }: Column): number => ACTIVITY_KINDS.reduce((size, kind) => size + counts[kind], 0);

function sum(columns: readonly Column[]): Column['counts'] {
  const total = (kind: ActivityKind): number => columns.reduce((count, { counts }) => count + counts[kind], 0);
  return { failures: total('failures'), changes: total('changes'), messages: total('messages'), steps: total('steps') };
}

const describe = (counts: Column['counts']): string =>
  ACTIVITY_KINDS.filter((kind) => counts[kind] > 0)
    .map((kind) => counted(counts[kind], NOUNS[kind]))
    .join(', ');
