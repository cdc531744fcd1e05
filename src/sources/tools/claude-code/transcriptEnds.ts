import type { FileEnds } from '../../../disk/jsonLines';
import type { Stop } from '../../../model/entry';
import { asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { blocksOf, mayMatter, messageId } from './rows';
import { callOf, type Call } from './toolCalls';
import { turnMark } from './turns';

/** What the end of a transcript says. */
export interface Ending {
  updatedAt: string | null;
  stop: Stop | null;
  /** The last row that says whether the turn is open or why it ended. */
  lastRow?: Json;
  /** The calls of the last reply that have no result yet, oldest first. */
  pending: (Call & { started: boolean })[];
  /** The process wrote its totals on the way out, and nothing has happened since. */
  exited: boolean;
}

/** `ofSubagent`: the file is a sub-agent's own, so its side-chain rows are the conversation. */
export function readEnding(ends: FileEnds, ofSubagent = false): Ending {
  const ending: Ending = { updatedAt: null, stop: null, pending: [], exited: false };
  const progress = new Map<unknown, 'started' | 'answered'>();
  let over = false;
  for (const row of ends.fromEnd(mayMatter)) {
    const at = parseTime(row.timestamp);
    if (row.type === 'cost-state' && ending.updatedAt === null) ending.exited = true;
    if (at !== null && at > (ending.updatedAt ?? '')) ending.updatedAt = at;
    if (row.isSidechain === true && !ofSubagent) continue;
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
