import type { Spend, Tokens } from '../../../model/entry';
import { asCount, asObject, asString } from '../../../base/json';
import type { Row } from './rows';

/** Turns the running totals of one rollout into what each request spent. */
export class SpendMeter {
  private model: string | null = null;
  private previous: Tokens | undefined;

  /** `seen` holds the totals of the thread's earlier rollouts too, since a new rollout may repeat the last of them. */
  constructor(private readonly seen: Set<string>) {}

  /** Gives undefined for a row that reports no new request. */
  after({ type, payload }: Row, requestId: string): Spend | undefined {
    if (type === 'turn_context') this.model = asString(payload.model) ?? this.model;
    if (type !== 'token_count') return undefined;
    const info = asObject(payload.info);
    const totals = tokensIn(info.total_token_usage);
    if (!totals) return undefined;
    const last = tokensIn(info.last_token_usage);
    const { previous } = this;
    this.previous = totals;
    const identity = `${totals.input} ${totals.output}`;
    if (this.seen.has(identity)) return undefined;
    this.seen.add(identity);
    // A rollout's first totals may include a parent's, and a resume may start them again, so only growth is a delta.
    const hasGrown = previous !== undefined && totals.input >= previous.input && totals.output >= previous.output;
    const isFirstRequest = totals.input === last?.input;
    const spent = hasGrown && !isFirstRequest ? difference(totals, previous) : (last ?? totals);
    if (spent.input === 0 && spent.output === 0) return undefined;
    const cacheRead = Math.min(spent.cacheRead, spent.input);
    const cacheWrite = Math.min(spent.cacheWrite, spent.input - cacheRead);
    const input = spent.input - cacheRead - cacheWrite;
    return { kind: 'spend', requestId, model: this.model, input, cacheRead, cacheWrite, output: spent.output };
  }
}

/** Codex's `input` includes the tokens that were read from a cache or written to one. */
function tokensIn(value: unknown): Tokens | undefined {
  const usage = asObject(value);
  const input = asCount(usage.input_tokens);
  if (input === undefined) return undefined;
  return {
    input,
    cacheRead: asCount(usage.cached_input_tokens) ?? 0,
    cacheWrite: asCount(usage.cache_write_input_tokens) ?? 0,
    output: asCount(usage.output_tokens) ?? 0,
  };
}

const difference = (now: Tokens, before: Tokens): Tokens => ({
  input: now.input - before.input,
  cacheRead: Math.max(now.cacheRead - before.cacheRead, 0),
  cacheWrite: Math.max(now.cacheWrite - before.cacheWrite, 0),
  output: now.output - before.output,
});
