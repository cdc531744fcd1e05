import { loggedCost, type Bill, type EntryBody, type Spend } from '../../../model/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import { contentOf, isSynthetic, messageId, textIn } from './rows';

const WINDOW_IN_ERROR = /\d+ tokens > (\d+) maximum/;
const INPUT_FIELDS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

const inputTokens = (usage: Readonly<Json>): number =>
  INPUT_FIELDS.reduce((sum, field) => sum + (asCount(usage[field]) ?? 0), 0);

interface Usage {
  context: Extract<EntryBody, { kind: 'context' }>;
  spend?: Spend;
}

/** The totals that Claude Code writes as it exits. It makes up a price for a model that it does not know. */
export function billsIn({ type, modelUsage, hasUnknownModelCost }: Json): Bill[] {
  if (type !== 'cost-state' || hasUnknownModelCost === true) return [];
  return Object.entries(asObject(modelUsage)).map(([name, value]) => {
    const usage = asObject(value);
    return {
      // Its replies name the model without the size of the window, as in `[1m]`.
      model: name.replace(/\[.*\]$/, ''),
      costUsd: asCount(usage.costUSD) ?? 0,
      input: asCount(usage.inputTokens) ?? 0,
      cacheRead: asCount(usage.cacheReadInputTokens) ?? 0,
      cacheWrite: asCount(usage.cacheCreationInputTokens) ?? 0,
      output: asCount(usage.outputTokens) ?? 0,
    };
  });
}

/** Reads one thread's tokens. The rows of one reply repeat its usage, and the last of them is right. */
export class UsageMeter {
  private readonly counted = new Map<string, { input: number; output: number }>();

  constructor(private readonly sessionId: string) {}

  /** Gives undefined where the row tells nothing new. */
  after(row: Json, rowId: string): Usage | undefined {
    if (row.type === 'system') {
      const used = asCount(asObject(row.compactMetadata).postTokens);
      return used ? { context: { kind: 'context', used } } : undefined;
    }
    if (row.type !== 'assistant') return undefined;
    if (!isSynthetic(row)) return this.afterReply(row, rowId);
    // This error is the only place where a transcript gives the size of the window.
    const total = Number(WINDOW_IN_ERROR.exec(asString(row.errorDetails) ?? textIn(contentOf(row)))?.[1]);
    return total ? { context: { kind: 'context', total } } : undefined;
  }

  private afterReply(row: Json, rowId: string): Usage | undefined {
    const message = asObject(row.message);
    const usage = asObject(message.usage);
    const input = inputTokens(usage);
    const output = asCount(usage.output_tokens) ?? 0;
    const requestId = messageId(row) ?? rowId;
    const before = this.counted.get(requestId);
    if (input === 0 || (input === before?.input && output === before.output)) return undefined;
    this.counted.set(requestId, { input, output });
    // A reply that asked an advisor took several passes. Its usage is their sum, and the context holds only the last.
    const lastPass = asObjects(usage.iterations).findLast(({ type }) => type === 'message');
    const context = { kind: 'context', used: inputTokens(lastPass ?? usage) || input } as const;
    if (this.isInherited(row)) return { context };
    const cacheWriteHour = asCount(asObject(usage.cache_creation).ephemeral_1h_input_tokens);
    const spend: Spend = {
      kind: 'spend',
      requestId,
      model: asString(message.model) ?? null,
      input: asCount(usage.input_tokens) ?? 0,
      cacheRead: asCount(usage.cache_read_input_tokens) ?? 0,
      cacheWrite: asCount(usage.cache_creation_input_tokens) ?? 0,
      output,
      ...(cacheWriteHour && { cacheWriteHour }),
      ...loggedCost(row.costUSD),
    };
    return { context, spend };
  }

  /** A fork starts with copies of its parent's rows, whose tokens the parent has counted. */
  private isInherited(row: Json): boolean {
    const spentBy = row.requestSessionId ?? asObject(row.forkedFrom).sessionId ?? row.sessionId;
    return typeof spentBy === 'string' && spentBy !== this.sessionId;
  }
}
