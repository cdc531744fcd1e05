import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { splitEmbeddedCall } from './embeddedCall';

export interface ToolCall {
  /** Absent before calls became structured. */
  id?: string;
  name: string;
  input: Json;
}

type MessageBody =
  | { type: 'system' | 'injected' | 'summary'; text: string }
  /** `queued` says that it was typed while the agent worked. */
  | { type: 'prompt'; text: string; queued: boolean }
  | { type: 'assistant'; text: string; calls: ToolCall[] }
  /** `thinned` names the file that the output was moved to. */
  | { type: 'result'; text: string; callId?: string; thinned?: string }
  | { type: 'error'; text: string; detail?: string; at: string | null };

/** A message from any version of g3. It is typed by its content, since g3 gives many of its own the user's role. */
export type Message = MessageBody & {
  /** What tells it from other messages, whatever g3 does to it later. */
  identity: string;
};

const RESULT = 'Tool result:';
const THINNED = /^Tool result saved to (.+)/;
const SUMMARY = /^(?:Previous conversation summary:|\[Session Resumed\])\s*/;
const REMINDER =
  /^(?:MEMORY CHECKPOINT:|Please continue until you are done\. Provide a summary|Your previous response was cut off mid-tool-call\.)/;
const QUEUED = /^💬 \*\*User message sent while you were working\*\*[^]*?(?:\n\r?\n|$)/u;
const PROMPT_PREFIX = /^(?:Task|Create a plan): /;
const TIMING_LINE = /^🕝 [^\n]*$/u;
const FORENSICS = '\n\nForensic Context:\n';

export function readMessage(json: Json): Message {
  const content = asString(json.content) ?? '';
  return { ...bodyOf(json, content), identity: asString(json.id) || content };
}

function bodyOf(json: Json, content: string): MessageBody {
  if (typeof json.error_type === 'string') {
    const [text = '', ...details] = content.replace(/^ERROR: /, '').split(FORENSICS);
    return { type: 'error', text, detail: details.join(FORENSICS) || undefined, at: parseTime(json.timestamp) };
  }
  if (json.kind === 'Summary') return { type: 'summary', text: content.replace(SUMMARY, '') };
  if (json.role === 'system') return { type: 'system', text: content };
  if (json.kind === 'DehydratedStub' || json.kind === 'Rehydrated') return { type: 'injected', text: content };
  return json.role === 'assistant' ? assistantBody(json, content) : userBody(content, asString(json.tool_result_id));
}

function assistantBody(json: Json, content: string): MessageBody {
  const calls = asObjects(json.tool_calls).map(({ id, name, input }) => ({
    id: asString(id),
    name: asString(name) ?? 'unknown',
    input: asObject(input),
  }));
  if (calls.length > 0) return { type: 'assistant', text: content.trim(), calls };
  const { text, call } = splitEmbeddedCall(content);
  return { type: 'assistant', text: TIMING_LINE.test(text) ? '' : text, calls: call ? [call] : [] };
}

function userBody(content: string, callId?: string): MessageBody {
  const thinned = THINNED.exec(content)?.[1]?.trim();
  if (thinned !== undefined) return { type: 'result', text: content, callId, thinned };
  if (callId !== undefined || content.startsWith(RESULT)) return { type: 'result', text: resultText(content), callId };
  if (SUMMARY.test(content)) return { type: 'summary', text: content.replace(SUMMARY, '') };
  if (REMINDER.test(content)) return { type: 'injected', text: content };
  const queued = QUEUED.test(content);
  return { type: 'prompt', text: content.replace(queued ? QUEUED : PROMPT_PREFIX, '').trim(), queued };
}

export const resultText = (content: string): string =>
  content.startsWith(RESULT) ? content.slice(RESULT.length).replace(/^ /, '') : content;

/** What the user typed, if a user message with this content was typed at all. */
export function typedPrompt(content: string): string | undefined {
  const { type, text } = userBody(content);
  return type === 'prompt' && text !== '' ? text : undefined;
}
