import { entryText, type Entry } from '../../model/entry';
import { maskAndClip } from '../../analysis/secrets/mask';
import type { ContextUse } from '../../model/session';
import { byteLength, printable } from '../../base/text';

const PREVIEW_CHARS = 120;

export type SizeBand = 'green' | 'yellow' | 'orange' | 'red' | 'purple';

/** One message's share of the context window. */
export interface ContextRow {
  /** Its entry's key. */
  key: string;
  role: 'system' | 'user' | 'assistant' | 'tool';
  tokens: number;
  band: SizeBand;
  /** Masked, on one line. */
  preview: string;
}

const BAND_MARKS: Record<SizeBand, string> = { green: '🟢', yellow: '🟡', orange: '🟠', red: '🔴', purple: '🟣' };
const ROLE_LABELS: Record<ContextRow['role'], string> = { system: 'sys', user: 'usr', assistant: 'ass', tool: 'out' };

/** g3's estimate: code is denser than prose, plus a tenth. It counts in 32-bit floats, which decides the rounding. */
export function estimateTokens(text: string): number {
  const isCode = text.includes('{') || text.includes('```') || text.includes('fn ');
  const base = Math.ceil(byteLength(text) / (isCode ? 3 : 4));
  return Math.ceil(Math.fround(base * Math.fround(1.1)));
}

export function sizeBand(tokens: number): SizeBand {
  if (tokens <= 1000) return 'green';
  if (tokens <= 5000) return 'yellow';
  if (tokens <= 10_000) return 'orange';
  return tokens <= 20_000 ? 'red' : 'purple';
}

/** Undefined for an entry that the model never sees. */
export function contextRow(entry: Entry): ContextRow | undefined {
  const role = roleOf(entry);
  if (!role) return undefined;
  const text = entry.kind === 'file' ? `${entry.action} ${entryText(entry)}` : entryText(entry);
  const tokens = ('tokens' in entry ? entry.tokens : undefined) ?? estimateTokens(text);
  const preview = printable(maskAndClip(text, PREVIEW_CHARS).replace(/[\r\n\t]/g, ' '));
  return { key: entry.key, role, tokens, band: sizeBand(tokens), preview };
}

function roleOf(entry: Entry): ContextRow['role'] | undefined {
  switch (entry.kind) {
    case 'system':
      return entry.role ?? 'system';
    case 'prompt':
    case 'compaction':
      return 'user';
    case 'reply':
    case 'plan':
      return 'assistant';
    case 'file':
    case 'command':
    case 'tool':
      return 'tool';
    case 'note':
      return entry.author === 'agent' ? 'assistant' : undefined;
    case 'context':
    case 'spend':
    case 'counters':
    case 'rewind':
    case 'error':
    case 'turn_end':
      return undefined;
  }
}

/** What fills the context now. A sub-agent has a window of its own, and a compaction empties this one. */
export class ContextBreakdown {
  private current: ContextRow[] = [];

  add(entry: Entry): void {
    if (entry.subagent !== undefined) return;
    if (entry.kind === 'compaction') this.current = this.instructions();
    const row = contextRow(entry);
    if (row) this.current.push(row);
  }

  rows(): ContextRow[] {
    return [...this.current];
  }

  /** The system messages that open a conversation outlast its compaction. */
  private instructions(): ContextRow[] {
    const end = this.current.findIndex((row) => row.role !== 'system');
    return end === -1 ? this.current : this.current.slice(0, end);
  }
}

/** g3's context summary, for a session of any source. */
export function contextView(rows: readonly ContextRow[], context: ContextUse | null): string {
  const lines = rows.map(
    ({ role, tokens, band, preview }) => `${ROLE_LABELS[role]}, ${tokenCount(tokens)} ${BAND_MARKS[band]}, ${preview}`,
  );
  return [...lines, '', `--- TOTAL: ${totalText(rows, context)} ---`].join('\n');
}

function totalText(rows: readonly ContextRow[], context: ContextUse | null): string {
  const { used = null, total = null, percent = null } = context ?? {};
  const size = total ? tokenCount(total) : 'unknown';
  if (percent !== null) return `${used === null ? 'unknown' : tokenCount(used)} / ${size} (${percent.toFixed(1)}%)`;
  if (used !== null) return `${tokenCount(used)} / ${size}`;
  return `${tokenCount(rows.reduce((sum, row) => sum + row.tokens, 0))} / ${size} (estimated)`;
}

function tokenCount(tokens: number): string {
  const [size, unit] = tokens >= 1e9 ? [1e9, 'b'] : tokens >= 1e6 ? [1e6, 'M'] : tokens >= 1e3 ? [1e3, 'K'] : [1, ''];
  return `${Math.floor(tokens / size)}${unit}`.padStart(4);
}
