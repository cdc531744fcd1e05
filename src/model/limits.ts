import { DAY_MS } from '../base/time';
import type { Stop } from './entry';
import type { SessionHead } from './session';

/** From this share on, a limit counts as nearly spent. */
const LOW_PERCENT = 90;
/** A limit that names no time to reset is believed for this long, since most of them last hours. */
const UNDATED_LIMIT_MS = DAY_MS;

/** One of the periods, such as five hours or a week, in which an account may use only so much. */
export interface QuotaWindow {
  usedPercent: number;
  resetsAt: string | null;
  windowMinutes: number | null;
}

/** What a tool last logged of its account's limits. */
export interface Quota {
  seenAt: string;
  windows: QuotaWindow[];
}

/** How an agent stands with its usage limit. Where it has several windows, this is the one that binds it most. */
export interface AgentLimit {
  agent: string;
  /** The share is null where the tool logs none, and is not updated by a reset. */
  usedPercent: number | null;
  resetsAt: string | null;
  seenAt: string;
  windowMinutes: number | null;
  state: 'room' | 'low' | 'spent' | 'reset';
}

type Reading = Omit<AgentLimit, 'state'> & { isHit: boolean };
type Evidence = Pick<SessionHead, 'agent' | 'stop' | 'updatedAt' | 'quota'>;

const endOf = (resetsAt: string | null | undefined, seenAt: string): number =>
  resetsAt ? Date.parse(resetsAt) : Date.parse(seenAt) + UNDATED_LIMIT_MS;

/** When the usage limit that stopped a session no longer holds it. Undefined for any other stop. */
export const limitEnd = (stop: Stop | null, stoppedAt: string): number | undefined =>
  stop?.reason === 'rate_limit' ? endOf(stop.resetsAt, stoppedAt) : undefined;

/** Each agent's limit, from the latest evidence in any of its sessions. An agent with none is left out. */
export function agentLimits(sessions: readonly Evidence[], now: number): AgentLimit[] {
  const agents = [...new Set(sessions.map(({ agent }) => agent))].sort();
  return agents.flatMap((agent) => {
    const own = sessions.filter((session) => session.agent === agent);
    return limitOf(readingsOf(agent, own), now) ?? [];
  });
}

function readingsOf(agent: string, sessions: readonly Evidence[]): Reading[] {
  const quota = latestOf(
    sessions.flatMap((session) => session.quota ?? []),
    ({ seenAt }) => seenAt,
  );
  const windows = quota?.windows.map((window) => ({ agent, ...window, seenAt: quota.seenAt, isHit: false })) ?? [];
  // A turn that was completed since shows that a limit no longer holds.
  const last = latestOf(
    sessions.filter(({ stop }) => stop?.reason === 'rate_limit' || stop?.reason === 'completed'),
    ({ updatedAt }) => updatedAt,
  );
  if (last?.stop?.reason !== 'rate_limit' || last.updatedAt < (quota?.seenAt ?? '')) return windows;
  const resetsAt = last.stop.resetsAt ?? null;
  if (windows.some((window) => window.usedPercent >= 100 && window.resetsAt === resetsAt)) return windows;
  return [...windows, { agent, usedPercent: null, resetsAt, seenAt: last.updatedAt, windowMinutes: null, isHit: true }];
}

function limitOf(readings: readonly Reading[], now: number): AgentLimit | undefined {
  const end = ({ resetsAt, seenAt }: Reading): number => endOf(resetsAt, seenAt);
  const use = ({ usedPercent, isHit }: Reading): number => (isHit ? 100 : Math.min(usedPercent ?? 0, 100));
  const tightestFirst = readings.toSorted((a, b) => use(b) - use(a) || end(b) - end(a));
  const running = tightestFirst.find((reading) => end(reading) > now);
  // Nobody knows that a limit without a time has reset, so it is forgotten instead.
  const reading = running ?? tightestFirst.find(({ resetsAt }) => resetsAt !== null);
  if (!reading) return undefined;
  const { agent, usedPercent, resetsAt, seenAt, windowMinutes } = reading;
  return { agent, usedPercent, resetsAt, seenAt, windowMinutes, state: running ? stateAt(use(running)) : 'reset' };
}

function stateAt(percent: number): AgentLimit['state'] {
  if (percent >= 100) return 'spent';
  return percent >= LOW_PERCENT ? 'low' : 'room';
}

const latestOf = <T>(items: readonly T[], timeOf: (item: T) => string): T | undefined =>
  items.reduce<T | undefined>((best, item) => (best && timeOf(best) >= timeOf(item) ? best : item), undefined);

/** A limit that reset more than a day ago is not worth showing. */
export const isWorthShowing = ({ state, resetsAt }: AgentLimit, now: number): boolean =>
  state !== 'reset' || now - Date.parse(resetsAt ?? '') < DAY_MS;

/** The times at which the clock alone changes what a session says of limits. */
export const limitEnds = ({ stop, updatedAt, quota }: Evidence): number[] => [
  ...[limitEnd(stop, updatedAt) ?? []].flat(),
  ...(quota?.windows.map(({ resetsAt }) => endOf(resetsAt, quota.seenAt)) ?? []),
];
