import { InvalidArgumentError } from 'commander';
import { isoTime } from '../base/time';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The time that lies a duration such as `12h` back. */
export function timeAgo(text: string): string {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)([a-z])$/.exec(text) ?? [];
  const seconds = UNIT_SECONDS[unit];
  if (seconds === undefined) throw new InvalidArgumentError('It must be a duration such as 30m, 12h, 7d or 2w.');
  return isoTime(Math.max(Date.now() - Number(count) * seconds * 1000, 0));
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 0 or more.');
  return Number(text);
}
