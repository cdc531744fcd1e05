import type { Stop } from '../../../model/entry';
import { PASSES_WITHIN_MS, resetTimeIn } from '../../resetTime';

const CONTEXT_FULL = /(?:prompt|input) is too long|context[ _](?:window|length|limit)|maximum number of tokens/i;
const LIMIT = /\b(?:429|402)\b|(?:rate|usage|spend)[ _]limit|quota|insufficient[ _](?:credits|balance)|credit balance/i;
const THROTTLE = /per.?min|overloaded|temporar/i;

/** Says why a request failed. Only the provider's words are recorded, and no code. */
export function failureIn(message: string, at: string | null): Stop {
  if (message === '') return { reason: 'error' };
  if (CONTEXT_FULL.test(message)) return { reason: 'context_full', message };
  const resetsAt = resetTimeIn(message, at);
  const isPassing = THROTTLE.test(message) || Date.parse(resetsAt ?? '') - Date.parse(at ?? '') <= PASSES_WITHIN_MS;
  if (isPassing || !LIMIT.test(message)) return { reason: 'error', message };
  return { reason: 'rate_limit', message, ...(resetsAt !== undefined && { resetsAt }) };
}
