import type { Entry, Stop } from '../../../model/entry';
import { asArray, asCount, asObject, asObjects, asString, isObject, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { parseTime } from '../../../base/time';
import { keyMaker } from '../../readers/documentReader';
import { windowOf } from './outcome';
import { Turn } from './turn';

/** The kinds of line in the log. */
export const LINE = { whole: 0, set: 1, push: 2, delete: 3 } as const;

const UNSAFE: unknown[] = ['__proto__', 'constructor', 'prototype'];
/** No entry comes from a request's other fields. */
const READ_FIELDS: unknown[] = ['response', 'modelState', 'result', 'promptTokens', 'completionTokens'];

/**
 * Replays the editor's log of changes to a chat, and turns it into what happened. The editor changes only the latest
 * request, so no other is kept. One save takes several lines, and says that a turn has ended before it adds the turn's
 * last words. An end is therefore given out only at the next request, or by `settle`.
 */
export class ChatLog {
  /** A turn was closed at the end of the file, and a later line changed it. The log has to be read again. */
  misled = false;
  title: string | undefined;
  createdAt: string | null = null;
  /** Why the last turn that was closed ended. */
  stop: Stop | null = null;
  private selectedModel: unknown;
  private turn: Turn | undefined;
  private isSettled = false;
  /** The requests that the chat has now. `index` is the editor's, which differs from the position after a lost line. */
  private readonly standing: { index: number; id: unknown; opening: Pick<Entry, 'key' | 'kind'> }[] = [];
  private readonly keyOf = keyMaker();
  private out: Entry[][] = [];

  constructor(private readonly isDocument: boolean) {}

  read(line: Json): Entry[] {
    this.out = [];
    const path = asArray(line.k);
    if (path.some((name) => UNSAFE.includes(name))) throw new Error('the line changes a field that no chat has');
    if (line.kind === LINE.whole) this.readWhole(asObject(line.v));
    else if (line.kind === LINE.set || line.kind === LINE.push || line.kind === LINE.delete) this.change(line, path);
    return this.out.flat();
  }

  /** Call this at the end of the file. It closes a turn that has ended, or that will not go on since it `isAbandoned`. */
  settle(isAbandoned = false): Entry[] {
    const stop = this.turn?.stop();
    if (!this.turn || this.isSettled || !(stop ?? isAbandoned)) return [];
    this.isSettled = true;
    this.stop = stop ?? null;
    return this.turn.close(stop);
  }

  progress(): Pick<Liveness, 'turn' | 'detail'> {
    return this.turn && !this.stop ? this.turn.progress() : { turn: 'finished' };
  }

  private readWhole({ customTitle, computedTitle, creationDate, inputState, requests }: Readonly<Json>): void {
    this.title = asString(customTitle ?? computedTitle);
    this.createdAt ??= parseTime(creationDate);
    this.selectedModel = asObject(inputState).selectedModel;
    if (Array.isArray(requests) && requests.length > 0) this.replaceFrom(0, asObjects(requests));
  }

  private change(line: Json, [field, index, ...rest]: readonly unknown[]): void {
    if (field === 'customTitle') this.title = asString(line.v);
    else if (field === 'inputState' && index === 'selectedModel') this.selectedModel = line.v;
    else if (field === 'inputState' && index === undefined) this.selectedModel = asObject(line.v).selectedModel;
    else if (field === 'requests' && index === undefined) {
      const from = line.kind === LINE.push ? (asCount(line.i) ?? this.length()) : 0;
      this.replaceFrom(from, asObjects(line.v));
    } else if (field === 'requests' && typeof index === 'number' && READ_FIELDS.includes(rest[0])) {
      this.changeRequest(index, rest, line);
    }
  }

  private length(): number {
    return (this.standing.at(-1)?.index ?? -1) + 1;
  }

  private changeRequest(index: number, path: readonly unknown[], line: Json): void {
    const last = this.standing.at(-1);
    // An index past the end means that a line was lost. The work goes to the turn that is open, or else to a new one.
    if (index >= this.length()) {
      if (last && this.turn && !this.turn.stop()) last.index = index;
      else this.begin(index, { modelState: { value: 0 } });
    }
    if (!this.turn || index !== this.length() - 1) return;
    apply(this.turn.request, path, line);
    this.advance(this.turn);
  }

  private replaceFrom(from: number, requests: readonly Json[]): void {
    for (const [offset, request] of requests.entries()) {
      const index = from + offset;
      const known = index < this.length() ? this.standing.find((one) => one.index === index) : undefined;
      if (known?.id === undefined || known.id !== request.requestId) this.begin(index, request);
      else if (this.turn && known === this.standing.at(-1)) {
        this.turn.request = request;
        this.advance(this.turn);
      }
    }
    this.cutTo(from + requests.length);
  }

  private begin(index: number, request: Json): void {
    this.cutTo(index);
    this.endTurn();
    const turn = new Turn(request, this.keyOf(asString(request.requestId)), this.isDocument);
    const opening = turn.opening();
    this.standing.push({ index, id: request.requestId, opening: { key: opening.key, kind: opening.kind } });
    this.turn = turn;
    this.stop = null;
    this.out.push([opening]);
    this.advance(turn);
  }

  private advance(turn: Turn): void {
    this.misled ||= this.isSettled;
    turn.window = windowOf(turn.request, this.selectedModel) ?? turn.window;
    this.out.push(turn.advance());
  }

  /** The editor drops requests when the user edits an earlier one, retries, or goes on from a checkpoint. */
  private cutTo(length: number): void {
    if (length >= this.length()) return;
    const at = this.endTurn();
    const removed = this.standing.splice(this.standing.findIndex(({ index }) => index >= length));
    const from = removed.find(({ opening }) => opening.kind === 'prompt')?.opening.key;
    if (from !== undefined) this.out.push([{ kind: 'rewind', from, key: `${from}:rewind`, at }]);
  }

  /** Closes the latest turn for good, and gives the time of its end. One that is still open was cut off. */
  private endTurn(): string | null {
    const { turn } = this;
    if (turn && !this.stop) {
      this.stop = turn.stop() ?? { reason: 'interrupted' };
      this.out.push(turn.close(this.stop));
    }
    this.turn = undefined;
    this.isSettled = false;
    return turn?.lastAt ?? null;
  }
}

/** Makes a line's change at `path` below `root`. */
function apply(root: Json, path: readonly unknown[], { kind, v: value, i: keep }: Json): void {
  const names = path.map((name) => (typeof name === 'number' ? String(name) : (asString(name) ?? '')));
  const holder = names.slice(0, -1).reduce<unknown>((outer, name) => childOf(outer, name), root);
  const name = names.at(-1) ?? '';
  const fits = Array.isArray(holder) ? Number(name) <= holder.length : isObject(holder);
  if (!fits) throw new Error('the line changes a part of the chat that is not there');
  const before = asArray(childOf(holder, name));
  const pushed = (): unknown[] => [...before.slice(0, asCount(keep)), ...asArray(value)];
  (holder as Json)[name] = kind === LINE.push ? pushed() : value;
}

const childOf = (holder: unknown, name: string): unknown =>
  typeof holder === 'object' && holder !== null && Object.hasOwn(holder, name) ? (holder as Json)[name] : undefined;

/** Before 1.109, a chat is one JSON document that is rewritten on each save. */
export const isDocument = (path: string): boolean => path.endsWith('.json');
