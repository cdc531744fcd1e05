import { asArray, asObject, asObjects, asString, type Json } from '../../../../base/json';
import { parseTime } from '../../../../base/time';
import { commandText } from '../../../commandParts';
import { endedBy, UNDER_WAY, type Dialect, type Progress } from '../progress';
import { failureIn } from '../stops';

const WRAPPED = /<(user_input|user_command)\b[^>]*>([^]*)<\/\1>/;
const NOTICE = /<mode_notice>[^]*?<\/mode_notice>/g;
/** Cline puts such text into the conversation in the user's name. */
const INJECTED =
  /^(?:\[SYSTEM\]|\[TASK RESUMPTION\]|<SYSTEM_NOTICE>|<hook_context\b|The user approved switching to act mode\.)/;
/** A conversation that began as a task of the older format has its prompt in this form. */
const TASK = /^<task>\n([^]*)\n<\/task>/;

export const QUESTION_TOOL = 'ask_question';
export const SUBMIT_TOOL = 'submit_and_exit';

export interface Call {
  id: string;
  name: string;
  input: unknown;
}

export interface Result {
  id: string;
  name: string;
  content: unknown;
  isError: boolean;
}

/** One message of the session store, without its images and attached files. */
export interface Message {
  id: string;
  at: string | null;
  /** `notice` is text that nobody said, and `other` is a message with no text of the user's, or an unknown one. */
  role: 'prompt' | 'assistant' | 'error' | 'notice' | 'other';
  text: string;
  calls: Call[];
  results: Result[];
  model: string | null;
  metrics: Readonly<Json>;
}

/** Takes the user's words out of what Cline wraps them in. */
export const typedText = (text: string): string =>
  (WRAPPED.exec(text)?.[2] ?? TASK.exec(text)?.[1] ?? text).replace(NOTICE, '').trim();

function readMessage(record: Json): Message {
  const { content } = record;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
  const ofType = (type: string): Json[] => blocks.filter((block) => block.type === type);
  const results = ofType('tool_result').map((block) => ({
    id: asString(block.tool_use_id) ?? '',
    name: asString(block.name) ?? 'tool',
    content: block.content,
    isError: block.is_error === true,
  }));
  const texts = ofType('text').flatMap(({ text }) => asString(text) ?? []);
  return {
    id: asString(record.id) ?? '',
    at: parseTime(record.ts),
    ...speechIn(record, texts, results.length > 0),
    calls: ofType('tool_use').map(({ id, name, input }) => ({
      id: asString(id) ?? '',
      name: asString(name) ?? 'tool',
      input,
    })),
    results,
    model: asString(asObject(record.modelInfo).id) ?? null,
    metrics: asObject(record.metrics),
  };
}

function speechIn(
  { role, metadata, content }: Json,
  texts: string[],
  isResult: boolean,
): Pick<Message, 'role' | 'text'> {
  const { displayRole, userRunSpan, kind } = asObject(metadata);
  const text = texts.join('\n').trim();
  if (displayRole === 'error') return { role: 'error', text };
  // A compaction without a model adds its notice to the user's first prompt, and marks the whole message as its own.
  const holdsPrompt = kind === 'compaction' && texts.slice(1).some((part) => INJECTED.test(part));
  const isShownAsNotice = !holdsPrompt && (displayRole === 'system' || displayRole === 'status' || userRunSpan === 0);
  if (role === 'assistant' && !isShownAsNotice) return { role, text };
  if (role !== 'user' && role !== 'assistant') return { role: 'other', text: '' };
  const typed = texts.filter((part) => !isShownAsNotice && (!isResult || WRAPPED.test(part))).map(typedText);
  const words = typed.filter(
    (part) => part !== '' && !INJECTED.test(part) && !part.startsWith('<environment_details>'),
  );
  if (words.length > 0) return { role: 'prompt', text: words.join('\n') };
  const isAttachment = !isResult && asObjects(content).some(({ type }) => type === 'image' || type === 'file');
  if (isAttachment && !isShownAsNotice) return { role: 'prompt', text: '(an attachment)' };
  return { role: text === '' ? 'other' : 'notice', text };
}

/** The tool takes a list of commands or a single one, each as text or as a program with arguments. */
export function commandsIn(input: unknown): string[] {
  const given = asObject(input).commands ?? input;
  return (Array.isArray(given) ? asArray(given) : [given]).map((item) => {
    const { command, cmd, args } = asObject(item);
    return commandText(asArray(args).length > 0 ? [command, ...asArray(args)] : (command ?? cmd ?? item));
  });
}

function describe({ name, input }: Call): string {
  if (name === 'run_commands') return commandsIn(input).join('; ');
  return [name, asString(asObject(input).path)].filter(Boolean).join(' ');
}

function advance(before: Progress, { role, text, at, calls, results }: Message): Progress {
  if (role === 'error') return endedBy(failureIn(text, at));
  if (role === 'assistant') {
    if (calls.length === 0) return endedBy({ reason: 'completed' });
    if (calls.some(({ name }) => name === QUESTION_TOOL)) return { turn: 'waiting', detail: 'a question', stop: null };
    return { ...UNDER_WAY, detail: calls.map(describe).join('; ') };
  }
  if (role === 'prompt') return UNDER_WAY;
  if (results.some(({ name, isError }) => name === SUBMIT_TOOL && !isError)) return endedBy({ reason: 'completed' });
  return results.some(({ name }) => name === QUESTION_TOOL) ? UNDER_WAY : before;
}

export const MESSAGES: Dialect<Message> = {
  read: readMessage,
  promptIn: ({ role, text }) => (role === 'prompt' ? text : undefined),
  decides: ({ role }) => role !== 'notice' && role !== 'other',
  advance,
};
