import { isWorthShowing, type AgentLimit } from './limits';
import { canGoOn, isBlocked } from './ranking';
import type { Session } from './session';
import type { State } from './state';
import { isLive } from './status';
import { byNewest, DAY_MS, daysAgo, HOUR_MS, latest } from '../base/time';

// How sessions are arranged for people: the sidebar's groups and the status bar's choice.

export interface Group<T extends Session> {
  id: string;
  label: string;
  folded: boolean;
  sessions: T[];
}

const RECENT_DAYS = 7;
/** A session that was cut off, or whose limit has reset, stays in the status bar this long. */
const NEEDS_ATTENTION_MS = 3 * HOUR_MS;

/** How a session can stand, the most urgent first. */
const STANDINGS = ['waiting', 'limit', 'failed', 'stale', 'canGoOn', 'working', 'idle', 'ended'] as const;
export type Standing = (typeof STANDINGS)[number];

export const hitLimit = ({ stop }: Session): boolean =>
  stop?.reason === 'rate_limit' || stop?.reason === 'context_full';

/** The time since it last did something or its limit reset. It is negative while the reset lies ahead. */
const restingMs = ({ updatedAt, stop }: Session, now: number): number =>
  now - Date.parse(latest(updatedAt, stop?.resetsAt));

/** A session has been over for more than a day, so nothing about it should catch the eye. */
export const isHistory = (session: Session, now: number): boolean =>
  !isLive(session.status) && !session.current && restingMs(session, now) > DAY_MS;

/** A session's status, or what stopped it where that matters more. */
export function standingOf(session: Session, now: number): Standing {
  if (session.status === 'waiting') return 'waiting';
  if (isBlocked(session)) return hitLimit(session) ? 'limit' : 'failed';
  return canGoOn(session) && restingMs(session, now) <= DAY_MS ? 'canGoOn' : session.status;
}

const MONTH = new Intl.DateTimeFormat('en-US', { month: 'long', year: 'numeric' });
const WEEKDAY = new Intl.DateTimeFormat('en-US', { weekday: 'long', month: 'short', day: 'numeric' });

/** Live sessions first, then pinned ones, then by day, and older ones folded by month. */
export function groupSessions<T extends Session>(newestFirst: readonly T[], now: number): Group<T>[] {
  const live = newestFirst.filter((session) => isLive(session.status));
  const rest = newestFirst.filter((session) => !isLive(session.status));
  // By start, so that two busy agents do not keep swapping places.
  live.sort((a, b) => (b.startedAt ?? '').localeCompare(a.startedAt ?? '') || a.key.localeCompare(b.key));
  live.sort((a, b) => Number(b.pinned) - Number(a.pinned));
  const groups = new Map<string, Group<T>>([
    ['live', { id: 'live', label: 'Live', folded: false, sessions: live }],
    ['pinned', { id: 'pinned', label: 'Pinned', folded: false, sessions: rest.filter((session) => session.pinned) }],
  ]);
  for (const session of rest.filter(({ pinned }) => !pinned)) {
    const date = new Date(session.updatedAt);
    const days = daysAgo(session.updatedAt, now);
    const folded = days >= RECENT_DAYS;
    const id = folded ? `month-${date.getFullYear()}-${date.getMonth()}` : `day-${days}`;
    const label = (): string => (folded ? MONTH.format(date) : (['Today', 'Yesterday'][days] ?? WEEKDAY.format(date)));
    const group = groups.get(id) ?? { id, label: label(), folded, sessions: [] };
    group.sessions.push(session);
    groups.set(id, group);
  }
  return [...groups.values()].filter((group) => group.sessions.length > 0);
}

/** What the status bar is about: those who need the user, the most urgent first, and then the other live sessions. */
export function sessionsInView<T extends { session: Session }>(
  all: readonly T[],
  now: number,
): (T & { needsUser: boolean })[] {
  const takenOver = new Set(all.map(({ session }) => session.continues));
  const needsUser = (session: Session): boolean =>
    session.status === 'waiting' || (!takenOver.has(session.key) && awaitsResume(session, now));
  const urgencyOf = (session: Session): number =>
    STANDINGS.indexOf(needsUser(session) ? standingOf(session, now) : session.status);
  return all
    .filter(({ session }) => isLive(session.status) || needsUser(session))
    .sort((a, b) => urgencyOf(a.session) - urgencyOf(b.session))
    .map((one) => ({ ...one, needsUser: needsUser(one.session) }));
}

function awaitsResume(session: Session, now: number): boolean {
  const { status, current, updatedAt } = session;
  if (status === 'stale' && current) return true;
  if (canGoOn(session)) return restingMs(session, now) < NEEDS_ATTENTION_MS;
  const isRecent = now - Date.parse(updatedAt) < NEEDS_ATTENTION_MS;
  if (isBlocked(session)) return isRecent || isLive(status);
  return status === 'stale' && isRecent;
}

/** Each agent's limit once, from the folder that heard of it last. */
export function limitsInView(limits: readonly AgentLimit[], now: number): AgentLimit[] {
  const newestLast = limits.toSorted((a, b) => byNewest(b.seenAt, a.seenAt));
  return [...new Map(newestLast.map((limit) => [limit.agent, limit])).values()]
    .filter((limit) => isWorthShowing(limit, now))
    .sort((a, b) => a.agent.localeCompare(b.agent));
}

/** The other live sessions that have changed each of this session's files, in the same checkout. */
export function sharedFiles(own: Session, live: readonly { session: Session; state: State }[]): Map<string, Session[]> {
  const changed = (state: State | undefined): string[] =>
    state?.files.filter((file) => file.modified).map((file) => file.path) ?? [];
  const mine = new Set(changed(live.find(({ session }) => session.key === own.key)?.state));
  const shared = new Map<string, Session[]>();
  for (const { session, state } of live) {
    if (session.key === own.key || session.checkout !== own.checkout) continue;
    for (const path of changed(state).filter((path) => mine.has(path)))
      shared.set(path, [...(shared.get(path) ?? []), session]);
  }
  return shared;
}
