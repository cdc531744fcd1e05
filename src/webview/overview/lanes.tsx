import './lanes.css';
import { Fragment, type VNode } from 'preact';
import { baseName, plural } from '../../base/text';
import { DAY_MS } from '../../base/time';
import type { Span } from '../../model/lanes';
import { isAtWork } from '../../model/status';
import { isBlocked } from '../../model/ranking';
import { tokenCount } from '../../model/usage';
import { describeCost } from '../../render/usageText';
import { describeTest, statusWord } from '../../render/wording';
import { Icon, IconButton } from '../parts/controls';
import { FileLink } from '../parts/files';
import { clockHour, dayAndTime, shortDay, timeNear, weekday } from '../parts/format';
import { request, type Choosing } from './host';
import { AgentMark, Choice, colourOf, midnight, SessionLink, type Place } from './parts';
import type { Lanes } from './protocol';

const HOUR_MS = DAY_MS / 24;
const MOST_TICKS = 6;
const LENGTHS = [
  { value: 1, label: 'Day' },
  { value: 7, label: 'Week' },
];

type Lane = Lanes['lanes'][number];

interface Axis extends Span {
  ticks: { at: number; label: string }[];
}

interface SectionProps extends Choosing {
  lanes: Lanes | undefined;
  period: Span;
  place: Place;
  now: number;
}

export function LanesSection({ lanes: answer, period, place, now, choices, choose }: SectionProps): VNode {
  const { laneDays, periodsBack, unfolded } = choices;
  const { lanes = [], leftOut = 0 } = answer ?? {};
  const axis = axisOf(answer?.period ?? period, lanes);
  const toggle = (key: string): void =>
    choose({ unfolded: unfolded.includes(key) ? unfolded.filter((one) => one !== key) : [...unfolded, key] });
  return (
    <section aria-labelledby="lanes">
      <div class="section-head">
        <h2 id="lanes">What happened?</h2>
        <span class="summary">
          {nameOf(period, laneDays, periodsBack)}
          {lanes.length > 0 && ` · ${plural(lanes.length + leftOut, 'session')}`}
        </span>
        <IconButton icon="chevron-left" label="Earlier" onClick={() => choose({ periodsBack: periodsBack + 1 })} />
        <IconButton
          icon="chevron-right"
          label="Later"
          disabled={periodsBack === 0}
          onClick={() => choose({ periodsBack: periodsBack - 1 })}
        />
        <Choice
          label="Period"
          options={LENGTHS}
          value={laneDays}
          onChoose={(days) => choose({ laneDays: days, periodsBack: 0 })}
        />
      </div>
      {answer && lanes.length === 0 && <p class="nothing">No session was active in this time.</p>}
      {lanes.length > 0 && <Ticks axis={axis} />}
      {lanes.map((lane, index) => {
        const { key, project } = lane.session;
        const startsProject = place.showsProjects && project !== lanes[index - 1]?.session.project;
        const next = lanes[index + 1];
        return (
          <Fragment key={project + key}>
            {startsProject && (
              <h3 class="lane-project" title={project}>
                <Icon name="root-folder" /> {baseName(project)}
              </h3>
            )}
            <div class="lane hued" style={colourOf(lane.session.agent)}>
              <Label lane={lane} place={place} isUnfolded={unfolded.includes(key)} onToggle={() => toggle(key)} />
              <Track lane={lane} successor={next?.session.continues === key ? next : undefined} axis={axis} now={now} />
              <Outcome lane={lane} />
              {unfolded.includes(key) && <Detail lane={lane} all={lanes} place={place} />}
            </div>
          </Fragment>
        );
      })}
      {leftOut > 0 && <p class="nothing">{plural(leftOut, 'older session')} of this time did not fit.</p>}
    </section>
  );
}

function nameOf({ start, end }: Span, days: number, periodsBack: number): string {
  if (days > 1) return `${shortDay(start)} – ${shortDay(end - 1)}`;
  return ['Today', 'Yesterday'][periodsBack] ?? `${weekday(start)}, ${shortDay(start)}`;
}

/** A week shows all its days. A day shows only the hours in which something happened, which makes short sessions visible. */
function axisOf(period: Span, lanes: readonly Lane[]): Axis {
  const days = Math.round((period.end - period.start) / DAY_MS);
  if (days > 1) {
    const starts = Array.from({ length: days }, (_, day) => midnight(period.start, day));
    return { ...period, ticks: starts.map((at) => ({ at, label: weekday(at) })) };
  }
  const spans = lanes.flatMap((lane) => lane.spans);
  const hourOf = (time: number): number => (time - period.start) / HOUR_MS;
  const first = Math.floor(hourOf(Math.max(Math.min(period.end, ...spans.map(({ start }) => start)), period.start)));
  const last = Math.ceil(hourOf(Math.min(Math.max(period.start, ...spans.map(({ end }) => end)), period.end)));
  const step = Math.max(Math.ceil((last - first) / MOST_TICKS), 1);
  const timeOf = (hour: number): number => period.start + hour * HOUR_MS;
  const starts = Array.from({ length: Math.ceil((last - first) / step) }, (_, tick) => timeOf(first + tick * step));
  return { start: timeOf(first), end: timeOf(last), ticks: starts.map((at) => ({ at, label: clockHour(at) })) };
}

/** How far along the axis a time lies, in percent. */
const along = ({ start, end }: Span, time: number): number =>
  Math.min(Math.max((time - start) / (end - start), 0), 1) * 100;

const stretch = (axis: Span, { start, end }: Span): Record<string, string> => ({
  left: `${along(axis, start)}%`,
  width: `${along(axis, end) - along(axis, start)}%`,
});

const Ticks = ({ axis }: { axis: Axis }): VNode => (
  <div class="lane lane-axis" aria-hidden="true">
    <div class="track">
      {axis.ticks.map(({ at, label }) => (
        <span key={at} class="tick" style={{ left: `${along(axis, at)}%` }}>
          {label}
        </span>
      ))}
    </div>
    <div class="outcome">
      <span>Files</span>
      <span>Tests</span>
      <span>Cost</span>
    </div>
  </div>
);

interface LabelProps {
  lane: Lane;
  place: Place;
  isUnfolded: boolean;
  onToggle: () => void;
}

const Label = ({ lane: { session }, place, isUnfolded, onToggle }: LabelProps): VNode => (
  <div class="lane-label">
    <button
      class="twistie"
      aria-label={`Files and tests of ${session.title}`}
      aria-expanded={isUnfolded}
      onClick={onToggle}
    >
      <Icon name={isUnfolded ? 'chevron-down' : 'chevron-right'} />
    </button>
    <AgentMark agent={session.agent} />
    <SessionLink session={session} place={place} />
  </div>
);

function Track({ lane, successor, axis, now }: { lane: Lane; successor?: Lane; axis: Axis; now: number }): VNode {
  const { session, spans } = lane;
  const whole = { start: spans[0]?.start ?? 0, end: spans.at(-1)?.end ?? 0 };
  const handedAt = successor?.spans[0]?.start;
  const label = `${session.agent}, ${statusWord(session)}: ${dayAndTime(whole.start)} to ${timeNear(whole.end, whole.start)}`;
  const endsHere = Date.parse(session.updatedAt) <= axis.end;
  return (
    <div class="track" role="img" aria-label={label} title={label}>
      {axis.ticks.map(({ at }) => (
        <span key={at} class="tick" style={{ left: `${along(axis, at)}%` }} />
      ))}
      {now < axis.end && <span class="now" style={{ left: `${along(axis, now)}%` }} />}
      <span class="life" style={stretch(axis, whole)} />
      {handedAt !== undefined && (
        <span class="handoff" style={stretch(axis, { start: Math.min(whole.end, handedAt), end: handedAt })} />
      )}
      {spans.map((span) => (
        <span key={span.start} class="span" style={stretch(axis, span)} />
      ))}
      {endsHere && (isBlocked(session) || isAtWork(session)) && (
        <span
          class="end"
          data-status={isBlocked(session) ? 'blocked' : session.status}
          style={{ left: `${along(axis, whole.end)}%` }}
        />
      )}
    </div>
  );
}

const Outcome = ({ lane: { filesChanged, test, spent } }: { lane: Lane }): VNode => (
  <div class="outcome">
    <span title={`${plural(filesChanged, 'file')} changed`}>{filesChanged || ''}</span>
    <span data-result={test?.result}>
      {test && <Icon name={test.result === 'pass' ? 'pass' : 'error'} label={`Tests ${describeTest(test)}`} />}
    </span>
    <span title="What the whole session cost">{tokenCount(spent) > 0 && describeCost(spent)}</span>
  </div>
);

function Detail({ lane, all, place }: { lane: Lane; all: readonly Lane[]; place: Place }): VNode {
  const { session, detail, filesChanged, test } = lane;
  const { key } = session;
  const earlier = all.find((other) => other.session.key === session.continues)?.session;
  const more = filesChanged - (detail?.files.length ?? filesChanged);
  return (
    <div class="lane-detail">
      {earlier && <p>It took the work over from {earlier.agent}.</p>}
      <p>
        {test ? `Tests ${describeTest(test)}` : 'It ran no tests.'} <span class="mono">{detail?.testCommand}</span>
      </p>
      {filesChanged === 0 && <p>It changed no files.</p>}
      <div class="lane-files">
        {detail?.files.map((path) => (
          <FileLink
            key={path}
            path={path}
            onOpen={place.keys.has(key) ? () => request({ type: 'openFile', key, path }) : undefined}
          />
        ))}
        {more > 0 && <span>and {more} more</span>}
      </div>
    </div>
  );
}
