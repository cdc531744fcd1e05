import type { Entry, EntryBody, StopReason } from '../../session/entry';
import { asObject, asString, type Json } from '../../session/json';
import { parseTime } from '../../session/time';
import { toolCallKey } from '../toolCallKey';
import { blocksOf, contentOf, isSummary, isSynthetic, messageId, promptOf, summaryOf, tagged, textIn } from './rows';
import { TodoList } from './todoList';
import { callOf, finishedCall, type Call } from './toolCalls';
import { turnMark, type TurnMark } from './turns';
import { UsageMeter } from './usageMeter';

/** Gives out an entry of the current row. Its key is the row's id and the entry's kind, unless one is given. */
type Give = (body: EntryBody, key?: string) => void;

/** Turns the rows of one conversation, the main one or a sub-agent's, into entries. */
export class Thread {
  private readonly calls = new Map<string, Call>();
  private readonly todos = new TodoList();
  private readonly usage: UsageMeter;
  /** Why the last turn ended; null while one is open. */
  private stopped: StopReason | null | undefined;
  private lastReply: string | undefined;
  /** What the user ran with `!`. Its output is the next row. */
  private shellInput: string | undefined;

  /** `seen` holds the keys of the whole session's calls. */
  constructor(
    sessionId: string,
    private readonly seen: Set<string>,
    private readonly subagent: string | undefined,
  ) {
    this.usage = new UsageMeter(sessionId);
  }

  add(row: Json, rowId: string, emit: (entry: Entry) => void): void {
    const { subagent } = this;
    const at = parseTime(row.timestamp);
    const give: Give = (body, key = `${rowId}:${body.kind}`) =>
      emit(Object.assign(body, subagent === undefined ? { key, at } : { key, at, subagent }));

    const prompt = promptOf(row);
    const mark = prompt === undefined ? turnMark(row) : 'open';
    if (prompt !== undefined) give({ kind: 'prompt', text: prompt });
    else if (this.stopped && (mark === 'open' || this.isNewReply(row))) {
      give({ kind: 'system', text: 'The agent went on without a new prompt.', opensTurn: true });
      this.stopped = null;
    }
    if (row.type === 'assistant') this.addReply(row, give);
    else if (row.type === 'user' && prompt === undefined) this.addUnspoken(row, give);
    const usage = this.usage.after(row, rowId);
    if (usage) give(usage);
    if (mark) this.markTurn(mark, give);
  }

  private isNewReply(row: Json): boolean {
    return row.type === 'assistant' && !isSynthetic(row) && messageId(row) !== this.lastReply;
  }

  private addReply(row: Json, give: Give): void {
    if (isSynthetic(row)) return;
    this.lastReply = messageId(row);
    const text = textIn(contentOf(row)).trim();
    if (text !== '' && text !== '(no content)') give({ kind: 'reply', text });
    for (const block of blocksOf(row, 'tool_use')) this.calls.set(asString(block.id) ?? '', callOf(block));
  }

  /** The `user` rows that are not prompts. */
  private addUnspoken(row: Json, give: Give): void {
    if (isSummary(row)) give({ kind: 'compaction', summary: summaryOf(row) });
    for (const block of blocksOf(row, 'tool_result')) this.addResult(block, row, give);
    const text = asString(asObject(row.message).content) ?? '';
    if (text.startsWith('<bash-input>')) this.shellInput = tagged(text, 'bash-input');
    else if (text.startsWith('<bash-stdout>') && this.shellInput !== undefined) {
      // Not a `command`: its exit code is not recorded, so a failed test run would pass for a good one.
      const output = [tagged(text, 'bash-stdout'), tagged(text, 'bash-stderr')].filter(Boolean).join('\n');
      give({ kind: 'tool', name: 'Shell (run by the user)', input: this.shellInput, output, failed: false });
      this.shellInput = undefined;
    }
  }

  private addResult(block: Json, row: Json, give: Give): void {
    const id = asString(block.tool_use_id) ?? '';
    const call = this.calls.get(id);
    const key = toolCallKey(id);
    this.calls.delete(id);
    if (!call || this.seen.has(key)) return;
    this.seen.add(key);
    const todos = this.todos.after(call, { block, row });
    give(todos ? { kind: 'plan', todos } : finishedCall(call, { block, row }), key);
  }

  private markTurn(mark: TurnMark, give: Give): void {
    if (mark === 'open') {
      this.stopped = null;
      return;
    }
    const stop = mark === 'over' ? ({ reason: 'completed' } as const) : mark;
    const repeated =
      mark === 'over' ? this.stopped !== null : stop.reason === 'completed' && this.stopped === 'completed';
    if (repeated) return;
    this.stopped = stop.reason;
    if ('message' in stop && stop.message !== undefined) give({ kind: 'error', message: stop.message });
    give({ kind: 'turn_end', ...stop });
  }
}
