import { plural } from '../../base/text';

type Time = string | number;

const formatter = (options: Intl.DateTimeFormatOptions): ((time: Time) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};

export const clockTime = formatter({ timeStyle: 'short' });
export const exactTime = formatter({ dateStyle: 'medium', timeStyle: 'medium' });
export const dayAndTime = formatter({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
export const clockHour = formatter({ hour: 'numeric' });
export const weekday = formatter({ weekday: 'short' });
export const shortDay = formatter({ month: 'short', day: 'numeric' });
export const longDay = formatter({ dateStyle: 'full' });

export const sameDay = (a: Time, b: Time): boolean => new Date(a).toDateString() === new Date(b).toDateString();

/** With its day, unless that is the day of `other`. */
export const timeNear = (time: Time, other: Time): string =>
  sameDay(time, other) ? clockTime(time) : dayAndTime(time);

export const counted = (count: number, noun: string): string =>
  plural(count, noun).replace(String(count), count.toLocaleString('en-US'));

export function duration(ms: number): string {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  if (minutes < 60) return `${minutes} min`;
  if (minutes >= 48 * 60) return `${Math.round(minutes / (24 * 60))} days`;
  return minutes % 60 === 0 ? `${minutes / 60} h` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
