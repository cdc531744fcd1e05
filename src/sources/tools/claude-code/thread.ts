import { digest } from '../../../disk/digest';
import type { Entry, EntryBody, StopReason } from '../../../model/entry';
import { asObject, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { toolCallKey } from '../../source';
import { Branches } from './branches';
import { dialogWords, type Words } from './dialogs';
import { PromptQueue } from './promptQueue';
import {
  blocksOf,
  contentOf,
  isSummary,
  isSynthetic,
  mayBeLastWords,
  messageId,
  summaryOf,
  tagged,
  textIn,
} from './rows';
import { TodoList } from './todoList';
import { callOf, finishedCall, type Call } from './toolCalls';
import { turnMark, type TurnMark } from './turns';
import { isQueuedCommand, promptOf, typedText } from './typedText';
import { billsIn, UsageMeter } from './usageMeter';

type Emit = (entry: Entry) => void;
/** Gives out an entry of the current row. Its key is the row's id and the entry's kind, unless one is given. */
type Give = (body: EntryBody, key?: string) => void;

const CONVERSATION_ROWS = new Set<unknown>(['assistant', 'user', 'system']);

export const idOf = (row: Json): string => asString(row.uuid) || digest(JSON.stringify(row));

/** Turns the rows of one conversation, the main one or a sub-agent's, into entries. */
export class Thread {
  private readonly calls = new Map<string, Call>();
  private readonly todos = new TodoList();
  private readonly queue = new PromptQueue();
  private readonly branches = new Branches();
  private readonly usage: UsageMeter;
  /** Why the last turn ended; null while one is open. */
  private stopped: StopReason | null | undefined;
  private lastReply: string | undefined;
  /** Set while the latest reply has no stop reason and may be the turn's last. Calling it ends the turn there. */
  private lastWords: ((emit: Emit) => void) | undefined;
  /** What the user ran with `!`. Its output is the next row. */
  private shellInput: string | undefined;

  /** `seen` holds the ids of the whole session's rows and the keys of its calls. */
  constructor(
    sessionId: string,
    private readonly seen: Set<string>,
    private readonly subagent: string | undefined,
  ) {
    this.usage = new UsageMeter(sessionId);
  }

  /** Passes over the rows that are bookkeeping or copies. */
  add(row: Json, emit: Emit): void {
    if (row.type === 'queue-operation') this.queue.apply(row, this.stopped === null);
    this.addBills(row, emit);
    const rowId = CONVERSATION_ROWS.has(row.type) || isQueuedCommand(row) ? idOf(row) : undefined;
    if (rowId !== undefined && this.seen.has(rowId)) return;
    if (this.subagent === undefined) this.branches.add(row);
    if (rowId === undefined) return;
    this.seen.add(rowId);
    this.addConversation(row, rowId, emit);
  }

  /** Ends a turn whose last reply has no stop reason. The caller knows that no more of it will come. */
  endAtLastWords(emit: Emit): void {
    this.lastWords?.(emit);
    this.lastWords = undefined;
  }

  private addBills(row: Json, emit: Emit): void {
    const bills = billsIn(row);
    const rowId = bills.length > 0 ? idOf(row) : undefined;
    if (rowId === undefined || this.seen.has(rowId)) return;
    this.seen.add(rowId);
    this.giver(rowId, null, emit)({ kind: 'counters', totals: {}, bills });
  }

  private addConversation(row: Json, rowId: string, emit: Emit): void {
    const at = parseTime(row.timestamp);
    const give = this.giver(rowId, at, emit);
    const prompt = promptOf(row);
    const mark = prompt === undefined ? turnMark(row) : 'open';
    if (isQueuedCommand(row)) this.queue.attach(row, prompt !== undefined);
    if (prompt !== undefined) {
      if (row.type === 'user') this.endAtLastWords(emit);
      this.addPrompt(prompt, row, `${rowId}:prompt`, give);
    } else if (this.stopped && (mark === 'open' || this.isNewReply(row))) {
      give({ kind: 'system', text: 'The agent went on without a new prompt.', opensTurn: true });
      this.stopped = null;
    }
    if (prompt === undefined && mark !== undefined) this.addQueued(mark, give);
    if (row.type === 'assistant') this.addReply(row, give);
    else if (row.type === 'user' && prompt === undefined) this.addUnspoken(row, rowId, give);
    const usage = this.usage.after(row, rowId);
    if (usage?.spend) give(usage.spend);
    // Stored checkpoints name this key.
    if (usage) give(usage.context, `${rowId}:usage`);
    if (!mark) return;
    this.markTurn(mark, give);
    const mayEnd = mark === 'open' && mayBeLastWords(row);
    this.lastWords = mayEnd ? (later) => this.markTurn('over', this.giver(rowId, at, later)) : undefined;
  }

  private giver(rowId: string, at: string | null, emit: Emit): Give {
    const { subagent } = this;
    return (body, key = `${rowId}:${body.kind}`) =>
      emit(Object.assign(body, subagent === undefined ? { key, at } : { key, at, subagent }));
  }

  private addPrompt(text: string, row: Json, key: string, give: Give): void {
    if (isQueuedCommand(row) && this.stopped === null) {
      give({ kind: 'prompt', text, midTurn: true }, key);
      return;
    }
    this.queue.turnOpened();
    const from = this.subagent === undefined ? this.branches.open(row, key) : undefined;
    if (from !== undefined) give({ kind: 'rewind', from });
    give({ kind: 'prompt', text }, key);
  }

  /** What leaves the queue as a turn ends never reaches the agent. */
  private addQueued(mark: TurnMark, give: Give): void {
    const delivered = this.queue.deliver();
    if (mark === 'over' || this.stopped) return;
    for (const { key, text } of delivered) give({ kind: 'prompt', text, midTurn: true }, key);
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
  private addUnspoken(row: Json, rowId: string, give: Give): void {
    if (isSummary(row)) give({ kind: 'compaction', summary: summaryOf(row) });
    this.addResults(row, rowId, give);
    const text = asString(asObject(row.message).content) ?? '';
    if (text.startsWith('<bash-input>')) this.shellInput = tagged(text, 'bash-input');
    else if (text.startsWith('<bash-stdout>') && this.shellInput !== undefined) {
      // Not a `command`: its exit code is not recorded, so a failed test run would pass for a good one.
      const output = [tagged(text, 'bash-stdout'), tagged(text, 'bash-stderr')].filter(Boolean).join('\n');
      give({ kind: 'tool', name: 'Shell (run by the user)', input: this.shellInput, output, failed: false });
      this.shellInput = undefined;
    }
  }

  private addResults(row: Json, rowId: string, give: Give): void {
    const results = blocksOf(row, 'tool_result');
    if (results.length === 0) return;
    const said = results.flatMap((block) => this.addResult(block, row, give));
    // What the user types while approving a call stands beside its result. An image there may be the tool's.
    const beside = typedText(row, blocksOf(row, 'text'));
    if (beside !== undefined) said.push({ text: beside });
    said.forEach((words, index) => give({ kind: 'prompt', ...words, midTurn: true }, `${rowId}:prompt:${index}`));
  }

  /** Gives back what the user said in the call's dialog. */
  private addResult(block: Json, row: Json, give: Give): Words[] {
    const id = asString(block.tool_use_id) ?? '';
    const call = this.calls.get(id);
    const key = toolCallKey(id);
    this.calls.delete(id);
    if (this.seen.has(key)) return [];
    if (call) {
      this.seen.add(key);
      const todos = this.todos.after(call, { block, row });
      give(todos ? { kind: 'plan', todos } : finishedCall(call, { block, row }), key);
    }
    return dialogWords(call, { block, row });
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
