import { UNATTRIBUTED, type Session } from './session';
import { DAY_MS, latest } from '../base/time';

/** A limit or an error ended its last turn. */
export const wasStopped = ({ stop }: Pick<Session, 'stop'>): boolean =>
  stop !== null && stop.reason !== 'completed' && stop.reason !== 'interrupted';

/** What stopped the session still holds, so another agent may have to continue the work. */
export const isBlocked = (session: Session): boolean => wasStopped(session) && !session.limitOver;

/** The limit that stopped the session is known to have reset. */
export const canGoOn = ({ limitOver, stop }: Session): boolean => limitOver === true && stop?.resetsAt !== undefined;

export const isCutOff = (session: Session): boolean =>
  wasStopped(session) || session.status === 'stale' || session.stop?.reason === 'interrupted';

/** Best to resume first: what was blocked or cut off lately and nobody has taken over, then the newest. */
export function rankForResume(newestFirst: readonly Session[], now: number): Session[] {
  const takenOver = new Set(newestFirst.map((session) => session.continues));
  const rank = (session: Session): number => {
    if (session.id === UNATTRIBUTED.id) return 3;
    const recent = now - Date.parse(latest(session.updatedAt, session.stop?.resetsAt)) < DAY_MS;
    if (!recent || takenOver.has(session.key)) return 2;
    return wasStopped(session) ? 0 : isCutOff(session) ? 1 : 2;
  };
  return newestFirst.toSorted((a, b) => rank(a) - rank(b));
}
