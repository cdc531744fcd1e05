import { digest } from '../../../disk/digest';
import type { Entry, EntryBody, Stop } from '../../../model/entry';
import { keyMaker } from '../../readers/documentReader';
import type { Message, ToolCall } from './messages';
import { toolEntries, type Surroundings, type ToolResult } from './toolEntries';

/** Turns messages into entries, pairing each call with its result. */
export class Conversation {
  readonly entries: Entry[] = [];
  private readonly keyOf = keyMaker();
  private pending: { call: ToolCall; identity: string }[] = [];
  /**
   * The digest of the latest compaction, which is part of each key. A compaction drops messages, so without it a later
   * identical message would get the key of a dropped one.
   */
  private era = '';

  constructor(private readonly around: Surroundings) {}

  add(message: Message): void {
    if (message.type === 'result') {
      this.answer(message);
      return;
    }
    this.abandonCalls();
    const { identity } = message;
    const body = bodyOf(message);
    if (message.type === 'summary') this.era = digest(identity);
    if (message.type === 'assistant') this.pending = message.calls.map((call) => ({ call, identity }));
    // g3 records only how its last turn ended. A reply before the next prompt ended one too.
    const opensTurn = body?.kind === 'prompt' && !body.midTurn;
    if (opensTurn && this.entries.at(-1)?.kind === 'reply') this.endTurn({ reason: 'completed' }, null);
    if (body) this.emit([body], identity, message.type === 'error' ? message.at : null);
  }

  emit(bodies: readonly EntryBody[], identity: string, at: string | null = null): void {
    for (const body of bodies) this.entries.push({ ...body, at, key: this.keyOf(this.era, identity) });
  }

  /** Emits the pending calls without results, once it is clear that none will come. */
  abandonCalls(): void {
    for (const { call, identity } of this.pending.splice(0))
      this.emit(toolEntries(call, undefined, this.around), identity);
  }

  /** Keyed by the entry before it, so that it is the same entry once more turns follow. */
  endTurn(stop: Stop, at: string | null): void {
    this.emit([{ kind: 'turn_end', ...stop }], `end of ${this.entries.at(-1)?.key ?? ''}`, at);
  }

  private answer(result: ToolResult): void {
    const index = this.pending.findIndex(({ call }) => result.callId === undefined || call.id === result.callId);
    const [asked] = index === -1 ? [] : this.pending.splice(index, 1);
    const call = asked?.call ?? { name: 'unknown', input: {} };
    this.emit(toolEntries(call, result, this.around), (asked ?? result).identity);
  }
}

function bodyOf(message: Exclude<Message, ToolResult>): EntryBody | undefined {
  const { text } = message;
  switch (message.type) {
    case 'system':
      return { kind: 'system', text };
    case 'injected':
      return { kind: 'system', role: 'user', text };
    case 'summary':
      return { kind: 'compaction', summary: text };
    case 'prompt':
      return text === '' ? undefined : { kind: 'prompt', text, ...(message.queued && { midTurn: true }) };
    case 'assistant':
      return text === '' ? undefined : { kind: 'reply', text };
    case 'error':
      return { kind: 'error', message: text, detail: message.detail };
  }
}
