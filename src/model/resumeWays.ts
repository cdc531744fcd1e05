import type { AgentLimit } from './limits';
import type { Session } from './session';

/** What decides how good a way to go on with a session is, in a terminal or in the editor. */
export interface RankedWay {
  /** `native` is the agent's own resume. The others start a new session, with the briefing or the whole conversation. */
  mode: 'native' | 'briefing' | 'whole';
  /** The session is this agent's own. */
  own: boolean;
  /** How its agent stands with its usage limit, where any session on this machine tells. */
  limit?: AgentLimit;
  /** The earlier session of the chain that a native resume goes back to. */
  handsBackTo?: Session;
  /** The session that a native resume opens has little room left. */
  nearlyFull?: boolean;
}

export const isSpent = ({ limit }: RankedWay): boolean => limit?.state === 'spent';

export const hasRoom = (way: RankedWay): boolean => !isSpent(way) && way.limit?.state !== 'low';

/** Sorts the ways to go on with a session. The first preference that tells two apart decides, and equals keep their order. */
export function bestFirst<Way extends RankedWay>(ways: readonly Way[], session: Session): Way[] {
  const avoidOwn = session.stop?.reason === 'error';
  const preferences: ((way: Way) => boolean)[] = [
    (way) => !isSpent(way),
    ({ own }) => own !== avoidOwn,
    hasRoom,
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
