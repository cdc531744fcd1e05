import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { baseName } from '../../base/text';
import { relativeTime } from '../../base/time';
import { ATTENTIONS, type Attention } from '../../model/attention';
import type { ProjectSession } from '../../model/lanes';
import { isWorthShowing, type AgentLimit } from '../../model/limits';
import { canGoOn, wasStopped } from '../../model/ranking';
import { describeLimit, describeStop } from '../../render/wording';
import { Button, Icon } from '../parts/controls';
import { exactTime } from '../parts/format';
import { request } from './host';
import { AgentMark, SessionLink, type Place } from './parts';
import type { OverviewParts } from './protocol';

const FIRST_ROWS = 5;

const GROUPS: Record<Attention, { label: string; icon: string }> = {
  waiting: { label: 'Waiting for you', icon: 'bell-dot' },
  stopped: { label: 'Stopped', icon: 'error' },
  finished: { label: 'Finished, not yet looked at', icon: 'circle-large-filled' },
  working: { label: 'Working', icon: 'pulse' },
};

interface NeedsProps {
  needs: OverviewParts['needs'] | undefined;
  place: Place;
  now: number;
  children: ComponentChildren;
}

export const Needs = ({ needs, place, now, children }: NeedsProps): VNode => (
  <section aria-labelledby="needs">
    <div class="section-head">
      <h2 id="needs">Who needs me?</h2>
    </div>
    {needs?.length === 0 && <p class="nothing">Nobody. No agent is working, waiting or stopped.</p>}
    {ATTENTIONS.map((attention) => {
      const sessions = needs?.filter((need) => need.attention === attention).map(({ session }) => session) ?? [];
      return sessions.length > 0 && <Group key={attention} {...{ attention, sessions, place, now }} />;
    })}
    {children}
  </section>
);

interface GroupProps {
  attention: Attention;
  sessions: ProjectSession[];
  place: Place;
  now: number;
}

function Group({ attention, sessions, place, now }: GroupProps): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const { label, icon } = GROUPS[attention];
  // Busy agents are ordered by their start, so that they do not keep swapping places.
  const ordered =
    attention === 'working'
      ? sessions.toSorted((a, b) => (b.startedAt ?? '').localeCompare(a.startedAt ?? ''))
      : sessions;
  const shown = showsAll ? ordered : ordered.slice(0, FIRST_ROWS);
  return (
    <div class="group" data-attention={attention}>
      <div class="group-head">
        <Icon name={icon} />
        <h3>{label}</h3>
        <span class="count">{sessions.length}</span>
        {shown.length < sessions.length && (
          <button class="link" onClick={() => setShowsAll(true)}>
            Show all
          </button>
        )}
        {attention === 'finished' && (
          <button class="link" onClick={() => request({ type: 'markSeen' })}>
            Mark all as seen
          </button>
        )}
      </div>
      <ul class="items">
        {shown.map((session) => (
          <li key={session.project + session.key} class="need">
            <AgentMark agent={session.agent} />
            <div class="need-text">
              <SessionLink session={session} place={place} />
              <span class="need-facts">{factsOf(session, place, now)}</span>
            </div>
            <time dateTime={session.updatedAt} title={exactTime(session.updatedAt)}>
              {relativeTime(session.updatedAt, now)}
            </time>
            <WayOn session={session} canResume={attention === 'stopped'} place={place} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function factsOf(session: ProjectSession, place: Place, now: number): string {
  const { agent, project, worktree, stop, status, activity } = session;
  const facts = [
    agent,
    place.showsProjects && baseName(project),
    worktree !== null && `worktree ${worktree}`,
    canGoOn(session) && 'can go on',
    stop && wasStopped(session) && describeStop(stop, now),
    stop?.reason === 'error' && stop.message,
    status === 'stale' && 'went silent in the middle of its work',
    activity,
  ];
  return facts.filter(Boolean).join(' · ');
}

function WayOn({
  session: { key },
  canResume,
  place,
}: {
  session: ProjectSession;
  canResume: boolean;
  place: Place;
}): VNode {
  if (!place.keys.has(key)) return <Button onClick={() => request({ type: 'open', key })}>Open Window</Button>;
  if (!canResume || !place.isTrusted) return <Button onClick={() => request({ type: 'open', key })}>Timeline</Button>;
  return (
    <Button primary onClick={() => request({ type: 'resume', key })}>
      Resume
    </Button>
  );
}

export function Limits({ limits, now }: { limits: readonly AgentLimit[]; now: number }): VNode | null {
  const shown = limits.filter((limit) => isWorthShowing(limit, now));
  if (shown.length === 0) return null;
  const usedOf = ({ state, usedPercent }: AgentLimit): number => (state === 'reset' ? 0 : (usedPercent ?? 100));
  return (
    <div class="group">
      <div class="group-head">
        <Icon name="dashboard" />
        <h3>Limits</h3>
      </div>
      <ul class="items">
        {shown.map((limit) => (
          <li key={limit.agent} class="need limit" data-state={limit.state} title={`As of ${exactTime(limit.seenAt)}`}>
            <AgentMark agent={limit.agent} />
            <span class="need-text">
              {limit.agent}: {describeLimit(limit, now)}
            </span>
            <span class="gauge" aria-hidden="true">
              <span style={{ width: `${Math.min(usedOf(limit), 100)}%` }} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
