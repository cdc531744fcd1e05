import type { EntryBody, Prompt } from '../../../model/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import type { RecordParser } from '../../readers/linesReader';
import { answeredCall, callOf, Calls, isCall } from './calls';
import type { History } from './history';
import { workOf } from './items';
import { folderOf, itemOf, textOf, toRow, type Row } from './rows';
import { pathFrom } from '../../commandParts';
import { promptsIn, replyIn } from './speech';
import { SpendMeter } from './spendMeter';
import { isWork, Turns } from './turns';

const SUMMARY_PREAMBLE = /^Another language model started to solve this problem[^\n]*\n/;
/** The time that a version 7 UUID starts with. */
const ID_TIME = /^[\da-f]{8}-[\da-f]{4}(?=-7)/;
const UNPROMPTED: EntryBody = { kind: 'system', text: 'Codex went on without a new prompt.', opensTurn: true };

/** The stretch of a rollout that belongs to the session being read. */
export interface Stretch {
  rolloutId: string;
  isSubagent?: boolean;
  /** A sub-agent's rollout begins with a copy of its parent's history. */
  firstOrdinal?: number;
  /** A fork inherits its parent's history only up to here. */
  endOrdinal?: number;
  /** The rollout is of a fork's parent, or of a sub-agent of that parent, so its tokens are the parent's. */
  isInherited?: boolean;
}

export function rolloutParser(stretch: Stretch, history: History): RecordParser {
  const { rolloutId, isSubagent = false, isInherited = false, firstOrdinal = 0, endOrdinal = Infinity } = stretch;
  const thread = new Thread(isSubagent, history);
  const meter = new SpendMeter(history.tokenTotals);
  const owner = isSubagent ? { subagent: rolloutId } : {};
  // Keys use the end of the rollout's id, because its start is a time that several threads can share.
  const prefix = rolloutId.slice(-12);
  // Records are counted, not lines, so that blank or damaged lines do not change the keys.
  let count = 0;
  let isFork = false;
  let isParentsTurn = false;
  return (record, emit) => {
    const row = toRow(record);
    count++;
    if (row.ordinal !== undefined && row.ordinal >= endOrdinal) return;
    // The meter reads the parent's rows too, since the thread's own totals go on from them.
    const spend = meter.after(row, `${rolloutId}:${count}`);
    if (row.ordinal !== undefined && row.ordinal < firstOrdinal) return;
    if (row.type === 'session_meta') isFork ||= asString(row.payload.forked_from_id) !== undefined;
    // Without ordinals, a turn that a sub-agent or a fork copied from its parent is recognised only by its id, which is
    // older than the rollout's.
    if ((isSubagent || isFork) && row.type === 'task_started')
      isParentsTurn = isOlder(textOf(row.payload.turn_id), rolloutId);
    if (isParentsTurn && isSubagent) return;
    if (spend && !isInherited && !isParentsTurn)
      emit({ ...spend, ...owner, key: `${prefix}:${count}.spend`, at: row.at });
    const bodies = [...(isSubagent ? [] : history.takeBack(row)), ...thread.read(row)];
    const entries = bodies.map((body, index) => ({
      ...body,
      ...owner,
      key: `${prefix}:${count}.${index}`,
      at: row.at,
    }));
    history.add(row, entries);
    for (const entry of entries) emit(entry);
  };
}

function isOlder(id: string, other: string): boolean {
  const [time, otherTime] = [id, other].map((text) => ID_TIME.exec(text)?.[0]);
  return time !== undefined && otherTime !== undefined && time < otherTime;
}

class Thread {
  private readonly turns = new Turns();
  private readonly calls = new Calls();
  private lastUsage = '';
  private folder: string | undefined;
  /**
   * The last request, kept until the agent acts on it so that a repeat can be dropped. Codex may record a goal as a
   * message too, and it records a review's request twice.
   */
  private fresh: { text: string; isGoal: boolean } | undefined;

  constructor(
    private readonly isSubagent: boolean,
    private readonly history: History,
  ) {}

  read(row: Row): EntryBody[] {
    this.followFolder(row);
    const bodies = this.placeInTurn(row, this.contentOf(row)).map((body) => this.withFullPath(body));
    const stop = this.turns.see(row);
    if (!stop) return bodies;
    this.calls.endTurn();
    this.fresh = undefined;
    const error: EntryBody[] = stop.message === undefined ? [] : [{ kind: 'error', message: stop.message }];
    return [...bodies, ...error, { kind: 'turn_end', ...stop }];
  }

  private followFolder(row: Row): void {
    if (row.type !== 'turn_context') return;
    this.folder = folderOf(row);
    if (this.folder !== undefined) this.history.folders.add(this.folder);
  }

  /** A relative path starts at its own turn's folder, which the thread may have left since. */
  private withFullPath(body: EntryBody): EntryBody {
    return body.kind === 'file' ? { ...body, path: pathFrom(this.folder, body.path) } : body;
  }

  private placeInTurn(row: Row, bodies: EntryBody[]): EntryBody[] {
    if (bodies[0]?.kind === 'prompt') {
      const isUnderWay = this.turns.isUnderWay() || answeredCall(row) !== undefined;
      return bodies.map((body, index) => (isUnderWay || index > 0 ? { ...body, midTurn: true } : body));
    }
    if (!isWork(row)) return bodies;
    this.fresh = undefined;
    return this.turns.isAtRest() && !this.isSubagent ? [UNPROMPTED, ...bodies] : bodies;
  }

  private promptsOf(row: Row): Prompt[] {
    const objective = this.history.newObjective(row);
    const isGoal = objective !== undefined;
    if (isGoal) this.turns.setGoal();
    const prompts: Prompt[] = isGoal ? [{ kind: 'prompt', text: objective }] : promptsIn(row);
    const text = prompts[0]?.text.replace(/^\/goal\s+/, '');
    if (text === undefined) return [];
    const isEcho = this.fresh?.text === text && (this.fresh.isGoal !== isGoal || this.turns.isUnderWay());
    this.fresh = { text, isGoal };
    return isEcho ? [] : prompts;
  }

  private contentOf(row: Row): EntryBody[] {
    const { type, payload } = row;
    const prompts = this.promptsOf(row);
    if (prompts.length > 0) return prompts;
    const reply = replyIn(row);
    if (reply !== undefined) return [{ kind: 'reply', text: reply }];
    if (isCall(row)) return this.calls.start(callOf(row));
    const answered = answeredCall(row);
    if (answered !== undefined) return this.calls.finish(answered, row);
    if (type === 'token_count') return this.contextOf(asObject(payload.info));
    if (type === 'compacted')
      return [{ kind: 'compaction', summary: textOf(payload.message).replace(SUMMARY_PREAMBLE, '') }];
    if (type === 'agent_message' && this.isSubagent) return taskOf(payload.content);
    const item = itemOf(row);
    const work = workOf(item);
    if (work.length > 0) this.calls.explain(item.id);
    return work;
  }

  /** Codex writes the same row again and again. The totals tell a new request from such a repeat. */
  private contextOf(info: Readonly<Json>): EntryBody[] {
    const used = asCount(asObject(info.last_token_usage).total_tokens);
    const sum = asObject(info.total_token_usage);
    const usage = JSON.stringify([used, asCount(sum.input_tokens), asCount(sum.output_tokens)]);
    if (used === undefined || usage === this.lastUsage) return [];
    this.lastUsage = usage;
    return [{ kind: 'context', used, total: asCount(info.model_context_window) }];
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
