import { TODO_STATUSES, type EntryBody, type FileEvent, type Prompt, type Todo } from '../../../model/entry';
import { asArray, asCount, asObject, asObjects, asOneOf, asString, type Json } from '../../../base/json';
import { lineCount } from '../../../base/text';
import type { Liveness } from '../../../model/status';
import { patchedFiles } from '../../patch';

const QUESTIONS = new Map([
  ['question', 'a question'],
  ['plan_exit', 'approval of its plan'],
]);
const DECLINED = /^(?:Error: )?The user (?:rejected permission|dismissed this question)/;
const FEEDBACK = /^(?:Error: )?The user rejected permission .*? with the following feedback: ([^]+)/;
const ABORTED = /<(?:shell_|bash_)?metadata>[^<]*User aborted the command/;

export type Progress = Pick<Liveness, 'turn' | 'detail'>;

export interface Call {
  /** What it did, and what the user said through it. For an unfinished call, this is what a crash leaves of it. */
  bodies: EntryBody[];
  /** It is undefined once the call has finished. */
  progress: Progress | undefined;
  /** The user turned it down and gave no reason, which ends the turn. */
  isDeclined: boolean;
}

export function readCall(name: string, state: Readonly<Json>): Call {
  const input = asObject(state.input);
  const isDone = state.status === 'completed';
  const output = asString(isDone ? state.output : state.error) ?? '';
  const work = isDone ? workOf(name, input, asObject(state.metadata), output) : [];
  const plain = (): EntryBody => ({
    kind: 'tool',
    name,
    input: asString(input.command) ?? JSON.stringify(input),
    output,
    failed: !isDone,
  });
  const feedback = isDone ? undefined : FEEDBACK.exec(output)?.[1];
  const words = feedback ? [said(feedback)] : name === 'question' ? answersIn(input, asObject(state.metadata)) : [];
  return {
    bodies: [...(work.length > 0 ? work : [plain()]), ...words],
    progress: isDone || state.status === 'error' ? undefined : progressOf(name, input),
    isDeclined: !isDone && !feedback && DECLINED.test(output),
  };
}

/** A call that awaits approval looks like one that runs, so a question is the only wait that the records show. */
function progressOf(name: string, { command, filePath }: Readonly<Json>): Progress {
  const question = QUESTIONS.get(name);
  if (question) return { turn: 'waiting', detail: question };
  return { turn: 'open', detail: asString(command) ?? [name, asString(filePath)].filter(Boolean).join(' ') };
}

const said = (text: string): Prompt => ({ kind: 'prompt', text, midTurn: true });

const answersIn = ({ questions }: Readonly<Json>, { answers }: Readonly<Json>): Prompt[] =>
  asObjects(questions).flatMap(({ question }, index) => {
    const chosen = asArray(asArray(answers)[index]).flatMap((answer) => asString(answer) ?? []);
    return chosen.length > 0 ? [{ ...said(chosen.join(', ')), question: asString(question) ?? '' }] : [];
  });

function workOf(name: string, input: Readonly<Json>, metadata: Readonly<Json>, output: string): EntryBody[] {
  const path = asString(input.filePath);
  if (name === 'read' && path) return output.includes('<type>directory</type>') ? [] : [readOf(path)];
  if (['write', 'edit', 'multiedit'].includes(name) && path) return [changeOf(path, input, metadata)];
  if (name === 'apply_patch' || name === 'patch') return patchedFiles(asString(input.patchText) ?? '', undefined);
  if (name === 'todowrite' && Array.isArray(input.todos)) return [{ kind: 'plan', todos: todosOf(input.todos) }];
  return name === 'bash' && typeof input.command === 'string' ? commandOf(input.command, metadata.exit, output) : [];
}

const readOf = (path: string): FileEvent => ({ kind: 'file', action: 'read', path });

function changeOf(path: string, input: Readonly<Json>, { exists, filediff }: Readonly<Json>): FileEvent {
  const written = asString(input.content ?? input.newString);
  const isNew = exists === false || input.oldString === '';
  const lines = isNew && written ? lineCount(written) : undefined;
  return {
    kind: 'file',
    action: isNew ? 'create' : 'modify',
    path,
    added: asCount(asObject(filediff).additions) ?? lines,
    removed: asCount(asObject(filediff).deletions) ?? (isNew ? 0 : undefined),
    ...(written && { written }),
  };
}

/** The call is `completed` whenever the command ran. `exit` is null after a time-out, and missing if the user ran it. */
function commandOf(command: string, exit: unknown, text: string): EntryBody[] {
  const output = text === '(no output)' ? '' : text;
  if (typeof exit === 'number') return [{ kind: 'command', command, output, failed: exit !== 0, exitCode: exit }];
  return exit === null && !ABORTED.test(text) ? [{ kind: 'command', command, output, failed: true }] : [];
}

/** A cancelled item is no longer to do. */
const todosOf = (todos: unknown): Todo[] =>
  asObjects(todos).flatMap(({ content, status }) => {
    const text = asString(content);
    return text && status !== 'cancelled' ? [{ text, status: asOneOf(TODO_STATUSES, status) ?? 'pending' }] : [];
  });
