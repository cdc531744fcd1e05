import { DAY_MS, latest } from '../base/time';
import { canGoOn, isBlocked } from './ranking';
import type { Session } from './session';
import { isLive } from './status';

/** Why a session is worth a look, most urgent first. */
export const ATTENTIONS = ['waiting', 'stopped', 'finished', 'working'] as const;
export type Attention = (typeof ATTENTIONS)[number];

/** A limit counts from its reset, since that is when its session can go on. */
export const isRecent = ({ status, updatedAt, stop }: Session, now: number): boolean =>
  isLive(status) || now - Date.parse(latest(updatedAt, stop?.resetsAt)) < DAY_MS;

/** `isTakenOver` says that another session continues this one, which then needs nobody unless it works again. */
export function attentionOf(session: Session, isTakenOver: boolean, isUnseen: boolean): Attention | undefined {
  const { status } = session;
  if (status === 'waiting') return 'waiting';
  if (status === 'working') return 'working';
  if (isTakenOver) return undefined;
  if (isBlocked(session) || canGoOn(session) || status === 'stale') return 'stopped';
  return isUnseen ? 'finished' : undefined;
}
