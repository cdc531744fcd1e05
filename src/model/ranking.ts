import { UNATTRIBUTED, type Session } from './session';
import { DAY_MS } from '../base/time';

/** A session is blocked when a limit or an error stopped it, so another agent may have to continue the work. */
export const isBlocked = ({ stop }: Session): boolean =>
  stop !== null && stop.reason !== 'completed' && stop.reason !== 'interrupted';

export const isCutOff = (session: Session): boolean =>
  isBlocked(session) || session.status === 'stale' || session.stop?.reason === 'interrupted';

/** Best to resume first: what was blocked or cut off lately and nobody has taken over, then the newest. */
export function rankForResume(newestFirst: readonly Session[], now: number): Session[] {
  const takenOver = new Set(newestFirst.map((session) => session.continues));
  const rank = (session: Session): number => {
    if (session.id === UNATTRIBUTED.id) return 3;
    const stillLimited = Date.parse(session.stop?.resetsAt ?? '') > now;
    const recent = stillLimited || now - Date.parse(session.updatedAt) < DAY_MS;
    if (!recent || takenOver.has(session.key)) return 2;
    return isBlocked(session) ? 0 : isCutOff(session) ? 1 : 2;
  };
  return newestFirst.toSorted((a, b) => rank(a) - rank(b));
}
