import { asObject, asString, type Json } from '../../../base/json';

const INJECTED =
  /^(?:<session_context>|This is the Gemini CLI\. We are setting up|System: |User has manually exited Plan Mode\.|Background execution update:\n|\[Continuing from previous AI thoughts|I ran the following shell command:|Here is (?:the|a summary of changes in the) user's editor context)/;
/** `/init` is recorded as the text that it sends. */
const INIT = 'You are an AI agent that brings the power of Gemini directly into the terminal. Your task is to analyze';
const STEERING = /^User steering update:\n<user_input>\n([^]*)\n<\/user_input>/;
const REFERENCED_FILES = '--- Content from referenced files ---';
const HOOK_START = '<hook_context>';
const HOOK_END = '</hook_context>';

const partsOf = (content: unknown): readonly unknown[] => (Array.isArray(content) ? content : [content]);

/** The words in a string or a list of parts, without the model's thoughts. */
export const textOf = (content: unknown): string =>
  partsOf(content)
    .map((part) => asString(part) ?? (asObject(part).thought ? '' : (asString(asObject(part).text) ?? '')))
    .join('');

export const isMessage = (record: Readonly<Json>): record is Json & { id: string } =>
  typeof record.id === 'string' && typeof record.type === 'string';

/**
 * Whether the model wrote this message. The CLI writes `gemini` messages too, as a list of parts with no model name.
 */
export const isAnswer = ({ type, model, content, toolCalls }: Readonly<Json>): boolean =>
  type === 'gemini' && (model !== undefined || toolCalls !== undefined || !Array.isArray(content));

/** The summary that replaced the history, if this message is one. A model wrote it, so other text may come first. */
export function snapshotOf(message: Readonly<Json>): string | undefined {
  const text = message.type === 'user' ? textOf(message.content).trim() : '';
  const [before, rest] = text.split('<state_snapshot>', 2);
  const [summary, after] = rest?.split('</state_snapshot>', 2) ?? [];
  return before === '' || (after !== undefined && /^[\s`]*$/.test(after)) ? summary?.trim() : undefined;
}

/** The CLI's own answer to a summary. The messages that the compression kept follow it. */
export const acknowledgesSummary = (message: Readonly<Json>): boolean =>
  message.type === 'gemini' && textOf(message.content) === 'Got it. Thanks for the additional context!';

/** The first result of a tool among some parts. */
export const responseIn = (content: unknown): unknown =>
  partsOf(content)
    .map((part) => asObject(part).functionResponse)
    .find((response) => response !== undefined);

/** What the user typed while the agent worked. Any other text beside a tool's result is the tool's. */
export const steeringIn = (content: unknown): string | undefined =>
  partsOf(content)
    .map((part) => STEERING.exec(textOf(part))?.[1]?.trim())
    .find(Boolean);

/** What the user typed, if this message opens a turn with it. */
export function promptOf(message: Readonly<Json>): string | undefined {
  if (message.type !== 'user' || snapshotOf(message) !== undefined) return undefined;
  if (responseIn(message.content) !== undefined) return undefined;
  const sent = textOf(message.displayContent) || textOf(message.content);
  const text = withoutHookContext(sent.split(REFERENCED_FILES)[0] ?? '');
  if (text.startsWith(INIT)) return '/init';
  return text === '' || INJECTED.test(text) ? undefined : (steeringIn(text) ?? text);
}

/** Hooks put their text before or after the prompt. */
function withoutHookContext(sent: string): string {
  let text = sent.trim();
  while (text.startsWith(HOOK_START) && text.includes(HOOK_END)) {
    text = text.slice(text.indexOf(HOOK_END) + HOOK_END.length).trim();
  }
  while (text.endsWith(HOOK_END) && text.includes(HOOK_START))
    text = text.slice(0, text.lastIndexOf(HOOK_START)).trim();
  return text;
}
