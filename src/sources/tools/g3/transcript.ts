import type { EntryBody, Spend, Stop } from '../../../model/entry';
import { asArray, asLooseCount, asObject, asObjects, asOneOf, type Json } from '../../../base/json';
import { latest, parseTime } from '../../../base/time';
import { readMessage, type Message } from './messages';

/** `session.json`, or a legacy log of the same shape. */
export interface Transcript {
  savedAt: string | null;
  running: boolean;
  /** Null while a turn is open, or where the file does not say. */
  stop: Stop | null;
  messages: Message[];
  context: { used?: number; total?: number };
  /** The `spend` and `counters` entries cover the whole session. */
  totals: EntryBody[];
}

const TOKEN_KINDS = ['input', 'cacheRead', 'cacheWrite', 'output'] as const;
const ROLES = ['system', 'user', 'assistant'];
const STOPS = new Map<unknown, Stop>([
  ['completed', { reason: 'completed' }],
  ['cancelled', { reason: 'interrupted' }],
  ['error', { reason: 'error' }],
]);

/** Undefined for the file of an unrelated program that uses the same folder and name. */
export function readTranscript(json: Json, report: (cause: string) => void): Transcript | undefined {
  if (!('context_window' in json)) {
    // g3 leaves this when it logs an error over a file that it cannot read.
    if (Object.keys(json).length === 0) report('it holds no conversation');
    return undefined;
  }
  const window = asObject(json.context_window);
  const history = window.conversation_history;
  if (!Array.isArray(history)) report('it holds no conversation');
  for (const { role, content } of asArray(history).map(asObject)) {
    if (typeof content !== 'string') report('some of its messages are not text');
    if (!asOneOf(ROLES, role)) report('some of its messages have an unknown role, and count as the user’s');
  }
  const savedAt = parseTime(json.timestamp);
  if (savedAt === null) report('"timestamp" is not a time');

  const messages = asObjects(history).map(readMessage);
  const last = messages.at(-1);
  // An overflow is appended after the last save, and leaves the status as it was.
  const overflow = last?.type === 'error' ? last : undefined;
  return {
    savedAt: savedAt && latest(savedAt, overflow?.at),
    running: json.status === 'running' && !overflow,
    stop: overflow ? { reason: 'context_full', message: overflow.text } : (STOPS.get(json.status) ?? null),
    messages,
    context: { used: asLooseCount(window.used_tokens), total: asLooseCount(window.total_tokens) },
    totals: totalsOf(asObject(json.token_usage)),
  };
}

/** g3 keeps sums and no single requests, so each model's sum stands for one request. */
function totalsOf(usage: Readonly<Json>): EntryBody[] {
  if (asLooseCount(usage.api_calls) === undefined) return [];
  const whole = spendOf(usage, null);
  const byModel = Object.entries(asObject(usage.by_model)).map(([model, sums]) => spendOf(asObject(sums), model));
  const addsUp = TOKEN_KINDS.every((kind) => byModel.reduce((sum, spend) => sum + spend[kind], 0) === whole[kind]);
  const spent = addsUp && byModel.length > 0 ? byModel : [whole];
  return [...spent, { kind: 'counters', totals: { cacheHits: asLooseCount(usage.cache_hit_calls) } }];
}

const spendOf = (sums: Readonly<Json>, model: string | null): Spend => ({
  kind: 'spend',
  requestId: `sum:${model ?? ''}`,
  model,
  input: asLooseCount(sums.input_tokens) ?? 0,
  cacheRead: asLooseCount(sums.cache_read_tokens) ?? 0,
  cacheWrite: asLooseCount(sums.cache_creation_tokens) ?? 0,
  output: asLooseCount(sums.output_tokens) ?? 0,
});
