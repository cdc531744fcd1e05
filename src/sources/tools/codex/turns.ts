import type { Stop, StopReason } from '../../../model/entry';
import { asString, isObject, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { resetTimeIn } from '../../resetTime';
import { answeredCall, callOf, isCall, QUESTION_TOOL } from './calls';
import { windowsIn } from './quota';
import type { Row } from './rows';
import { promptsIn, replyIn } from './speech';

/**
 * Whether a row is a call, a reply or a prompt. Such a row resets the turn's state, so `Turns` can start reading there
 * without the earlier rows.
 */
export const isWork = (row: Row): boolean => isCall(row) || replyIn(row) !== undefined || promptsIn(row).length > 0;

/** Follows where the current turn stands. The list and the entries both use it, so they agree. */
export class Turns {
  /** Why the last turn ended, until there is new work. */
  stop: Stop | null = null;
  /** This Codex writes where turns start and end. Otherwise a reply that no call follows is the end. */
  private marked = false;
  /** Baton wrote the rollout, so all before the first marked turn is a copy and nothing has run. */
  private isCopy = false;
  private open = false;
  private worked = false;
  private replied = false;
  private running: Row | undefined;
  private failure: Stop | undefined;
  /** When the usage windows that are full will reset. */
  private resetsAt: string | undefined;

  /** Gives the stop if this row ends a turn. */
  see(row: Row): Stop | undefined {
    const { type, payload, at } = row;
    this.marked ||= type === 'task_started' || row.layout === 'items';
    this.isCopy ||= type === 'session_meta' && payload.originator === 'baton';
    if (this.isCopy && !this.marked) return undefined;
    if (isWork(row)) this.work(row);
    else if (type === 'task_started') this.start();
    else if (this.running && answeredCall(row) === this.running.payload.call_id) this.running = undefined;
    else if (type === 'token_count') {
      this.resetsAt = fullUntil(row);
      if (!this.marked && this.replied) return this.end({ reason: 'completed' });
    } else if (type === 'error' && row.isEvent) {
      this.failure = this.failureOf(payload, at);
      if (!this.marked) return this.end(this.failure);
    } else if (type === 'task_complete') {
      const failure = isObject(payload.error) ? this.failureOf(payload.error, at) : this.failure;
      return this.end(failure ?? { reason: 'completed' });
    } else if (type === 'turn_aborted') return this.end({ reason: 'interrupted' });
    return undefined;
  }

  /** Whether words that come now steer a turn. Releases that mark no turns cannot be steered. */
  isUnderWay(): boolean {
    return this.marked && this.worked;
  }

  /** Whether work that comes now starts a turn that no prompt asked for, as a goal or a sub-agent's report does. */
  isAtRest(): boolean {
    return this.marked && this.stop !== null;
  }

  /** A goal is a request like any other, but a paused one starts no turn. */
  setGoal(): void {
    this.stop = null;
  }

  liveness(): Pick<Liveness, 'turn' | 'detail'> {
    if (!this.running) return { turn: !this.open ? 'finished' : this.marked ? 'open' : 'unknown' };
    const { name, command } = callOf(this.running);
    // An approval prompt writes nothing, so a question is the only wait that the rollout shows.
    if (name === QUESTION_TOOL) return { turn: 'waiting', detail: 'a question' };
    return { turn: 'open', detail: command ?? name };
  }

  private start(): void {
    this.open = true;
    this.replied = this.worked = false;
    this.running = this.failure = this.resetsAt = undefined;
  }

  private work(row: Row): void {
    this.start();
    this.worked = true;
    this.stop = null;
    if (isCall(row)) this.running = row;
    else this.replied = replyIn(row) !== undefined;
  }

  private end(stop: Stop): Stop {
    this.start();
    this.open = false;
    return (this.stop = stop);
  }

  private failureOf(error: Readonly<Json>, at: string | null): Stop {
    const message = asString(error.message) ?? 'Codex recorded an error without a message.';
    const reason = reasonOf(`${asString(error.codex_error_info) ?? ''} ${message}`, this.resetsAt !== undefined);
    const resetsAt = reason === 'rate_limit' ? (this.resetsAt ?? resetTimeIn(message, at)) : undefined;
    return resetsAt === undefined ? { reason, message } : { reason, message, resetsAt };
  }
}

/**
 * Classifies an error. A limit per minute is temporary and is no usage limit. The same goes for a bare 429, unless a
 * usage window is known to be full.
 */
function reasonOf(words: string, isWindowFull: boolean): StopReason {
  if (/context.window/i.test(words)) return 'context_full';
  if (/not your usage limit|per.min/i.test(words)) return 'error';
  if (/usage.limit|quota|out of credits|spend cap|per.day/i.test(words)) return 'rate_limit';
  return isWindowFull && /rate.limit|\b429\b/i.test(words) ? 'rate_limit' : 'error';
}

const fullUntil = (row: Row): string | undefined =>
  windowsIn(row)
    .filter(({ usedPercent }) => usedPercent >= 100)
    .flatMap(({ resetsAt }) => resetsAt ?? [])
    .sort()
    .at(-1);
