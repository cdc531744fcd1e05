import { asCount, asObject, asString, isObject } from '../../../base/json';
import { parseTime } from '../../../base/time';
import type { EntryBody, Stop } from '../../../model/entry';
import { Calls, type Call, type Outcome } from './calls';
import { decoded, type Picked } from './rows';
import { lastTurn, stopAfterError, turnOf, type Turn } from './turns';

/** Cursor calls each message and each tool call of a chat a bubble. */
export const BUBBLE = {
  id: 'bubbleId',
  type: 'type',
  text: 'text',
  createdAt: 'createdAt',
  model: 'modelInfo.modelName',
  inputTokens: 'tokenCount.inputTokens',
  outputTokens: 'tokenCount.outputTokens',
  failure: 'errorDetails.message',
  tool: 'toolFormerData.name',
  status: 'toolFormerData.status',
  params: 'toolFormerData.params',
  rawArgs: 'toolFormerData.rawArgs',
  result: 'toolFormerData.result',
  error: 'toolFormerData.error',
  runStatus: 'toolFormerData.additionalData.status',
  decision: 'toolFormerData.userDecision',
};
export type Bubble = Picked<typeof BUBBLE>;

export const isUsers = ({ type }: { type?: unknown }): boolean => type === 1;
export const timeOf = (bubble: Bubble | undefined): string | null => parseTime(bubble?.createdAt);
export const textOf = (bubble: Bubble): string => asString(bubble.text)?.trim() ?? '';

/** A call without an outcome is still under way. */
export function callOf(bubble: Bubble): Call | undefined {
  const name = asString(bubble.tool);
  if (!name) return undefined;
  const args = decoded(bubble.rawArgs);
  const isPatch = typeof args === 'string' && args.startsWith('*** Begin Patch');
  const input = isPatch ? args : { ...asObject(args), ...asObject(decoded(bubble.params)) };
  return { name, input, outcome: bubble.status === 'loading' ? undefined : outcomeOf(bubble) };
}

function outcomeOf({ status, runStatus, decision, ...bubble }: Bubble): Outcome {
  const result = asObject(decoded(bubble.result));
  const error = decoded(bubble.error);
  const failure = isObject(error) ? (error.clientVisibleErrorMessage ?? error.modelVisibleErrorMessage) : error;
  const text = asString(failure) || (asString(result.output) ?? asString(bubble.result) ?? '');
  const isDeclined = result.rejected === true || decision === 'rejected';
  const isCutShort = [status, runStatus].includes('cancelled');
  if (isDeclined || isCutShort) return { status: 'cancelled', result, text };
  return { status: status === 'completed' && runStatus !== 'error' ? 'succeeded' : 'failed', result, text };
}

/** Gives the reason where a turn that ends with this bubble was cut off. */
export function cutOffBy(bubble: Bubble): Stop | null {
  const failure = asString(bubble.failure);
  if (failure) return stopAfterError(failure);
  return bubble.status === 'cancelled' ? { reason: 'interrupted' } : null;
}

/** `dropped` holds the bubbles that are no longer in the chat's list, as after an earlier prompt was sent again. */
export function turnsOf(bubbles: readonly Bubble[], dropped: readonly Bubble[] = []): Turn[] {
  const turns: Turn[] = [];
  const calls = new Calls();
  let model: string | null = null;
  for (const bubble of bubbles) {
    const at = timeOf(bubble);
    model = asString(bubble.model) || model;
    if (isUsers(bubble)) {
      turns.push({ ...turnOf(textOf(bubble), at), takenBack: takenBack(dropped, turns.at(-1)?.at ?? '', at) });
      continue;
    }
    const turn = lastTurn(turns);
    const work = workOf(bubble, calls);
    for (const body of [...spendOf(bubble, model), ...work]) turn.steps.push({ body, at });
    turn.stop = cutOffBy(bubble) ?? (work.length > 0 ? null : turn.stop);
  }
  return turns;
}

function workOf(bubble: Bubble, calls: Calls): EntryBody[] {
  const text = textOf(bubble);
  const call = callOf(bubble);
  return [...(text ? [{ kind: 'reply', text } as const] : []), ...(call?.outcome ? calls.workOf(call) : [])];
}

function spendOf({ id, inputTokens, outputTokens }: Bubble, model: string | null): EntryBody[] {
  const input = asCount(inputTokens) ?? 0;
  const output = asCount(outputTokens) ?? 0;
  if (input + output === 0 || typeof id !== 'string') return [];
  return [{ kind: 'spend', requestId: id, model, input, output, cacheRead: 0, cacheWrite: 0 }];
}

/** Gives the dropped turns that began between two prompts that stand. */
function takenBack(dropped: readonly Bubble[], after: string, before: string | null): Turn[] {
  const time = (bubble: Bubble): string => timeOf(bubble) ?? '';
  const between = dropped
    .filter((bubble) => time(bubble) > after && time(bubble) < (before ?? ''))
    .sort((a, b) => time(a).localeCompare(time(b)));
  const first = between.findIndex(isUsers);
  return first === -1 ? [] : turnsOf(between.slice(first));
}
