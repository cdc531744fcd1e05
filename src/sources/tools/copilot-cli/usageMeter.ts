import type { EntryBody, Spend } from '../../../model/entry';
import { asCount, asObject, asString, type Json } from '../../../base/json';
import type { LogEvent } from './events';

/** Turns a log's token counts into spend and context use. */
export class UsageMeter {
  private hasRecords = false;
  /** A fork starts with a copy of its parent's events, whose requests name the parent. */
  private isCopied = false;

  constructor(private readonly sessionId: string) {}

  read({ type, data, subagent }: LogEvent, requestId: string): EntryBody[] {
    if (type === 'session.usage_record') return this.request(asObject(data.usage), requestId, subagent);
    if (type === 'session.shutdown') return this.hasRecords ? [] : totalsOf(data);
    if (type !== 'session.compaction_complete') return [];
    const spend = this.hasRecords && !this.isCopied ? spendOf(asObject(data.compactionTokensUsed), requestId) : [];
    return [...spend, ...contextOf(data.postCompactionTokens, data.tokenLimit)];
  }

  private request(usage: Readonly<Json>, requestId: string, subagent: string | undefined): EntryBody[] {
    const spender = asString(asObject(usage.accounting).sourceSessionId);
    this.hasRecords = true;
    // A sub-agent's requests name the sub-agent, in a copy too.
    if (spender !== undefined && subagent === undefined) this.isCopied = spender !== this.sessionId;
    const spend = this.isCopied ? [] : spendOf(usage, requestId);
    return [...spend, ...contextOf(usage.inputTokens, usage.maxPromptTokens)];
  }
}

/** Older versions record only the totals at each exit, which include the runs before. */
const totalsOf = ({ modelMetrics, currentTokens }: Json): EntryBody[] => [
  ...Object.entries(asObject(modelMetrics)).flatMap(([model, metrics]) =>
    spendOf({ ...asObject(asObject(metrics).usage), model }, `total:${model}`),
  ),
  ...contextOf(currentTokens, undefined),
];

const contextOf = (used: unknown, total: unknown): EntryBody[] =>
  asCount(used) ? [{ kind: 'context', used: asCount(used), total: asCount(total) }] : [];

/** Copilot's `inputTokens` includes the tokens that were read from a cache or written to one. */
function spendOf(usage: Readonly<Json>, requestId: string): Spend[] {
  const sent = asCount(usage.inputTokens);
  if (sent === undefined) return [];
  const cacheRead = Math.min(asCount(usage.cacheReadTokens) ?? 0, sent);
  const cacheWrite = Math.min(asCount(usage.cacheWriteTokens) ?? 0, sent - cacheRead);
  const input = sent - cacheRead - cacheWrite;
  const output = asCount(usage.outputTokens) ?? 0;
  return [{ kind: 'spend', requestId, model: asString(usage.model) ?? null, input, cacheRead, cacheWrite, output }];
}
