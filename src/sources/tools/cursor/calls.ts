import { TODO_STATUSES, type EntryBody, type FileEvent, type Prompt, type Todo } from '../../../model/entry';
import { asArray, asObject, asObjects, asOneOf, asString, type Json } from '../../../base/json';
import { addedLines } from '../../../base/unifiedDiff';
import { patchedFiles } from '../../patch';
import { OPEN, type Progress } from './turns';

/** Each tool has one name in transcripts, and others in the database. */
const TOOLS = {
  shell: ['Shell', 'run_terminal_command_v2', 'run_terminal_cmd'],
  read: ['Read', 'ReadFile', 'read_file_v2', 'read_file'],
  write: ['Write', 'write'],
  edit: ['StrReplace', 'ApplyPatch', 'edit_file_v2', 'edit_file', 'search_replace', 'apply_patch', 'MultiEdit'],
  delete: ['Delete', 'delete_file'],
  todos: ['TodoWrite', 'todo_write'],
  question: ['AskQuestion', 'ask_question'],
};
const PATH_FIELDS = ['path', 'relativeWorkspacePath', 'file_path', 'targetFile', 'target_file'];
const TEXT_FIELDS = ['contents', 'new_string', 'code_edit', 'streamingContent'];
/** The database keeps a file's text under its SHA-256, and this is the key of no text at all. */
const NO_CONTENT = 'composer.content.e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855';

export interface Call {
  name: string;
  /** A patch comes as text, and every other input as an object. */
  input: unknown;
  /** Only a database tells how a call went. */
  outcome?: Outcome;
}

export interface Outcome {
  /** `cancelled` stands for every call that did not run to its end. */
  status: 'succeeded' | 'failed' | 'cancelled';
  result: Readonly<Json>;
  /** The result or the error, as text. */
  text: string;
}

const toolOf = (name: string): string | undefined =>
  Object.entries(TOOLS).find(([, names]) => names.includes(name))?.[0];

const firstText = (input: unknown, fields: readonly string[]): string | undefined =>
  fields.map((field) => asString(asObject(input)[field])).find(Boolean);

/** A call that awaits approval looks like one that runs, so a question is the only wait that a call shows. */
export function progressDuring({ name, input }: Call): Progress {
  if (toolOf(name) === 'question') return { turn: 'waiting', detail: 'a question', stop: null };
  const named = [name, firstText(input, PATH_FIELDS)].filter(Boolean).join(' ');
  return { ...OPEN, detail: firstText(input, ['command']) ?? named };
}

/** A cancelled item is no longer to do. */
export const todosOf = (items: readonly Json[]): Todo[] =>
  items.flatMap(({ content, status }) => {
    const text = asString(content);
    return text && status !== 'cancelled' ? [{ text, status: asOneOf(TODO_STATUSES, status) ?? 'pending' }] : [];
  });

/** Says what each call of one chat did. It needs them in order, since a call may build on the ones before. */
export class Calls {
  private readonly todos = new Map<unknown, Json>();
  private readonly knownFiles = new Set<string>();

  workOf(call: Call): EntryBody[] {
    const work = this.knownWork(call);
    for (const body of work) if (body.kind === 'file') this.knownFiles.add(body.path);
    return work.length > 0 ? work : [plainCall(call), ...answersIn(call)];
  }

  private knownWork(call: Call): EntryBody[] {
    const tool = toolOf(call.name);
    if (tool === 'shell') return commandOf(call);
    if (call.outcome && call.outcome.status !== 'succeeded') return [];
    if (tool === 'todos') return this.plan(call);
    const path = firstText(call.input, PATH_FIELDS);
    const patch = asString(call.input) ?? firstText(call.input, ['patch']);
    if (tool === 'edit' && patch?.includes('*** Begin Patch')) return patchedFiles(patch, undefined);
    if (path === undefined) return [];
    if (tool === 'read' || tool === 'delete') return [{ kind: 'file', action: tool, path }];
    if (tool !== 'write' && tool !== 'edit') return [];
    return [changeOf(path, call, tool === 'write' && !this.knownFiles.has(path))];
  }

  private plan({ input, outcome }: Call): EntryBody[] {
    const whole = outcome?.result.finalTodos;
    const items = whole ?? asObject(input).todos;
    if (!Array.isArray(items)) return [];
    if (whole !== undefined || asObject(input).merge !== true) this.todos.clear();
    for (const item of asObjects(items)) {
      const id = item.id ?? item.content;
      const before = this.todos.get(id);
      this.todos.set(id, { content: asString(item.content) || before?.content, status: item.status ?? before?.status });
    }
    return [{ kind: 'plan', todos: todosOf([...this.todos.values()]) }];
  }
}

function plainCall({ name, input, outcome }: Call): EntryBody {
  const shown = firstText(input, ['command']) ?? asString(input) ?? JSON.stringify(input ?? {});
  const failed = outcome !== undefined && outcome.status !== 'succeeded';
  return { kind: 'tool', name, input: shown, output: outcome?.text ?? '', failed };
}

/** A command whose end is not recorded stays a plain call, so that it never counts as a test that passed. */
function commandOf({ input, outcome }: Call): EntryBody[] {
  const command = firstText(input, ['command']);
  const { isBackground, is_background: wasBackground } = asObject(input);
  if (!command || !outcome || outcome.status === 'cancelled' || (isBackground ?? wasBackground) === true) return [];
  const { exitCode, exitCodeV2, output } = outcome.result;
  const code = [exitCodeV2, exitCode].find((value) => typeof value === 'number');
  if (code === undefined && output === undefined) return [];
  const failed = code === undefined ? outcome.status === 'failed' : code !== 0;
  return [{ kind: 'command', command, output: asString(output) ?? '', failed, exitCode: code }];
}

function changeOf(path: string, { input, outcome }: Call, looksNew: boolean): FileEvent {
  const { beforeContentId, afterContentId, diff } = outcome?.result ?? {};
  const isNew = afterContentId === undefined ? looksNew : (beforeContentId ?? NO_CONTENT) === NO_CONTENT;
  const chunks = asObjects(asObject(diff).chunks).flatMap(({ diffString }) => asString(diffString) ?? []);
  const written = firstText(input, TEXT_FIELDS) ?? addedLines(chunks.join('\n'));
  return { kind: 'file', action: isNew ? 'create' : 'modify', path, ...(written && { written }) };
}

function answersIn({ name, input, outcome }: Call): Prompt[] {
  if (toolOf(name) !== 'question') return [];
  return asObjects(outcome?.result.answers).flatMap(({ questionId, selectedOptionIds, freeformText }): Prompt[] => {
    const question = asObjects(asObject(input).questions).find(({ id }) => id === questionId);
    const chosen = asObjects(question?.options).filter(({ id }) => asArray(selectedOptionIds).includes(id));
    const text = [...chosen.map(({ label }) => label), freeformText].map(asString).filter(Boolean).join(', ');
    return text ? [{ kind: 'prompt', text, midTurn: true, question: asString(question?.prompt) ?? '' }] : [];
  });
}
