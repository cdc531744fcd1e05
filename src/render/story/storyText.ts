import type { StopReason } from '../../model/entry';
import type { ChainTurn } from '../memory/memory';
import { maskAndClip } from '../../analysis/secrets/mask';
import { blockQuote, inline } from '../../base/markdown';
import { oneLine } from '../../base/text';
import { utcTime } from '../../base/time';
import { isUsers, wordsOf, type Message } from '../../model/turns';

const NAME_CHARS = 80;

export const CUT_OFF_LABELS: Record<StopReason, string> = {
  completed: 'finished',
  rate_limit: 'stopped by a usage limit',
  context_full: 'out of context',
  error: 'stopped by an error',
  interrupted: 'interrupted',
};

/** Each session numbers its own turns, so a story of several says whose they are. */
export const sessionHeading = ({ agent, session }: ChainTurn): string =>
  `In ${oneLine(maskAndClip(agent, NAME_CHARS))} (${oneLine(maskAndClip(session, NAME_CHARS))})`;

export const turnHeading = ({ number, at }: ChainTurn): string => `Turn ${number}${at ? ` · ${utcTime(at)}` : ''}`;

/** Turns as Markdown, uncut. `first` is the first request of the work, if it is among them. */
export function storyText(title: string, turns: readonly ChainTurn[], first?: Message): string {
  const speaker = (message: Message): string => {
    if (message === first) return 'User, in the first request';
    return isUsers(message) ? 'User' : 'Agent';
  };
  const parts = turns.flatMap((turn, index) => [
    turn.session !== turns[index - 1]?.session && `## ${inline(sessionHeading(turn))}`,
    `### ${turnHeading(turn)}`,
    turn.briefed === true && '*It began with a briefing.*',
    ...turn.messages.map((message) => `**${speaker(message)}:**\n${blockQuote(wordsOf(message))}`),
    turn.stop !== undefined && `*The turn was ${CUT_OFF_LABELS[turn.stop]}.*`,
  ]);
  const body = turns.length > 0 ? parts.filter(Boolean) : ['Its record holds no conversation.'];
  return `${[`# The story of ${inline(title)}`, ...body].join('\n\n')}\n`;
}
