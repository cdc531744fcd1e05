import type { EntryBody } from '../../session/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../session/json';
import { contentOf, isSynthetic, messageId, textIn } from './rows';

const WINDOW_IN_ERROR = /\d+ tokens > (\d+) maximum/;
const INPUT_FIELDS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

const inputTokens = (usage: Readonly<Json>): number =>
  INPUT_FIELDS.reduce((sum, field) => sum + (asCount(usage[field]) ?? 0), 0);

/** Counts one thread's tokens. The rows of one reply repeat its usage, and the last of them is right. */
export class UsageMeter {
  private readonly counted = new Map<string, { input: number; output: number }>();
  private tokensIn = 0;
  private tokensOut = 0;

  constructor(private readonly sessionId: string) {}

  /** Undefined where the row tells nothing new. */
  after(row: Json, rowId: string): EntryBody | undefined {
    if (row.type === 'system') {
      const used = asCount(asObject(row.compactMetadata).postTokens);
      return used ? { kind: 'usage', used } : undefined;
    }
    if (row.type !== 'assistant') return undefined;
    if (!isSynthetic(row)) return this.afterReply(row, rowId);
    // The only place where a transcript gives the size of the window.
    const total = Number(WINDOW_IN_ERROR.exec(asString(row.errorDetails) ?? textIn(contentOf(row)))?.[1]);
    return total ? { kind: 'usage', total } : undefined;
  }

  private afterReply(row: Json, rowId: string): EntryBody | undefined {
    const usage = asObject(asObject(row.message).usage);
    const input = inputTokens(usage);
    const output = asCount(usage.output_tokens) ?? 0;
    const id = messageId(row) ?? rowId;
    const before = this.counted.get(id) ?? { input: 0, output: 0 };
    if (input === 0 || (input === before.input && output === before.output)) return undefined;
    this.counted.set(id, { input, output });
    if (!this.isInherited(row)) {
      this.tokensIn += input - before.input;
      this.tokensOut += output - before.output;
    }
    // A reply that asked an advisor took several passes. Its usage is their sum, and the context holds only the last.
    const lastPass = asObjects(usage.iterations).findLast(({ type }) => type === 'message');
    const used = inputTokens(lastPass ?? usage) || input;
    return { kind: 'usage', used, totals: { tokensIn: this.tokensIn, tokensOut: this.tokensOut } };
  }

  /** A fork starts with copies of its parent's rows, whose tokens the parent has counted. */
  private isInherited(row: Json): boolean {
    const spentBy = row.requestSessionId ?? asObject(row.forkedFrom).sessionId ?? row.sessionId;
    return typeof spentBy === 'string' && spentBy !== this.sessionId;
  }
}
