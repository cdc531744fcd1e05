import { isBlocked } from './ranking';
import type { Session } from './session';

/** What decides how good a way to go on with a session is, in a terminal or in the editor. */
export interface RankedWay {
  /** `native` is the agent's own resume. The others start a new session, with the briefing or the whole conversation. */
  mode: 'native' | 'briefing' | 'whole';
  /** The session is this agent's own. */
  own: boolean;
  /** This agent hit a limit somewhere in the chain, and the limit has not reset yet. */
  stillLimited: boolean;
  /** The earlier session of the chain that a native resume goes back to. */
  handsBackTo?: Session;
  /** The session that a native resume opens has little room left. */
  nearlyFull?: boolean;
}

export const isStillLimited = ({ stop }: Session, now: number): boolean => Date.parse(stop?.resetsAt ?? '') > now;

/** Sorts the ways to go on with a session. The first preference that tells two apart decides, and equals keep their order. */
export function bestFirst<Way extends RankedWay>(ways: readonly Way[], session: Session, now: number): Way[] {
  const limitLifted = Date.parse(session.stop?.resetsAt ?? '') < now;
  const avoidOwn = isBlocked(session) && session.stop?.reason !== 'context_full' && !limitLifted;
  const preferences: ((way: Way) => boolean)[] = [
    ({ own }) => own !== avoidOwn,
    ({ stillLimited }) => !stillLimited,
    ({ nearlyFull }) => nearlyFull !== true,
    ({ mode }) => mode === 'native',
    ({ mode }) => mode === 'briefing',
  ];
  return ways.toSorted((a, b) => {
    const deciding = preferences.find((prefers) => prefers(a) !== prefers(b));
    if (!deciding) return 0;
    return deciding(a) ? -1 : 1;
  });
}
