const MINUTE = 60_000;
export const HOUR_MS = 60 * MINUTE;
export const DAY_MS = 24 * HOUR_MS;

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(?:[Zz]|UTC|([+-]\d\d):?(\d\d))$/;
/** Matches a time that needs no parsing: it is in the form that entries use, on a day that exists in every year. */
const CANONICAL =
  /^2\d{3}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const LAST_INSTANT = Date.parse('9999-12-31T23:59:59Z');

/**
 * Reads RFC 3339 in any spelling, or Unix seconds or milliseconds, into the one form that entries use.
 * A time with no zone is ambiguous and gives null.
 */
export function parseTime(value: unknown): string | null {
  if (typeof value === 'number') return fromMillis(value < 1e11 ? value * 1000 : value);
  if (typeof value === 'string' && CANONICAL.test(value)) return value;
  const match = typeof value === 'string' ? RFC_3339.exec(value.trim()) : null;
  if (!match) return null;
  const [, day = '', clock = '', fraction = '', hours, minutes = ''] = match;
  const zone = hours === undefined ? 'Z' : `${hours}:${minutes}`;
  return fromMillis(Date.parse(`${day}T${clock}.${fraction.padEnd(3, '0').slice(0, 3)}${zone}`));
}

const fromMillis = (ms: number): string | null => (ms >= 0 && ms <= LAST_INSTANT ? isoTime(ms) : null);

export const isoTime = (ms: number): string => new Date(ms).toISOString();

export function latest(first: string, ...others: (string | null | undefined)[]): string {
  return others.reduce<string>((best, time) => (time && time > best ? time : best), first);
}

/** Sorts times from the newest to the oldest. */
export function byNewest(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? 1 : -1;
}

/** A time in text that has to read the same on every machine. */
export const utcTime = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;

/** Counts the midnights since then, in the local time zone. */
export function daysAgo(time: string, now: number): number {
  const midnight = (at: string | number): number => new Date(at).setHours(0, 0, 0, 0);
  return Math.max(Math.round((midnight(now) - midnight(time)) / DAY_MS), 0);
}

export function relativeTime(time: string, now: number): string {
  const age = now - Date.parse(time);
  if (age < MINUTE) return 'just now';
  if (age < HOUR_MS) return `${Math.floor(age / MINUTE)} min ago`;
  if (age < 2 * HOUR_MS) return '1 hour ago';
  const days = daysAgo(time, now);
  // The day on which the clocks go back has 25 hours.
  if (age < DAY_MS || days === 0) return `${Math.floor(age / HOUR_MS)} hours ago`;
  if (days === 1) return 'yesterday';
  if (days < 7) return `${days} days ago`;
  // Formatting by locale would take a quarter of the time that listing a thousand sessions does.
  return new Date(time).toDateString().replace(/^\w+ (\w+ \d+)/, '$1,');
}

/** The age of a heartbeat in a few characters, and how long that text stays true. */
export function shortAge(time: string, now: number): { text: string; validForMs: number } {
  const age = Math.max(now - Date.parse(time), 0);
  const [step, unit, name] =
    age < MINUTE
      ? [5000, 1000, 's']
      : age < HOUR_MS
        ? [MINUTE, MINUTE, 'm']
        : age < DAY_MS
          ? [HOUR_MS, HOUR_MS, 'h']
          : [DAY_MS, DAY_MS, 'd'];
  const shown = age - (age % step);
  return { text: shown === 0 ? 'now' : `${shown / unit}${name}`, validForMs: shown + step - age };
}
