import type { Entry, EntryBody, Stop } from '../../../model/entry';
import { byNewest } from '../../../base/time';
import type { Progress } from './calls';
import { messageIn, type KeyedPart, type Message, type Part, type Thread, type Transcript } from './records';

/** All the entries of a session, or of one of its sub-agents. */
export function entriesOf(thread: Thread, transcript: Transcript): Entry[] {
  const messages = transcript.ids.flatMap((id) => messageIn(transcript, id) ?? []);
  const { entries } = new Conversation(thread, messages);
  if (thread.parentId !== undefined) return entries.map((entry) => ({ ...entry, subagent: thread.id }));
  const from = entries.find(({ kind, key }) => kind === 'prompt' && key === thread.undoneFrom)?.key;
  return from ? [...entries, { kind: 'rewind', from, key: `${from}:rewind`, at: entries.at(-1)?.at ?? null }] : entries;
}

export const isAnswer = ({ role, isSummary }: Message): boolean => role === 'assistant' && !isSummary;

/** What the user typed in a message, if anything. */
export function promptIn(parts: readonly Part[]): string | undefined {
  const typed = textIn(parts, false);
  if (typed !== '') return unquoted(typed);
  return parts.some(({ type }) => type === 'attachment') ? '(an attachment)' : undefined;
}

const textIn = (parts: readonly Part[], isSynthetic: boolean): string =>
  parts
    .flatMap((part) => (part.type === 'text' && part.isSynthetic === isSynthetic ? part.text : []))
    .join('\n')
    .trim();

/** `opencode run` stores an argument that has a space inside quotes of its own. */
function unquoted(text: string): string {
  const inner = text.slice(1, -1);
  const isWrapped = text === `"${inner}"` && inner.includes(' ') && !/(?<!\\)"/.test(inner);
  return isWrapped ? inner.replaceAll('\\"', '"') : text;
}

/**
 * Turns messages into entries. Records are updated in place, so each gives its entries only once it is final. A later
 * read then only adds to an earlier one.
 */
export class Conversation {
  readonly entries: Entry[] = [];
  stop: Stop | null = null;
  private running: Progress | undefined;
  /** The last answer has finished and the model is to be asked again, so a prompt joins the turn. */
  private isMidTurn = false;

  constructor(
    private readonly thread: Thread,
    messages: readonly Message[],
  ) {
    const latest = messages.findLast(({ role }) => role === 'assistant');
    for (const [index, message] of messages.entries()) {
      if (this.stop && isAnswer(message)) this.goOnUnasked(message);
      // A prompt that was queued behind an unfinished message waits for it here too.
      if (message === latest && message.completedAt === null && !message.failure) {
        this.answerSoFar(message);
        break;
      }
      if (message.role === 'user') this.request(message);
      else this.answer(message, messages[index + 1]);
    }
  }

  progress(): Progress {
    return this.stop ? { turn: 'finished' } : (this.running ?? { turn: 'open' });
  }

  private request({ id, parts, createdAt }: Message): void {
    const text = promptIn(parts);
    const injected = textIn(parts, true);
    if (text !== undefined) this.add(id, createdAt, { kind: 'prompt', text, ...(this.isMidTurn && { midTurn: true }) });
    const opensTurn = text === undefined && !this.isMidTurn;
    if (injected) this.add(`${id}:system`, createdAt, { kind: 'system', text: injected, role: 'user', opensTurn });
    if (text !== undefined || injected) this.stop = null;
  }

  private goOnUnasked({ id, createdAt }: Message): void {
    this.add(`${id}:system`, createdAt, { kind: 'system', text: '', opensTurn: true });
    this.stop = null;
  }

  private answerSoFar(message: Message): void {
    const open = message.parts.flatMap((part) => (part.type === 'call' && part.progress ? part.progress : []));
    this.running = open.find(({ turn }) => turn === 'waiting') ?? open[0];
    if (message.isSummary) return;
    for (const part of inOrderOfEnding(message.parts)) if (part.endedAt !== null) this.part(part, message);
  }

  private answer(message: Message, next: Message | undefined): void {
    const { id, parts, failure, isSummary, completedAt } = message;
    const at = completedAt ?? message.createdAt;
    if (!isSummary) for (const part of inOrderOfEnding(parts)) this.part(part, message);
    else if (!failure) this.add(id, at, { kind: 'compaction', summary: textIn(parts, false) });
    this.usage(message, at);
    if (failure?.message) this.add(`${id}:error`, at, { kind: 'error', message: failure.message });
    if (isSummary && !failure) return;
    const stop = next && isAnswer(next) ? undefined : (failure ?? endOf(message, next));
    // A message that was never completed is what a crash leaves, and the prompt after it starts a new turn.
    this.isMidTurn = !stop && completedAt !== null;
    if (!stop) return;
    this.stop = stop;
    this.add(`${id}:end`, at, { kind: 'turn_end', ...stop });
  }

  private part(part: KeyedPart, { createdAt }: Message): void {
    const at = part.endedAt ?? createdAt;
    if (part.type === 'call') part.bodies.forEach((body, index) => this.add(`${part.id}:${index}`, at, body));
    if (part.type !== 'text' || part.isSynthetic || part.text.trim() === '') return;
    this.add(part.id, at, { kind: 'reply', text: part.text });
  }

  private usage({ id, usage, createdAt, isSummary }: Message, at: string | null): void {
    const total = usage.input + usage.cacheRead + usage.cacheWrite + usage.output;
    if (total === 0) return;
    // A fork copies its parent's messages with their times, and that is all that marks them.
    const isCopy = createdAt !== null && createdAt < (this.thread.createdAt ?? '');
    if (!isCopy) this.add(`${id}:spend`, at, { kind: 'spend', requestId: id, ...usage });
    this.add(`${id}:context`, at, { kind: 'context', used: isSummary ? usage.output : total });
  }

  private add(key: string, at: string | null, body: EntryBody): void {
    this.entries.push({ ...body, key, at });
  }
}

/** Calls run side by side, so only this order stays the same as more of them finish. */
const inOrderOfEnding = (parts: readonly KeyedPart[]): KeyedPart[] =>
  parts.toSorted((a, b) => byNewest(b.endedAt ?? '~', a.endedAt ?? '~'));

/** How an answer that did not fail ends the turn, if it does. */
function endOf({ completedAt, finish, parts }: Message, next: Message | undefined): Stop | undefined {
  if (completedAt === null) return undefined;
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.some(({ isDeclined }) => isDeclined)) return { reason: 'interrupted' };
  // Some providers say `stop` after a call too, and OpenCode goes on.
  if (finish !== undefined) return finish === 'tool-calls' || calls.length > 0 ? undefined : { reason: 'completed' };
  // A request that overflowed the context is left empty, like one that was interrupted while it waited to be retried.
  if (next?.parts.some((part) => part.type === 'compaction' && part.isAutomatic)) return undefined;
  return { reason: parts.length > 0 ? 'completed' : 'interrupted' };
}
