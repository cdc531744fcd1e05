import { DAY_MS, parseTime } from '../base/time';

/** A wait up to this long is a passing throttle and no usage limit. Gemini CLI itself draws the line here. */
export const PASSES_WITHIN_MS = 5 * 60_000;

const UNIT_MS: Record<string, number> = { d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WAIT = /(?:try again in|retry in|resets? (?:after|in)) ((?:\d[\d.]{0,20} ?[dhms][a-z]{0,6} ?){1,4})/i;
const CLOCK = /try again at (?:([a-z]{3}) (\d\d?)(?:st|nd|rd|th)?, (\d{4}) )?(\d\d?):(\d\d) ([ap])m/i;

/** When a usage limit lifts, going by the words of an error that was written at `at`. */
export function resetTimeIn(message: string, at: string | null): string | undefined {
  if (at === null) return undefined;
  const time = afterWait(message, Date.parse(at)) ?? onClock(message, new Date(at));
  return (time === undefined ? null : parseTime(time)) ?? undefined;
}

function afterWait(message: string, from: number): number | undefined {
  const wait = WAIT.exec(message)?.[1]?.toLowerCase();
  if (wait === undefined) return undefined;
  return [...wait.matchAll(/([\d.]+) ?(ms|[dhms])/g)].reduce(
    (time, [, count = '', unit = '']) => time + parseFloat(count) * (UNIT_MS[unit] ?? 1),
    from,
  );
}

/** The agent wrote the clock time in the zone of this machine, and left the date out if it was the same day. */
function onClock(message: string, written: Date): number | undefined {
  const match = CLOCK.exec(message.toLowerCase());
  if (!match) return undefined;
  const [, month, day, year, hour, minute, half] = match;
  if (month !== undefined) {
    if (!MONTHS.includes(month)) return undefined;
    written.setFullYear(Number(year), MONTHS.indexOf(month), Number(day));
  }
  return written.setHours((Number(hour) % 12) + (half === 'p' ? 12 : 0), Number(minute), 0, 0);
}
