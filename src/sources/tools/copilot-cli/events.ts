import type { LineFilter } from '../../../disk/lineSplitter';
import { asObject, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';

/** One line of a session's log. */
export interface LogEvent {
  id: string | undefined;
  type: string;
  data: Readonly<Json>;
  at: string | null;
  /** Sub-agents write to the log of the session that started them. */
  subagent: string | undefined;
}

export function eventOf(record: Json): LogEvent {
  const data = asObject(record.data);
  return {
    id: asString(record.id),
    type: asString(record.type) ?? '',
    data,
    at: parseTime(record.timestamp),
    // Older versions name only the call that started a sub-agent.
    subagent: asString(record.agentId) ?? asString(data.parentToolCallId),
  };
}

const TYPE_BYTES = 32;
const BULKY = /^\{"type":"(?:model\.|hook\.|system\.message")/;

/** These lines copy the system prompt, the conversation or a tool's output, and a list needs none of them. */
export const mayMatter: LineFilter = (line) => !BULKY.test(line.toString('latin1', 0, TYPE_BYTES));

/** Skills, hooks and the autopilot send messages in the user's role too. */
export const isTyped = ({ source, isAutopilotContinuation }: Json): boolean =>
  (source ?? 'user') === 'user' && isAutopilotContinuation !== true;

export const promptText = ({ content }: Json): string => asString(content)?.trim() || '(an attachment)';

export interface Call {
  name: string;
  /** A tool that takes free text, as `apply_patch` does, gets a string here. */
  input: unknown;
}

export const callOf = ({ toolName, arguments: input }: Json): Call => ({ name: asString(toolName) ?? 'tool', input });
