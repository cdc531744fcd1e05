import { digest } from '../../../disk/digest';
import type { EntryBody, Stop } from '../../../model/entry';
import type { Liveness } from '../../../model/status';

// A transcript and the database tell of the same chat in different forms. Both are read into these turns.

/** Cursor sends these words in the user's place when a task in the background has finished. */
const FOLLOW_UP = /^(?:Briefly inform the user about the task result|Perform any necessary follow-up actions)/;
const ABORTED = /user aborted|aborted by (?:the )?user/i;
const LIMIT = /hit your [\w ]{0,20}limit|usage limit|out of usage/i;
const CONTEXT_FULL = /conversation is too long|context (?:window|length)/i;

export interface Step {
  body: EntryBody;
  at: string | null;
}

export interface TurnStart {
  /** The id follows from the prompt's words alone, since nothing else is the same in both of Cursor's records. */
  id: string;
  at: string | null;
}

export interface Turn extends TurnStart {
  steps: Step[];
  stop: Stop | null;
  /** The user took these turns back before sending this one. */
  takenBack?: Turn[];
}

/** How the last turn stands. */
export interface Progress extends Pick<Liveness, 'turn' | 'detail'> {
  stop: Stop | null;
}

export const OPEN: Progress = { turn: 'open', stop: null };
export const UNKNOWN: Progress = { turn: 'unknown', stop: null };
export const COMPLETED: Stop = { reason: 'completed' };

export const finished = (stop: Stop): Progress => ({ turn: 'finished', stop });

export function turnOf(words: string, at: string | null): Turn {
  const text = words.trim();
  const body: EntryBody = FOLLOW_UP.test(text) ? { kind: 'system', text, opensTurn: true } : { kind: 'prompt', text };
  return { id: digest(text.replace(/\s+/g, ' ')), at, steps: [{ body, at }], stop: null };
}

/** Gives the turn under way, and starts one for work whose prompt is lost. */
export function lastTurn(turns: Turn[]): Turn {
  const turn = turns.at(-1) ?? { id: '', at: null, steps: [], stop: null };
  if (turns.length === 0) turns.push(turn);
  return turn;
}

export function promptOf(turn: Turn | undefined): string | undefined {
  const body = turn?.steps[0]?.body;
  return body?.kind === 'prompt' ? body.text : undefined;
}

export function stopAfterError(message: string | undefined): Stop {
  if (!message) return { reason: 'error' };
  if (ABORTED.test(message)) return { reason: 'interrupted' };
  if (LIMIT.test(message)) return { reason: 'rate_limit', message };
  return { reason: CONTEXT_FULL.test(message) ? 'context_full' : 'error', message };
}
