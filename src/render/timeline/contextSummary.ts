import type { ContextRow } from '../formats/context';

export const CONTEXT_ORDERS = ['largest', 'latest'] as const;
export type ContextOrder = (typeof CONTEXT_ORDERS)[number];

/** As much of a context breakdown as a page shows. */
export interface ContextSummary {
  rows: ContextRow[];
  messages: number;
  tokens: Record<ContextRow['role'], number>;
}

export function summarizeContext(rows: readonly ContextRow[], order: ContextOrder, limit: number): ContextSummary {
  const tokens = { system: 0, user: 0, assistant: 0, tool: 0 };
  for (const row of rows) tokens[row.role] += row.tokens;
  const shown = order === 'largest' ? largest(rows, limit) : rows.slice(-limit).reverse();
  return { rows: shown, messages: rows.length, tokens };
}

/** Sorts only the rows that can make the cut. */
function largest(rows: readonly ContextRow[], limit: number): ContextRow[] {
  const best = (some: ContextRow[]): ContextRow[] => some.sort((a, b) => b.tokens - a.tokens).slice(0, limit);
  let kept: ContextRow[] = [];
  let cut = -1;
  for (const row of rows) {
    if (row.tokens <= cut || kept.push(row) < 2 * limit) continue;
    kept = best(kept);
    cut = kept.at(-1)?.tokens ?? cut;
  }
  return best(kept);
}
