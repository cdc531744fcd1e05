import type { EntryBody, Stop } from '../../../model/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import { resetTimeIn } from '../../resetTime';

/** The values of a request's `modelState`. */
export const STATE = { working: 0, complete: 1, cancelled: 2, failed: 3, needsInput: 4 } as const;

const CONTEXT_FULL = /context[ _](?:length|window)|prompt is too long|prompt token count .* exceeds/i;
/** Copilot flags a passing throttle like a limit that lasts, and only its words tell them apart. */
const LASTING = /\b(?:session|daily|weekly|monthly)\b.{0,20}\blimit|\d ?(?:hour|day)/i;

/** Why a turn ended, or undefined while it is open. */
export function stopOf(request: Json, isDocument: boolean, at: string | null): Stop | undefined {
  const { value: state } = asObject(request.modelState);
  const hasResult = request.result !== undefined;
  if (state === STATE.working || state === STATE.needsInput) return undefined;
  // A document stores an open turn as a cancelled one, but without a result.
  if (state === STATE.cancelled && isDocument && !hasResult) return undefined;
  const { errorDetails } = asObject(request.result);
  const { code, message, isQuotaExceeded, isRateLimited } = asObject(errorDetails);
  if (state === STATE.cancelled || request.isCanceled === true || code === 'canceled') return { reason: 'interrupted' };
  if (state !== STATE.failed && errorDetails === undefined)
    return state === STATE.complete || hasResult ? { reason: 'completed' } : undefined;

  const words = asString(message) ?? 'The request failed.';
  const isLimit = isQuotaExceeded === true || (isRateLimited === true && LASTING.test(words));
  if (!isLimit) return { reason: CONTEXT_FULL.test(words) ? 'context_full' : 'error', message: words };
  const resetsAt = resetTimeIn(words, at);
  return { reason: 'rate_limit', message: words, ...(resetsAt !== undefined && { resetsAt }) };
}

/** The summaries with which Copilot shortened the conversation during a turn. */
export function summariesOf({ result }: Json): EntryBody[] {
  const { summary, summaries = [summary] } = asObject(asObject(result).metadata);
  return asObjects(summaries).flatMap(({ text }) =>
    typeof text === 'string' ? [{ kind: 'compaction', summary: text } as const] : [],
  );
}

/** A turn's tokens, from wherever its version of the editor put them. The input is that of the last call alone. */
export function usageOf(request: Json, requestId: string, window: number | undefined): EntryBody[] {
  const metadata = asObject(asObject(request.result).metadata);
  const usage = asObject(asObject(request.result).usage);
  const input = asCount(request.promptTokens ?? metadata.promptTokens ?? usage.promptTokens);
  const output = asCount(request.completionTokens ?? metadata.outputTokens ?? usage.completionTokens);
  if (input === undefined && output === undefined) return [];
  const chosen = asString(request.modelId)?.replace(/^[^/]*\//, '');
  const model = (chosen === 'auto' ? undefined : chosen) ?? asString(metadata.resolvedModel) ?? null;
  return [
    { kind: 'spend', requestId, model, input: input ?? 0, cacheRead: 0, cacheWrite: 0, output: output ?? 0 },
    ...(input ? [{ kind: 'context', used: input, total: window } as const] : []),
  ];
}

/** The context window of the model that the chat has selected, if that is the one that answers this request. */
export function windowOf(request: Json, selectedModel: unknown): number | undefined {
  const { identifier, metadata } = asObject(selectedModel);
  const input = asCount(asObject(metadata).maxInputTokens);
  const isItsModel = (request.modelId ?? identifier) === identifier;
  return input && isItsModel ? input + (asCount(asObject(metadata).maxOutputTokens) ?? 0) : undefined;
}
