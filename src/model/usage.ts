import type { Tokens } from './entry';
import type { AgentLimit } from './limits';

/** Tokens with what they cost, in US dollars. */
export interface Spent extends Tokens {
  /** The cost of the tokens that have a price. It is null where none of them has. */
  costUsd: number | null;
  /** Some of the cost was worked out from API prices, and not logged by a tool. */
  isEstimate: boolean;
  /** These tokens belong to models with no known price, and are no part of the cost. */
  unpricedTokens: number;
}

export interface UsageRow extends Spent {
  /** The day in the machine's time zone, as YYYY-MM-DD. */
  day: string;
  project: string;
  agent: string;
  model: string | null;
}

export interface Usage {
  totals: Spent;
  /** The rows are ordered by day, project, agent and model. */
  rows: UsageRow[];
  limits: AgentLimit[];
}

export const USAGE_GROUPS = ['day', 'agent', 'model', 'project'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

export const tokenCount = ({ input, cacheRead, cacheWrite, output }: Tokens): number =>
  input + cacheRead + cacheWrite + output;

export const nothingSpent = (): Spent => ({
  input: 0,
  cacheRead: 0,
  cacheWrite: 0,
  output: 0,
  costUsd: null,
  isEstimate: false,
  unpricedTokens: 0,
});

export function addSpent(sum: Spent, more: Spent): void {
  sum.input += more.input;
  sum.cacheRead += more.cacheRead;
  sum.cacheWrite += more.cacheWrite;
  sum.output += more.output;
  if (more.costUsd !== null) sum.costUsd = (sum.costUsd ?? 0) + more.costUsd;
  sum.isEstimate ||= more.isEstimate;
  sum.unpricedTokens += more.unpricedTokens;
}

export function totalOf(parts: readonly Spent[]): Spent {
  const sum = nothingSpent();
  for (const part of parts) addSpent(sum, part);
  return sum;
}

/** Adds up the rows that share a day, an agent, a model or a project. Days come in order, and the rest dearest first. */
export function groupUsage(rows: readonly UsageRow[], group: UsageGroup): (Spent & { name: string })[] {
  const sums = new Map<string, Spent & { name: string }>();
  for (const row of rows) {
    const name = row[group] ?? 'unknown';
    const sum = sums.get(name) ?? { name, ...nothingSpent() };
    addSpent(sum, row);
    sums.set(name, sum);
  }
  if (group === 'day') return [...sums.values()];
  return [...sums.values()].sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0) || tokenCount(b) - tokenCount(a));
}

/** Names the local day of a time, as the rows do. */
export function dayOf(time: number): string {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 10);
}
