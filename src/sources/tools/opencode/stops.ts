import type { Stop } from '../../../model/entry';
import { asLooseCount, asObject, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { PASSES_WITHIN_MS, resetTimeIn } from '../../resetTime';

const ALLOWANCE = /quota|usage.?limit|daily|per.?day|credit|balance|billing/i;
const THROTTLE = /per.?minute|\b[RT]PM\b/i;
const CONTEXT_FULL = /prompt is too long|context.(?:length|window)/i;

/** How a message's `error` ends the turn. Of the response that it holds, only the wait is kept. */
export function stopFrom(error: Readonly<Json>, at: string | null): Stop {
  if (error.name === 'MessageAbortedError') return { reason: 'interrupted' };
  const data = asObject(error.data);
  const message = asString(data.message) ?? asString(error.name) ?? 'The request failed.';
  if (error.name === 'ContextOverflowError' || CONTEXT_FULL.test(message)) return { reason: 'context_full', message };
  if (data.statusCode !== 429 && data.statusCode !== 402) return { reason: 'error', message };
  const resetsAt = resetTimeIn(message, at) ?? afterLongWait(asObject(data.responseHeaders), at);
  const waitMs = Date.parse(resetsAt ?? '') - Date.parse(at ?? '');
  const isAllowance = ALLOWANCE.test(message) && !THROTTLE.test(message);
  const isLimit = Number.isNaN(waitMs) ? isAllowance : waitMs > PASSES_WITHIN_MS;
  return isLimit ? { reason: 'rate_limit', message, ...(resetsAt && { resetsAt }) } : { reason: 'error', message };
}

/** A short `retry-after` only paces the retries, and says nothing of when a limit lifts. */
function afterLongWait(headers: Readonly<Json>, at: string | null): string | undefined {
  const waitMs = (asLooseCount(headers['retry-after']) ?? 0) * 1000;
  return waitMs > PASSES_WITHIN_MS ? (parseTime(Date.parse(at ?? '') + waitMs) ?? undefined) : undefined;
}
