import { isoTime } from '../../../base/time';

/** The program's spelling of a time: `+00:00`, and the shortest exact fraction of 6, 3 or 0 digits. */
export function stampOf(ms: number, micros = 0): string {
  const fraction = `${isoTime(ms).slice(19, 23)}${String(micros).padStart(3, '0')}`;
  return `${isoTime(ms).slice(0, 19)}${fraction.replace(/\.000000$|000$/, '')}+00:00`;
}

/** The current time, with microseconds added so that two identical events in one millisecond get different keys. */
export const stampNow = (): string => stampOf(Date.now(), Number((process.hrtime.bigint() / 1000n) % 1000n));

/** The part of a stamp that the program's Markdown lists show. */
export const shortStamp = (stamp: string): string =>
  stamp.includes('T') ? (stamp.slice(stamp.indexOf('T') + 1).split('Z')[0] ?? '') : stamp;

/** `YYYYMMDD-HHMMSS-mmm`, in UTC. */
export const sessionIdAt = (ms: number): string => isoTime(ms).slice(0, -1).replace(/[-:]/g, '').replace(/[T.]/g, '-');

/** When a session began, going by its id. */
export function startInId(id: string): string | undefined {
  const shape = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)(?:-(\d{3}))?$/;
  return shape.test(id) ? id.replace(shape, '$1-$2-$3T$4:$5:$6.$7Z').replace('.Z', 'Z') : undefined;
}
