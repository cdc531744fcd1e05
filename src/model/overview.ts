import { isBlocked } from './ranking';
import type { Session } from './session';
import type { State } from './state';
import { isLive, type Status } from './status';
import { DAY_MS } from '../base/time';

// How sessions are arranged for people: the sidebar's groups and the status bar's choice.

export interface Group<T extends Session> {
  id: string;
  label: string;
  folded: boolean;
  sessions: T[];
}

const RECENT_DAYS = 7;
/** A session that was cut off stays in the status bar this long. */
const NEEDS_ATTENTION_MS = 3 * 60 * 60_000;
const URGENCY: Record<Status, number> = { waiting: 0, working: 2, idle: 3, stale: 4, ended: 5 };

/** A session needs the user when it cannot go on by itself. */
export const needsUser = (session: Session): boolean =>
  session.status === 'waiting' || (isLive(session.status) && isBlocked(session));

const urgencyOf = (session: Session): number => Math.min(URGENCY[session.status], needsUser(session) ? 1 : Infinity);

const MONTH = new Intl.DateTimeFormat('en-US', { month: 'long', year: 'numeric' });
const WEEKDAY = new Intl.DateTimeFormat('en-US', { weekday: 'long', month: 'short', day: 'numeric' });

/** Live sessions first, then pinned ones, then by day, and older ones folded by month. */
export function groupSessions<T extends Session>(newestFirst: readonly T[], now: number): Group<T>[] {
  const live = newestFirst.filter((session) => isLive(session.status));
  const rest = newestFirst.filter((session) => !isLive(session.status));
  // By start, so that two busy agents do not keep swapping places.
  live.sort((a, b) => (b.startedAt ?? '').localeCompare(a.startedAt ?? '') || a.key.localeCompare(b.key));
  const groups = new Map<string, Group<T>>([
    ['live', { id: 'live', label: 'Live', folded: false, sessions: live }],
    ['pinned', { id: 'pinned', label: 'Pinned', folded: false, sessions: rest.filter((session) => session.pinned) }],
  ]);
  const midnight = (time: string | number): number => new Date(time).setHours(0, 0, 0, 0);
  const today = midnight(now);
  for (const session of rest.filter(({ pinned }) => !pinned)) {
    const date = new Date(session.updatedAt);
    const daysAgo = Math.max(Math.round((today - midnight(session.updatedAt)) / DAY_MS), 0);
    const folded = daysAgo >= RECENT_DAYS;
    const id = folded ? `month-${date.getFullYear()}-${date.getMonth()}` : `day-${daysAgo}`;
    const label = (): string =>
      folded ? MONTH.format(date) : (['Today', 'Yesterday'][daysAgo] ?? WEEKDAY.format(date));
    const group = groups.get(id) ?? { id, label: label(), folded, sessions: [] };
    group.sessions.push(session);
    groups.set(id, group);
  }
  return [...groups.values()].filter((group) => group.sessions.length > 0);
}

/** What the status bar is about, most urgent first: the live sessions, and those just cut off that nobody took over. */
export function sessionsInView<T extends { session: Session }>(all: readonly T[], now: number): T[] {
  const takenOver = new Set(all.map(({ session }) => session.continues));
  const cutOff = (session: Session): boolean =>
    (session.status === 'stale' && session.current) ||
    ((session.status === 'stale' || isBlocked(session)) && now - Date.parse(session.updatedAt) < NEEDS_ATTENTION_MS);
  return all
    .filter(({ session }) => isLive(session.status) || (cutOff(session) && !takenOver.has(session.key)))
    .sort((a, b) => urgencyOf(a.session) - urgencyOf(b.session));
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
