import type { FileEnds } from '../../disk/jsonLines';
import type { Stop } from '../../session/entry';
import { asString, type Json } from '../../session/json';
import { clip } from '../../session/text';
import { parseTime } from '../../session/time';
import { blocksOf, isSummary, mayMatter, messageId, promptOf } from './rows';
import { callOf, type Call } from './toolCalls';
import { turnMark } from './turns';

const FIRST_PROMPT_CHARS = 4000;

/** What the start of a transcript says. */
export interface Opening {
  cwd?: string;
  startedAt: string | null;
  firstPrompt: string | null;
  /** The title row of early versions. */
  summary?: string;
  /** `records`: only bookkeeping, as after `/clear`. */
  holds: 'nothing' | 'records' | 'conversation';
  /** How much had to be read to learn this. */
  bytes: number;
}

/** What the end of a transcript says. */
export interface Ending {
  updatedAt: string | null;
  stop: Stop | null;
  /** The row that gave the last word on the turn. */
  lastRow?: Json;
  /** The calls of the last reply that have no result yet, oldest first. */
  pending: (Call & { started: boolean })[];
  /** The process wrote its totals on the way out, and nothing has happened since. */
  exited: boolean;
}

export function readOpening(ends: FileEnds): Opening {
  const opening: Opening = { startedAt: null, firstPrompt: null, holds: 'nothing', bytes: 0 };
  const wanted = (line: Buffer): boolean => {
    opening.bytes += line.length;
    return opening.cwd === undefined || opening.holds !== 'conversation' || line.includes('"user"');
  };
  for (const row of ends.fromStart(wanted)) {
    if (opening.holds === 'nothing') opening.holds = 'records';
    opening.cwd ??= asString(row.cwd);
    opening.startedAt ??= parseTime(row.timestamp);
    if (row.type === 'summary') opening.summary = asString(row.summary);
    if (row.isSidechain === true) continue;
    const prompt = promptOf(row);
    if (prompt !== undefined) opening.firstPrompt ??= clip(prompt, FIRST_PROMPT_CHARS);
    if (prompt !== undefined || row.type === 'assistant' || (row.type === 'user' && isSummary(row))) {
      opening.holds = 'conversation';
    }
    if (opening.firstPrompt !== null && opening.cwd !== undefined) break;
  }
  return opening;
}

export function readEnding(ends: FileEnds): Ending {
  const ending: Ending = { updatedAt: null, stop: null, pending: [], exited: false };
  const progress = new Map<unknown, 'started' | 'answered'>();
  let over = false;
  for (const row of ends.fromEnd(mayMatter)) {
    const at = parseTime(row.timestamp);
    if (row.type === 'cost-state' && ending.updatedAt === null) ending.exited = true;
    if (at !== null && at > (ending.updatedAt ?? '')) ending.updatedAt = at;
    if (row.isSidechain === true) continue;
    if (row.type === 'call-started' && !progress.has(row.toolUseId)) progress.set(row.toolUseId, 'started');
    if (row.type === 'user')
      for (const block of blocksOf(row, 'tool_result')) progress.set(block.tool_use_id, 'answered');

    const mark = turnMark(row);
    if (mark === undefined) continue;
    if (ending.lastRow) {
      if (messageId(row) !== messageId(ending.lastRow)) break;
    } else if (mark === 'over') {
      over = true;
      continue;
    } else {
      ending.lastRow = row;
      ending.stop = mark !== 'open' ? mark : over ? { reason: 'completed' } : null;
    }
    // One reply may ask for several calls, a row each.
    const calls = ending.stop ? [] : blocksOf(row, 'tool_use');
    const open = calls.filter(({ id }) => progress.get(id) !== 'answered');
    ending.pending.unshift(...open.map((block) => ({ ...callOf(block), started: progress.has(block.id) })));
    if (calls.length === 0 || messageId(row) === undefined) break;
  }
  return ending;
}

/** Claude Code repeats its title rows as the file grows, so that they stay near the end. */
export function readTitles(ends: FileEnds): { custom?: string; generated?: string } {
  const atEnd = ends.near('end', 'Title"');
  const rows = atEnd.some(({ type }) => type === 'custom-title' || type === 'ai-title')
    ? atEnd
    : ends.near('start', 'Title"');
  return {
    custom: asString(rows.findLast(({ type }) => type === 'custom-title')?.customTitle),
    generated: asString(rows.findLast(({ type }) => type === 'ai-title')?.aiTitle),
  };
}
