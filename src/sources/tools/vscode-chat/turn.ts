import type { Entry, EntryBody, Stop } from '../../../model/entry';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { latest, parseTime } from '../../../base/time';
import { STATE, stopOf, summariesOf, usageOf } from './outcome';
import { progressOf, stepsOf, type Step } from './response';

/** A turn that shows no sign of life for this long was abandoned, and a later time is that of opening its chat again. */
const LONGEST_SILENCE_MS = 6 * 3_600_000;

/** `time`, unless it comes too long after `lastSign` to belong to the same turn. */
export const withinTurn = (lastSign: string | null, time: string | null): string | null =>
  Date.parse(time ?? '') - Date.parse(lastSign ?? '') > LONGEST_SILENCE_MS ? lastSign : (time ?? lastSign);

/** One request with its response, which the editor saves again and again. Each of its entries is given out once. */
export class Turn {
  /** The context window of its model. */
  window: number | undefined;
  /** The time of its latest entry. */
  lastAt: string | null;
  private readonly given = new Set<string>();

  constructor(
    public request: Json,
    private readonly key: string,
    private readonly isDocument: boolean,
  ) {
    this.lastAt = parseTime(request.timestamp);
  }

  opening(): Entry {
    const { message, isSystemInitiated } = this.request;
    const { text, parts } = asObject(message);
    const pieces = asObjects(parts).map((part) => asString(part.text) ?? '');
    const words = asString(message) ?? asString(text) ?? pieces.join('');
    const body: EntryBody =
      message === undefined || isSystemInitiated === true
        ? { kind: 'system', text: words, opensTurn: true }
        : { kind: 'prompt', text: words.trim() === '' ? '(an attachment)' : words };
    return { ...body, key: this.key, at: this.lastAt };
  }

  stop(): Stop | undefined {
    return stopOf(this.request, this.isDocument, this.endedAt());
  }

  progress(): Pick<Liveness, 'turn' | 'detail'> {
    const { value: state } = asObject(this.request.modelState);
    return progressOf(this.request, this.isDocument ? undefined : state === STATE.needsInput);
  }

  /** The entries of the steps that have finished since the last call. */
  advance(isOver = false): Entry[] {
    return stepsOf(this.request, isOver).flatMap((step) => {
      if (this.given.has(step.id)) return [];
      this.given.add(step.id);
      return this.entries(step.id, this.timeOf(step), step.bodies(), step.subagent);
    });
  }

  /** All that is left to give out. Without `stop`, the turn stays open. */
  close(stop: Stop | undefined): Entry[] {
    const rest = this.advance(true);
    if (!stop) return rest;
    const { request } = this;
    const at = this.endedAt();
    const requestId = asString(request.requestId) ?? this.key;
    return [
      ...rest,
      ...this.entries('summary', at, summariesOf(request)),
      ...this.entries('error', at, stop.message ? [{ kind: 'error', message: stop.message }] : []),
      ...this.entries('usage', at, usageOf(request, requestId, this.window)),
      ...this.entries('end', at, [{ kind: 'turn_end', ...stop }]),
    ];
  }

  /** Only commands have a time. Any other step is put a millisecond after the part before it, which keeps their order. */
  private timeOf({ notBefore, position, isLast }: Step): string | null {
    const since = parseTime(notBefore) ?? parseTime(this.request.timestamp);
    const at = since && parseTime(Date.parse(since) + position + 1);
    return at && isLast && this.stop() ? latest(at, this.endedAt()) : at;
  }

  private endedAt(): string | null {
    const { modelState, result, timestamp } = this.request;
    const elapsed = asCount(asObject(asObject(result).timings).totalElapsed);
    const measured = parseTime((asCount(timestamp) ?? NaN) + (elapsed ?? NaN));
    const recorded = parseTime(asObject(modelState).completedAt) ?? measured;
    const end = result === undefined ? withinTurn(this.lastAt, recorded) : recorded;
    return latest('', end, this.lastAt) || null;
  }

  private entries(id: string, at: string | null, bodies: readonly EntryBody[], subagent?: string): Entry[] {
    if (bodies.length > 0) this.lastAt = latest('', this.lastAt, at) || null;
    return bodies.map((body, index) => ({
      ...body,
      key: `${this.key}:${id}${index === 0 ? '' : `.${index}`}`,
      at,
      ...(subagent && { subagent }),
    }));
  }
}
