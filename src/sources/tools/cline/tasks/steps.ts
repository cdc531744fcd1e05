import { asObject, asString, type Json } from '../../../../base/json';
import { parseTime } from '../../../../base/time';
import type { Stop } from '../../../../model/entry';
import { objectIn } from '../../../readers/documents';
import { endedBy, UNDER_WAY, type Dialect, type Progress } from '../progress';
import { failureIn } from '../stops';

/** One record of `ui_messages.json`, without its images. */
export interface Step {
  id: string;
  at: string | null;
  /** The value of its `say` or `ask`. */
  name: string;
  text: string;
  /** The JSON object that its text holds, or Roo's record of a compaction. */
  data: Readonly<Json>;
  /** It asks the user, and does not record an answer. */
  asks: boolean;
  /** It was still arriving when the file was saved. */
  isPartial: boolean;
  model: string | null;
}

export const REQUEST = 'api_req_started';
/** These steps propose an action. Only later ones tell whether it was carried out. */
export const ACTIONS = ['tool', 'command', 'use_mcp_server', 'browser_action_launch', 'use_subagents'];
const PROMPTS = ['task', 'user_feedback'];
export const COMPLETIONS = ['completion_result', 'plan_completion_result'];
export const FAILURES = ['api_req_failed', 'mistake_limit_reached', 'auto_approval_max_req_reached'];
/** The task was closed, or opened again. */
const RESUMES = ['resume_task', 'resume_completed_task'];
const QUESTIONS = ['followup', 'new_task', 'condense', 'report_bug'];
const WORK = [REQUEST, 'api_req_retried', 'text', 'reasoning', 'command_output', 'subtask_result'];
const DECISIVE = new Set([
  ...ACTIONS,
  ...PROMPTS,
  ...COMPLETIONS,
  ...FAILURES,
  ...QUESTIONS,
  ...WORK,
  'plan_mode_respond',
]);
/** Cline appends these marks for its own view. */
const MARK = /(?:REQ_APP|HAS_CHANGES)$/;

function readStep(record: Json): Step {
  const name = asString(record.type === 'ask' ? record.ask : record.say) ?? '';
  const text = asString(record.text) ?? '';
  const at = parseTime(record.ts);
  const compaction = record.contextCondense ?? record.contextTruncation;
  return {
    id: `${at ?? ''}/${name}`,
    at,
    name,
    text: name === REQUEST ? '' : name === 'command' || COMPLETIONS.includes(name) ? text.replace(MARK, '') : text,
    data: compaction === undefined ? objectIn(text) : asObject(compaction),
    asks: record.type === 'ask' && record.isAnswered !== true,
    isPartial: record.partial === true,
    model: asString(asObject(record.modelInfo).modelId) ?? null,
  };
}

/** A subtask of Roo asks to hand its result back after it has ended, which is no further work. */
export const decides = ({ name, data }: Step): boolean => DECISIVE.has(name) && data.tool !== 'finishTask';

/** The message of a failure is the provider's text, or JSON that holds it. */
export const messageOf = ({ text, data }: Step): string => asString(data.message) ?? text;

function advance(before: Progress, step: Step): Progress {
  const { name, at, data } = step;
  if (RESUMES.includes(name)) return endedBy(before.stop ?? { reason: 'interrupted' });
  if (!decides(step)) return before;
  if (step.isPartial) return UNDER_WAY;
  if (COMPLETIONS.includes(name)) return endedBy({ reason: 'completed' });
  if (name === 'api_req_failed') return endedBy(failureIn(messageOf(step), at));
  if (FAILURES.includes(name)) return endedBy({ reason: 'error' });
  if (name === 'plan_mode_respond')
    return { turn: 'waiting', detail: 'an answer to its plan', stop: { reason: 'completed' } };
  if (QUESTIONS.includes(name)) return step.asks ? { turn: 'waiting', detail: 'a question', stop: null } : UNDER_WAY;
  if (ACTIONS.includes(name)) return { turn: step.asks ? 'waiting' : 'open', detail: describe(step), stop: null };
  const stop = name === REQUEST ? cancellationIn(data, at) : undefined;
  return stop ? endedBy(stop) : UNDER_WAY;
}

/** A stream that merely broke off is tried again, so it does not end the turn. */
function cancellationIn({ cancelReason, streamingFailedMessage }: Readonly<Json>, at: string | null): Stop | undefined {
  if (cancelReason === 'user_cancelled') return { reason: 'interrupted' };
  const message = asString(streamingFailedMessage) ?? '';
  return cancelReason === 'retries_exhausted'
    ? failureIn(asString(objectIn(message).message) ?? message, at)
    : undefined;
}

function describe({ name, text, data }: Step): string {
  if (name === 'command') return text;
  return [data.tool ?? data.toolName ?? name, data.path].flatMap((word) => asString(word) ?? []).join(' ');
}

export const STEPS: Dialect<Step> = {
  read: readStep,
  // Roo and Kilo record the first prompt in the same way as a reply.
  promptIn: ({ name, text }, isFirst) =>
    PROMPTS.includes(name) || (isFirst && name === 'text') ? text.trim() || '(an attachment)' : undefined,
  decides,
  advance,
};
