import './row.css';
import './message.css';
import type { VNode } from 'preact';
import type { Row, RowKind } from '../../render/timeline/rows';
import { request } from '../host';
import { Icon, TodoItem } from '../parts/controls';
import { FileLink, LineCounts } from '../parts/files';
import { capitalized, clockTime, exactTime, longDay, sameDay, timeNear } from '../parts/format';
import { Markdown } from '../parts/markdown';
import { KeepButton } from './keep';

const ICONS: Record<RowKind, string> = {
  prompt: 'account',
  reply: 'hubot',
  system: 'gear',
  handoff: 'arrow-swap',
  command: 'terminal',
  tool: 'tools',
  plan: 'checklist',
  compaction: 'fold',
  rewind: 'discard',
  stop: 'debug-pause',
  subagent: 'type-hierarchy-sub',
  // A diamond, like its marker in the chart.
  checkpoint: 'debug-breakpoint-log',
  create: 'new-file',
  modify: 'edit',
  delete: 'trash',
  read: 'eye',
  task: 'target',
  instruction: 'pinned',
  'dead-end': 'circle-slash',
  finding: 'lightbulb',
  decision: 'law',
  progress: 'graph-line',
  next: 'arrow-right',
  todo: 'circle-large-outline',
  done: 'pass',
  test: 'beaker',
  error: 'error',
};

const MINUTE_CHARS = 'YYYY-MM-DDTHH:MM'.length;
const SPOKEN_CHARS = 1200;

interface Props {
  row: Row;
  agent?: string;
  position: number;
  total: number;
  /** The time of the row above. */
  timeBefore: string | null;
  isActive: boolean;
  isTabStop: boolean;
  isSelected: boolean;
  canKeep: boolean;
  onFocus: () => void;
  onActivate: () => void;
}

export function RowView(props: Props): VNode {
  const { row, agent, position, total, timeBefore, isActive, isTabStop, isSelected, onFocus } = props;
  const isMessage = row.kind === 'prompt' || row.kind === 'reply';
  const label = row.kind === 'reply' && agent && !row.nested ? capitalized(agent) : row.label;
  return (
    <article
      class="row"
      data-id={row.id}
      data-kind={row.kind}
      data-failed={row.failed || undefined}
      data-same-minute={row.at?.slice(0, MINUTE_CHARS) === timeBefore?.slice(0, MINUTE_CHARS) || undefined}
      data-nested={row.nested}
      data-rewound={row.rewound}
      data-active={isActive || undefined}
      aria-current={isSelected || undefined}
      aria-label={spoken(row, label)}
      aria-posinset={position}
      aria-setsize={total}
      tabIndex={isTabStop ? 0 : -1}
      onFocusIn={onFocus}
    >
      {row.at && timeBefore && !sameDay(row.at, timeBefore) && <div class="day">{longDay(row.at)}</div>}
      <div class={isMessage ? 'entry message' : 'entry step'}>
        <span class="node">
          <Icon name={row.kind === 'prompt' && row.nested ? 'indent' : ICONS[row.kind]} />
        </span>
        <div class="content">
          {isMessage ? <Message {...props} label={label} /> : <Step {...props} />}
          {row.excerpt !== undefined && (
            <>
              <div class="caption">The match is further on:</div>
              <pre class="output" tabIndex={isTabStop ? 0 : -1}>
                {row.excerpt}
              </pre>
            </>
          )}
        </div>
      </div>
    </article>
  );
}

const Message = ({ row, label, canKeep, onActivate }: Props & { label: string }): VNode => (
  <>
    <div class="line">
      <span class="label">{label}</span>
      {row.rewound && <span class="tag">rewound</span>}
      {canKeep && <KeepButton row={row.id} />}
      <Time at={row.at} />
    </div>
    {row.question && <div class="question">In answer to: {row.question}</div>}
    {row.kind === 'reply' ? <Markdown text={row.text} /> : <div class="said">{row.text}</div>}
    {row.unfolded !== undefined && (
      <button class="link" tabIndex={-1} aria-expanded={row.unfolded} onClick={onActivate}>
        {row.unfolded ? 'Show less' : 'Show more'}
      </button>
    )}
  </>
);

function Step({ row, agent, isTabStop, onActivate }: Props): VNode {
  const { id, at, label, text, said, aside, actor, file, resetsAt, unfolded, body, todos } = row;
  const clickable = unfolded !== undefined || row.kind === 'checkpoint';
  const onClick = (event: MouseEvent): void => {
    const selecting = getSelection()?.isCollapsed === false;
    if (clickable && !selecting && !(event.target as Element).closest('.file')) onActivate();
  };
  const open = (): void => request({ type: 'openFile', ref: { row: id } });
  return (
    <>
      <div class="line" data-clickable={clickable || undefined} onClick={onClick}>
        <span class="summary">
          <span class="label">{label}</span> {text && <span class="text">{text}</span>}{' '}
          {file && <FileLink {...file} tabIndex={isTabStop && text ? 0 : -1} onOpen={file.opens ? open : undefined} />}{' '}
          {file && <LineCounts {...file} />} {aside && <span class="aside">{aside}</span>}{' '}
          {actor && actor !== agent && <span class="aside">{actor}</span>}{' '}
          {resetsAt && <span class="aside">Resets {timeNear(resetsAt, at ?? 0)}</span>}
          {unfolded !== undefined && <Icon name={unfolded ? 'chevron-down' : 'chevron-right'} />}
        </span>
        <Time at={at} />
      </div>
      {said && <div class="said">{said}</div>}
      {body !== undefined && (
        <pre class="output" tabIndex={isTabStop ? 0 : -1}>
          {body}
        </pre>
      )}
      {todos && <ul class="items">{todos.map(TodoItem)}</ul>}
    </>
  );
}

const Time = ({ at }: { at: string | null }): VNode | null =>
  at === null ? null : (
    <time dateTime={at} title={exactTime(at)}>
      {clockTime(at)}
    </time>
  );

function spoken({ text, said, question, file, aside, at, unfolded, rewound }: Row, label: string): string {
  const fold = unfolded === undefined ? undefined : unfolded ? 'expanded' : 'collapsed';
  return [
    label,
    rewound && 'rewound',
    question,
    text.slice(0, SPOKEN_CHARS),
    said,
    file?.path,
    aside,
    at && clockTime(at),
    fold,
  ]
    .filter(Boolean)
    .join(', ');
}
