import type { EntryBody } from '../../session/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../session/json';
import type { RecordParser } from '../transcriptReader';
import { answeredCall, callOf, Calls, isCall } from './calls';
import { workOf } from './items';
import { itemOf, speechOf, textOf, toRow, type Row } from './rows';
import { Turns } from './turns';

const SUMMARY_PREAMBLE = /^Another language model started to solve this problem[^\n]*\n/;

/** The stretch of a rollout that belongs to the session being read. */
export interface Stretch {
  threadId: string;
  isSubagent?: boolean;
  /** A sub-agent's rollout begins with a copy of its parent's history. */
  firstOrdinal?: number;
  /** A fork inherits its parent's history only up to here. */
  endOrdinal?: number;
}

export function rolloutParser({
  threadId,
  isSubagent,
  firstOrdinal = 0,
  endOrdinal = Infinity,
}: Stretch): RecordParser {
  const thread = new Thread(isSubagent ?? false);
  const owner = isSubagent ? { subagent: threadId } : {};
  // The start of an id is a time, which threads can share.
  const prefix = threadId.slice(-12);
  // Records are counted, not lines, so that blank or damaged lines do not change the keys.
  let count = 0;
  return (record, emit) => {
    const row = toRow(record);
    count++;
    if (row.ordinal !== undefined && (row.ordinal < firstOrdinal || row.ordinal >= endOrdinal)) return;
    for (const [index, body] of thread.read(row).entries()) {
      emit({ ...body, ...owner, key: `${prefix}:${count}.${index}`, at: row.at });
    }
  };
}

class Thread {
  private readonly turns = new Turns();
  private readonly calls = new Calls();
  private lastUsage = '';

  constructor(private readonly isSubagent: boolean) {}

  read(row: Row): EntryBody[] {
    const bodies = this.contentOf(row);
    const stop = this.turns.see(row);
    if (!stop) return bodies;
    this.calls.endTurn();
    const error: EntryBody[] = stop.message === undefined ? [] : [{ kind: 'error', message: stop.message }];
    return [...bodies, ...error, { kind: 'turn_end', ...stop }];
  }

  private contentOf(row: Row): EntryBody[] {
    const { type, payload } = row;
    const speech = speechOf(row);
    if (speech) return [speech];
    if (isCall(row)) return this.calls.start(callOf(row));
    const answered = answeredCall(row);
    if (answered !== undefined) return this.calls.finish(answered, row);
    if (type === 'token_count') return this.usageOf(asObject(payload.info));
    if (type === 'compacted')
      return [{ kind: 'compaction', summary: textOf(payload.message).replace(SUMMARY_PREAMBLE, '') }];
    if (type === 'agent_message' && this.isSubagent) return taskOf(payload.content);
    const item = itemOf(row);
    const work = workOf(item);
    if (work.length > 0) this.calls.explain(item.id);
    return work;
  }

  /** The totals are cumulative, and the same row is written again and again. */
  private usageOf(info: Readonly<Json>): EntryBody[] {
    const used = asCount(asObject(info.last_token_usage).total_tokens);
    const sum = asObject(info.total_token_usage);
    const totals = { tokensIn: asCount(sum.input_tokens), tokensOut: asCount(sum.output_tokens) };
    const usage = JSON.stringify([used, totals]);
    if (used === undefined || usage === this.lastUsage) return [];
    this.lastUsage = usage;
    return [{ kind: 'usage', used, total: asCount(info.model_context_window), totals }];
  }
}

/** A sub-agent's task comes as a message from its parent. Where the provider encrypts it, only its name is known. */
function taskOf(content: unknown): EntryBody[] {
  const [, name = '', words = ''] =
    /^Message Type: NEW_TASK\nTask name: (.*)\n(?:.*\n)??Payload:\n([^]*)/.exec(textOf(content)) ?? [];
  const unencrypted = asObjects(content)
    .map((block) => asString(block.encrypted_content))
    .find((text) => text?.includes(' '));
  const text = words.trim() || (unencrypted ?? name);
  return text ? [{ kind: 'prompt', text }] : [];
}
