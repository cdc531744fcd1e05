import type { Stop } from '../../../model/entry';
import { asArray, asObject, asString, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { PASSES_WITHIN_MS, resetTimeIn } from '../../resetTime';
import { callOf, type Call, type LogEvent } from './events';

const QUESTIONS = new Map([
  ['ask_user', 'a question'],
  ['exit_plan_mode', 'approval of its plan'],
]);
const ALLOWANCE = /quota|usage.limit|weekly|daily|global_rate/i;

/** Nothing before such an event changes where the session stands, so a list reads a log back only that far. */
export const startsRequest = ({ type, subagent }: LogEvent): boolean =>
  subagent === undefined && (type === 'user.message' || type === 'assistant.turn_start');

/** Where a session stands. Copilot's own "turn" is one request to the model, and several make up a turn of Baton's. */
export class Progress {
  /** Why the last turn ended. It is null while one is open, and before the first. */
  stop: Stop | null = null;
  isOpen = false;
  /** The process wrote its totals on the way out, and no other has opened the session since. */
  hasExited = false;
  /** The model's last message asked for no tool. */
  private hasAnswered = false;
  private readonly calls = new Map<unknown, Call>();
  private readonly approvals = new Map<unknown, string>();
  private readonly subagentsAtWork = new Set<string>();

  add(event: LogEvent): void {
    const { type, data, subagent } = event;
    if (type === 'permission.requested') this.approvals.set(data.requestId, approvalOf(data));
    else if (type === 'permission.completed') this.approvals.delete(data.requestId);
    else if (subagent === undefined) this.addOwn(event);
    else if (type === 'assistant.turn_start') this.subagentsAtWork.add(subagent);
    else if (endsSubagent(event)) this.subagentsAtWork.delete(subagent);
  }

  turn(): Pick<Liveness, 'turn' | 'detail'> {
    const calls = [...this.calls.values()];
    const [awaited] = [...this.approvals.values(), ...calls.flatMap(({ name }) => QUESTIONS.get(name) ?? [])];
    if (awaited !== undefined) return { turn: 'waiting', detail: awaited };
    if (this.isOpen) return { turn: 'open', detail: calls[0] && describeCall(calls[0]) };
    return this.subagentsAtWork.size > 0 ? { turn: 'open', detail: 'a sub-agent' } : { turn: 'finished' };
  }

  private addOwn(event: LogEvent): void {
    const { type, data } = event;
    if (startsRequest(event)) this.open();
    else if (type === 'assistant.message') this.hasAnswered = isAnswer(data);
    else if (type === 'tool.execution_start') {
      this.hasAnswered = false;
      this.calls.set(data.toolCallId, callOf(data));
    } else if (type === 'tool.execution_complete') this.calls.delete(data.toolCallId);
    else if (type === 'assistant.turn_end' && this.hasAnswered) this.end({ reason: 'completed' });
    else if (type === 'session.task_complete' && data.success !== false) this.end({ reason: 'completed' });
    else if (type === 'session.error') this.end(failureOf(event));
    else if (type === 'abort') this.cutOff();
    else if (type === 'session.shutdown' || type === 'session.resume') {
      this.hasExited = type === 'session.shutdown';
      // A second client can join a session that is at work.
      if (data.sessionWasActive !== true && data.alreadyInUse !== true) this.cutOff();
    }
  }

  private open(): void {
    this.stop = null;
    this.isOpen = true;
    this.hasExited = false;
    this.hasAnswered = false;
    this.calls.clear();
    this.approvals.clear();
    this.subagentsAtWork.clear();
  }

  private end(stop: Stop): void {
    if (this.isOpen) this.stop = stop;
    this.isOpen = false;
    this.calls.clear();
  }

  private cutOff(): void {
    this.end({ reason: 'interrupted' });
    this.approvals.clear();
    this.subagentsAtWork.clear();
  }
}

const isAnswer = ({ toolRequests }: Json): boolean => asArray(toolRequests).length === 0;

const endsSubagent = ({ type, data }: LogEvent): boolean =>
  type === 'subagent.completed' || type === 'subagent.failed' || (type === 'assistant.message' && isAnswer(data));

function describeCall({ name, input }: Call): string {
  const { command, path } = asObject(input);
  return asString(command) ?? [name, path].flatMap((word) => asString(word) ?? []).join(' ');
}

function approvalOf({ permissionRequest }: Json): string {
  const { fullCommandText, fileName, path, url, toolName } = asObject(permissionRequest);
  return asString(fullCommandText ?? fileName ?? path ?? url ?? toolName) ?? 'an approval';
}

function failureOf({ data, at }: LogEvent): Stop {
  const message = asString(data.message);
  if (data.errorType === 'context_limit') return { reason: 'context_full', message };
  const resetsAt = resetTimeIn(message ?? '', at);
  const waitMs = Date.parse(resetsAt ?? '') - Date.parse(at ?? '');
  // Every 429 has the type `rate_limit`, also a throttle that soon passes.
  const lasts = resetsAt ? waitMs > PASSES_WITHIN_MS : ALLOWANCE.test([asString(data.errorCode), message].join(' '));
  const isLimit = data.errorType === 'quota' || (data.errorType === 'rate_limit' && lasts);
  return isLimit ? { reason: 'rate_limit', message, resetsAt } : { reason: 'error', message };
}
