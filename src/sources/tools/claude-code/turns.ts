import type { Stop } from '../../../model/entry';
import { asObject, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { resetTime } from './resetTime';
import { blocksOf, contentOf, isSynthetic, textIn } from './rows';
import { promptOf } from './typedText';

const USAGE_LIMIT = /\b429\b|(?:rate|usage)[ _]limit|(?:hour|weekly|session|opus) limit reached|^You've hit your/i;
/**
 * These errors are temporary throttling, although they can have the status code and even the words of a usage limit.
 */
const THROTTLE =
  /not your usage limit|temporarily limiting|temporary capacity|overloaded|high (?:load|demand)|(?:tokens|requests) per minute/i;
const CONTEXT_FULL = /(?:prompt|input) is too long|context (?:window|limit)/i;

/**
 * What a row says about its turn. `open`: it is under way. `over`: it has ended, and has completed unless an earlier
 * row gave a reason. The list reads these backwards and the parser forwards, so the two always agree.
 */
export type TurnMark = 'open' | 'over' | Stop;

export function turnMark(row: Json): TurnMark | undefined {
  if (row.type === 'assistant') return replyMark(row);
  if (row.type === 'system') {
    return row.subtype === 'turn_duration' || row.subtype === 'stop_hook_summary' ? 'over' : undefined;
  }
  if (promptOf(row) !== undefined) return 'open';
  const interrupted = row.type === 'user' && textIn(contentOf(row)).startsWith('[Request interrupted by user');
  return interrupted ? { reason: 'interrupted' } : undefined;
}

function replyMark(row: Json): TurnMark | undefined {
  if (row.isApiErrorMessage === true) return failure(row);
  if (isSynthetic(row)) return undefined;
  const reason = asObject(row.message).stop_reason;
  if (reason === 'model_context_window_exceeded') return { reason: 'context_full' };
  if (reason === 'refusal') return { reason: 'error', message: 'The model declined to answer.' };
  // Every row of a reply repeats its stop reason, even a thinking row, so only a row with text ends the turn.
  const ends = (reason === 'end_turn' || reason === 'stop_sequence') && textIn(contentOf(row)) !== '';
  return ends && blocksOf(row, 'tool_use').length === 0 ? { reason: 'completed' } : 'open';
}

function failure(row: Json): Stop {
  const text = textIn(contentOf(row)).trim();
  const message = text.replace(/\|\d+$/, '') || (asString(row.error) ?? 'The request failed.');
  const reason = failureReason(row.apiErrorStatus === 429 ? 'rate_limit' : row.error, text);
  const resetsAt = reason === 'rate_limit' ? resetTime(text, parseTime(row.timestamp)) : undefined;
  return { reason, message, ...(resetsAt && { resetsAt }) };
}

/** Transcripts and hooks name a failed request with the same codes and words. */
export function failureReason(code: unknown, text: string): 'rate_limit' | 'context_full' | 'error' {
  if (THROTTLE.test(text)) return 'error';
  if (code === 'rate_limit' || code === 'billing_error') return 'rate_limit';
  if (CONTEXT_FULL.test(text)) return 'context_full';
  return USAGE_LIMIT.test(text) ? 'rate_limit' : 'error';
}
