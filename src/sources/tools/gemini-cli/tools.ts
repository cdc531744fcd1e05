import { parseJson } from '../../../disk/parseJson';
import { TODO_STATUSES, type EntryBody, type FileEvent, type Prompt, type Todo } from '../../../model/entry';
import { asCount, asObject, asObjects, asOneOf, asString, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { responseIn } from './content';

const QUESTIONS = new Map<unknown, string>([
  ['ask_user', 'a question'],
  ['exit_plan_mode', 'approval of its plan'],
]);
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([^]*?)(?:\n\nThe plan is stored at: [^]*)?$/;
/** The lines that the CLI adds after a command's own output. */
const TRAILER = /^(Exit Code|Signal|Error|Background PIDs|Process Group PGID): (.*)$/;

export const isFinished = (call: Json): boolean =>
  ['success', 'error', 'cancelled'].includes(asString(call.status) ?? '');

/** A call that awaits approval looks like one that runs, so a question is the only wait that the log shows. */
export function progressOf({ name, args }: Json): Pick<Liveness, 'turn' | 'detail'> {
  const question = QUESTIONS.get(name);
  if (question) return { turn: 'waiting', detail: question };
  const { command, file_path: path } = asObject(args);
  return { turn: 'open', detail: asString(command) ?? [name, path].flatMap((word) => asString(word) ?? []).join(' ') };
}

const responseOf = (call: Json): Readonly<Json> => asObject(asObject(responseIn(call.result)).response);

/** What the user said through a finished call: the answers to its questions, or why a plan was turned down. */
export function promptsOf(call: Json): Prompt[] {
  const output = unwrap(asString(responseOf(call).output) ?? '');
  const feedback = call.name === 'exit_plan_mode' ? PLAN_FEEDBACK.exec(output)?.[1] : undefined;
  if (feedback) return [{ kind: 'prompt', text: feedback, midTurn: true }];
  if (call.name !== 'ask_user') return [];
  const parsed = parseJson(output);
  // A dialog that was dismissed leaves a sentence in place of the JSON.
  if ('fault' in parsed) return [];
  const answers = asObject(asObject(parsed.value).answers);
  return asObjects(asObject(call.args).questions).flatMap(({ question }, index): Prompt[] => {
    const text = asString(answers[index])?.trim();
    return text ? [{ kind: 'prompt', text, midTurn: true, question: asString(question) ?? '' }] : [];
  });
}

/** What a finished call did. */
export function workOf(call: Json): EntryBody {
  const name = asString(call.name) ?? 'tool';
  const args = asObject(call.args);
  const response = responseOf(call);
  const output = unwrap(asString(response.error) ?? asString(response.output) ?? asString(call.resultDisplay) ?? '');
  const failed = call.status !== 'success' || response.error !== undefined;
  const work = failed ? undefined : successOf(name, args, asObject(call.resultDisplay), output);
  if (work) return work;
  const json = call.args === undefined ? '' : JSON.stringify(call.args);
  return { kind: 'tool', name, input: asString(args.command) ?? json, output, failed };
}

function successOf(name: string, args: Readonly<Json>, display: Readonly<Json>, output: string): EntryBody | undefined {
  const path = asString(display.filePath) ?? asString(args.file_path) ?? asString(args.absolute_path);
  if (name === 'read_file' && path) return { kind: 'file', action: 'read', path };
  if ((name === 'replace' || name === 'write_file') && path) return changeOf(path, args, display, output);
  if (name === 'write_todos' && Array.isArray(args.todos)) return { kind: 'plan', todos: todosOf(args.todos) };
  // A command sent to the background has no result yet.
  if (name !== 'run_shell_command' || typeof args.command !== 'string' || args.is_background === true) return undefined;
  return commandOf(args.command, output);
}

function changeOf(path: string, args: Readonly<Json>, display: Readonly<Json>, output: string): FileEvent {
  const isNew = display.isNewFile === true || /^(?:Successfully created|Created new file)/.test(output);
  const stat = asObject(display.diffStat);
  const written = asString(args.content ?? args.new_string);
  return {
    kind: 'file',
    action: isNew ? 'create' : 'modify',
    path,
    added: asCount(stat.model_added_lines),
    removed: asCount(stat.model_removed_lines),
    ...(written && { written }),
  };
}

/** The call's status is `success` whenever the command ran; only the lines after its output say how it ended. */
function commandOf(command: string, text: string): EntryBody {
  const lines = text.split('\n');
  const trailer = new Map<string, string>();
  for (let match; (match = TRAILER.exec(lines.at(-1) ?? '')); lines.pop()) {
    const [, label = '', value = ''] = match;
    // The command's own last line may start with these words too.
    if (trailer.has(label) || (label === 'Error' && value !== '(none)')) break;
    trailer.set(label, value);
  }
  const output = lines.join('\n').replace(/^(?:Command: [^]*?\n)?Output: (?:\(empty\)$)?/, '');
  const stoppedEarly =
    /^Command was (?:automatically )?cancelled/.test(text) || /^\d|^SIG/.test(trailer.get('Signal') ?? '');
  if (stoppedEarly) return { kind: 'command', command, output, failed: true };
  const exitCode = parseInt(trailer.get('Exit Code') ?? '0', 10) || 0;
  return { kind: 'command', command, output, failed: exitCode !== 0, exitCode };
}

/** A cancelled item is no longer to do, and a blocked one still is. */
const todosOf = (todos: unknown): Todo[] =>
  asObjects(todos).flatMap(({ description, status }) => {
    const text = asString(description);
    return text && status !== 'cancelled' ? [{ text, status: asOneOf(TODO_STATUSES, status) ?? 'pending' }] : [];
  });

const unwrap = (text: string): string => text.replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, '');
