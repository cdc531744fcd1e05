import { DAY_MS, isoTime, parseTime } from '../../../base/time';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const EPOCH = /\|(\d{10,13})$/;
/** "resets 3pm (Europe/Berlin)", "resets Oct 9 at 10:30am", "resets Mon 12:00am", "will reset at 3pm". */
const WALL_CLOCK = new RegExp(
  String.raw`resets? (?:(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\d\d?)(?:, (?<year>\d{4}))?|(?<weekday>${WEEKDAYS.join('|')})[a-z]*),? )?` +
    String.raw`(?:at )?(?<hour>\d\d?)(?::(?<minute>\d\d))?\s?(?<half>[ap])m(?: \((?<zone>[\w/+-]+)\))?`,
  'i',
);

/** When a usage limit lifts, from the message that Claude Code wrote at `saidAt`. */
export function resetTime(message: string, saidAt: string | null): string | undefined {
  const epoch = EPOCH.exec(message)?.[1];
  if (epoch !== undefined) return parseTime(Number(epoch)) ?? undefined;
  const said: Partial<Record<string, string>> | undefined = WALL_CLOCK.exec(message)?.groups;
  const offsetAt = said && zoneOffset(said.zone);
  if (!said || !offsetAt || saidAt === null) return undefined;

  // Wall-clock times are worked on as if they were UTC, and shifted at the end.
  const now = Date.parse(saidAt) + offsetAt(Date.parse(saidAt));
  const hour = (Number(said.hour) % 12) + (said.half?.toLowerCase() === 'p' ? 12 : 0);
  const timeOfDay = (hour * 60 + Number(said.minute ?? 0)) * 60_000;
  // The message drops seconds, so the minute that has just begun still counts.
  const wall = daysMeant(said, new Date(now))
    .map((midnight) => midnight + timeOfDay)
    .find((time) => time > now - 60_000);
  return wall === undefined ? undefined : isoTime(wall - offsetAt(wall - offsetAt(wall)));
}

/** The midnights of the days that the message may mean, earliest first. */
function daysMeant({ month, day, year, weekday }: Partial<Record<string, string>>, now: Date): number[] {
  if (month !== undefined) {
    const years = year === undefined ? [now.getUTCFullYear(), now.getUTCFullYear() + 1] : [Number(year)];
    return years.map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)));
  }
  const today = Math.floor(now.getTime() / DAY_MS);
  return Array.from({ length: 8 }, (_, ahead) => (today + ahead) * DAY_MS).filter(
    (midnight) => weekday === undefined || WEEKDAYS[new Date(midnight).getUTCDay()] === weekday.toLowerCase(),
  );
}

/** How far a zone is ahead of UTC at a moment. With no zone it is this machine's; an unknown one gives undefined. */
function zoneOffset(timeZone: string | undefined): ((ms: number) => number) | undefined {
  if (timeZone === undefined) return (ms) => -new Date(ms).getTimezoneOffset() * 60_000;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (ms) => {
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(ms)) ?? [];
      return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
    };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
