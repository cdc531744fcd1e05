import type { Stop } from '../../../model/entry';
import { PASSES_WITHIN_MS, resetTimeIn } from '../../resetTime';

const CANCELLED = /^(?:Request cancelled|User cancelled the request)/;
const CONTEXT_FULL = /might exceed the (?:remaining )?context window|exceeds the maximum number of tokens/;
/** The CLI adds these words to every 429, whatever its cause. */
const ADVICE = /\n(?:Please wait and try again later|Possible quota limitations)[^]*/;
const DAILY = /daily|per.?day/i;
const THROTTLE = /per.?minute|no capacity|MODEL_CAPACITY|e\.g\. check quota/i;
const ALLOWANCE = /quota|usage.limit|exhausted your/i;

/** How a notice ends the turn, if it does. */
export function stopIn(type: unknown, text: string, at: string | null): Stop | undefined {
  if (type === 'info' && CANCELLED.test(text)) return { reason: 'interrupted' };
  if (CONTEXT_FULL.test(text)) return { reason: 'context_full', message: text };
  if (type !== 'error' || !text.includes('API Error')) return undefined;
  const resetsAt = resetTimeIn(text, at);
  const waitMs = Date.parse(resetsAt ?? '') - Date.parse(at ?? '');
  if (!isUsageLimit(text.replace(ADVICE, ''), waitMs)) return { reason: 'error', message: text };
  return { reason: 'rate_limit', message: text, ...(resetsAt !== undefined && { resetsAt }) };
}

function isUsageLimit(words: string, waitMs: number): boolean {
  if (DAILY.test(words)) return true;
  const isPassing = THROTTLE.test(words) || waitMs <= PASSES_WITHIN_MS;
  return !isPassing && ALLOWANCE.test(words);
}
