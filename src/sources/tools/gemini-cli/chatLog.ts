import type { Entry, EntryBody, Stop } from '../../../model/entry';
import { asArray, asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { parseTime } from '../../../base/time';
import {
  acknowledgesSummary,
  isAnswer,
  isMessage,
  promptOf,
  responseIn,
  snapshotOf,
  steeringIn,
  textOf,
} from './content';
import { Rewinds } from './rewinds';
import { stopIn } from './stops';
import { isFinished, progressOf, promptsOf, workOf } from './tools';

/** The log does not record it. It is what the CLI lists for each of its Gemini models. */
const CONTEXT_WINDOW = 1_048_576;
/** A compression writes its summary and the messages that it keeps in one go. */
const COPIED_WITHIN_MS = 1000;
const UNEXPLAINED = 'The request failed. Gemini CLI does not record why; a usage limit ends a run this way.';

type Message = Json & { id: string };

/**
 * Turns Gemini's log of operations into what happened. The CLI's own removals and rewrites change only what the model
 * remembers, so they take nothing away here. The log marks no end of a turn: an end stays a guess until the next prompt
 * confirms it.
 */
export class ChatLog {
  /** A guessed end was given out, and a later record proved it wrong. The log has to be read again. */
  misled = false;
  /** Why the last turn ended, by all that is known so far. */
  stop: Stop | null = null;
  private guess: { entry: Entry; givenOut: boolean } | undefined;
  private running: ReturnType<typeof progressOf> | undefined;
  /** The message that the model was last asked to answer. The CLI takes it back when the request fails. */
  private asked: string | undefined;
  private lastAt: string | null = null;
  private compressedAt: number | undefined;
  private readonly seen = new Set<string>();
  private readonly rewinds = new Rewinds();
  private out: Entry[] = [];

  /** Message ids are unique only within a file, so keys start with `prefix`. */
  constructor(private readonly prefix: string) {}

  read(record: Json): Entry[] {
    this.out = [];
    if (isMessage(record)) this.message(record);
    else this.operation(record);
    return this.out;
  }

  /** Gives out the guessed end of the turn, once. At the end of the file no later record can confirm the guess. */
  settle(): Entry[] {
    if (!this.guess || this.guess.givenOut) return [];
    this.guess.givenOut = true;
    return [this.guess.entry];
  }

  progress(): Pick<Liveness, 'turn' | 'detail'> {
    return this.stop ? { turn: 'finished' } : (this.running ?? { turn: 'open' });
  }

  private operation(record: Json): void {
    const set = asObject(record.$set);
    for (const message of asObjects(record.messages ?? set.messages)) if (isMessage(message)) this.message(message);
    this.compressedAt = undefined;
    // What a resume or a compression removes is no sign of failure.
    if (set.sessionId !== undefined) this.asked = undefined;
    const { asked } = this;
    const isRewind = record.$rewindTo !== undefined;
    const from = isRewind ? this.rewinds.rewindTo(record.$rewindTo, this.stop) : undefined;
    const takenBack = isRewind || asArray(asObject(record.$patch).removeIds).includes(asked);
    if (takenBack) this.rewinds.awaitsAnswer = false;
    if (asked !== undefined && takenBack && !this.stop) this.end(asked, { reason: 'error', message: UNEXPLAINED });
    if (from === undefined) return;
    this.confirm();
    this.out.push({ kind: 'rewind', from, key: `${from}:rewind`, at: this.lastAt });
  }

  private message(message: Message): void {
    const at = parseTime(message.timestamp);
    const isNew = this.isFirst(message.id);
    if (isNew) {
      this.lastAt = at;
      this.rewinds.addMessage(message.id);
    }
    const isCopy = Math.abs(Date.parse(at ?? '') - (this.compressedAt ?? Infinity)) < COPIED_WITHIN_MS;
    if (isCopy) this.rewinds.addCopy(message.id, promptOf(message) ?? '');
    else if (acknowledgesSummary(message)) this.compressedAt = Date.parse(at ?? '');
    else if (isAnswer(message)) this.answer(message, isNew, at);
    else if (isNew && message.type === 'user') this.request(message, at);
    else if (isNew) this.notice(message, at);
  }

  private request(message: Message, at: string | null): void {
    const summary = snapshotOf(message);
    const text = promptOf(message);
    this.asked = summary === undefined ? message.id : undefined;
    if (summary !== undefined) {
      this.confirm();
      this.add(message.id, 'summary', at, { kind: 'compaction', summary });
    } else if (text !== undefined) {
      this.confirm();
      this.reopen();
      this.add(message.id, 'prompt', at, { kind: 'prompt', text });
      this.rewinds.addPrompt(this.keyOf(message.id, 'prompt'), text, true);
    } else this.steer(message, at);
    if (!this.stop) this.rewinds.awaitsAnswer = true;
  }

  private steer({ id, content }: Message, at: string | null): void {
    const text = steeringIn(content);
    // A resume can write a tool's result again under a new id, with the words that stood beside it.
    const callId = asString(asObject(responseIn(content)).id) ?? id;
    if (text === undefined || !this.isFirst(`${callId}:${text}`)) return;
    this.reopen();
    this.add(id, 'prompt', at, { kind: 'prompt', text, midTurn: true });
    this.rewinds.addPrompt(this.keyOf(id, 'prompt'), text, false);
  }

  /** The same answer is written again each time that its calls move on. */
  private answer(message: Message, isNew: boolean, at: string | null): void {
    const { id } = message;
    const text = isNew ? textOf(message.content) : '';
    const calls = asObjects(message.toolCalls);
    const gainedCalls = calls.length > 0 && this.isFirst(`${id}:calls`);
    if (isNew || gainedCalls) this.reopen();
    if (text.trim() || gainedCalls) this.rewinds.awaitsAnswer = false;
    if (text.trim()) this.add(id, 'reply', at, { kind: 'reply', text });
    this.usage(message, at);
    for (const [index, call] of calls.entries()) {
      if (!isFinished(call) || !this.isFirst(`${id}:${index}`)) continue;
      const finishedAt = parseTime(call.timestamp) ?? at;
      this.add(id, String(index), finishedAt, workOf(call));
      promptsOf(call).forEach((prompt, number) => this.add(id, `${index}.${number}`, finishedAt, prompt));
    }
    const running = calls.find((call) => !isFinished(call));
    this.running = running && progressOf(running);
    // A sub-agent ends with a call in place of a reply.
    const handsIn = calls.some(({ name, status }) => name === 'complete_task' && status === 'success');
    if (calls.length === 0 ? text.trim() : handsIn && !this.stop) this.end(id, { reason: 'completed' });
    else if (
      calls.length > 0 &&
      calls.every((call) => call.status === 'cancelled') &&
      this.isFirst(`${id}:cancelled`)
    ) {
      this.end(id, { reason: 'interrupted' });
    }
  }

  private usage({ id, tokens, model }: Message, at: string | null): void {
    const { input, cached, output, thoughts } = asObject(tokens);
    const used = asCount(input);
    if (!used || !this.isFirst(`${id}:usage`)) return;
    // Gemini's input includes the cached tokens.
    const cacheRead = Math.min(asCount(cached) ?? 0, used);
    this.add(id, 'spend', at, {
      kind: 'spend',
      requestId: `${this.prefix}${id}`,
      model: asString(model) ?? null,
      input: used - cacheRead,
      cacheRead,
      cacheWrite: 0,
      output: (asCount(output) ?? 0) + (asCount(thoughts) ?? 0),
    });
    const total = asString(model)?.startsWith('gemini') ? CONTEXT_WINDOW : undefined;
    this.add(id, 'usage', at, { kind: 'context', used, total });
  }

  private notice({ id, type, content }: Message, at: string | null): void {
    const text = textOf(content).trim();
    const stop = stopIn(type, text, at);
    // A notice can explain a turn that is open or failed, but not one that has its answer.
    const endsTurn = stop && this.stop?.reason !== 'completed' && (!this.stop || this.stop.message === UNEXPLAINED);
    if (type === 'error' && text) {
      if (endsTurn) this.reopen();
      else this.confirm();
      this.add(id, 'error', at, { kind: 'error', message: text });
    }
    if (endsTurn) this.end(id, stop);
  }

  private end(id: string, stop: Stop): void {
    this.reopen();
    this.stop = stop;
    const key = this.keyOf(id, `end-${stop.reason}`);
    if (this.isFirst(key)) this.guess = { entry: { kind: 'turn_end', ...stop, key, at: this.lastAt }, givenOut: false };
  }

  private confirm(): void {
    this.out.push(...this.settle());
    this.guess = undefined;
  }

  private reopen(): void {
    this.misled ||= this.guess?.givenOut ?? false;
    this.guess = this.running = undefined;
    this.stop = null;
  }

  private add(id: string, part: string, at: string | null, body: EntryBody): void {
    // Entries have to come in the same order wherever the file happened to end on an earlier read.
    if (this.guess?.givenOut) this.misled = true;
    this.out.push({ ...body, key: this.keyOf(id, part), at });
  }

  private keyOf(id: string, part: string): string {
    return `${this.prefix}${id}:${part}`;
  }

  private isFirst(what: string): boolean {
    return this.seen.size !== this.seen.add(what).size;
  }
}
