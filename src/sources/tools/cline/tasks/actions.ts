import { asCount, asObject, asObjects, asOneOf, asString, type Json } from '../../../../base/json';
import { lineCount } from '../../../../base/text';
import { addedLines } from '../../../../base/unifiedDiff';
import { TODO_STATUSES, type EntryBody, type FileAction, type FileEvent, type Todo } from '../../../../model/entry';
import type { Step } from './steps';

const REFUSED =
  /^(?:The user denied|The tool execution failed|Skipping tool|Task was interrupted|Command was cancelled|The command was terminated|Unable to apply|No changes needed|<error_details>|\{"status":"(?:denied|error)")/;
const EXIT_CODE = /exit code:? (-?\d+)/i;
const BLOCK = /^[-<]{3,} SEARCH>?\n(?::\w+:\d+\n)*(?:-{7}\n)?([^]*?)^={3,}\n([^]*?)^[+>]{3,} REPLACE/gm;
const CHECKLIST_ITEM = /^\s*[-*] \[([ xX-])\] (.+)$/gm;
const CHECKS: Record<string, Todo['status']> = { ' ': 'pending', '-': 'in_progress' };

const FILE_TOOLS = new Map<unknown, FileAction>([
  ['readFile', 'read'],
  ['newFileCreated', 'create'],
  ['editedExistingFile', 'modify'],
  ['appliedDiff', 'modify'],
  ['insertContent', 'modify'],
  ['searchAndReplace', 'modify'],
  ['fileDeleted', 'delete'],
  ['deleteFile', 'delete'],
]);

/** A step that proposed something, with what the later steps say of it. */
export interface Action {
  step: Step;
  output: string[];
  /** The reason why it was not carried out, where a step gives one. */
  failure?: string;
  /** What the model was told. */
  result?: string;
}

export const subjectOf = ({ name, text, data }: Step): string | undefined =>
  name === 'command' ? text : asString(data.path);

export function workOf({ step, output: pieces, failure, result = '' }: Action): EntryBody[] {
  const { name, text, data } = step;
  const output = pieces.map((piece) => piece.replace(/\n$/, '')).join('\n');
  const failed = failure !== undefined || REFUSED.test(result);
  const work = failed ? [] : name === 'command' ? commandOf(text, output, result) : toolWorkOf(data);
  if (work.length > 0) return work;
  const tool = asString(data.tool ?? data.toolName) ?? name;
  const input = name === 'tool' ? JSON.stringify({ ...data, tool: undefined, content: undefined }) : text;
  return [{ kind: 'tool', name: tool, input, output: failure || output || result, failed }];
}

/** A terminal without shell integration gives no exit code. */
function commandOf(command: string, shown: string, result: string): EntryBody[] {
  if (result.startsWith('Command is still running')) return [];
  const [status = '', ...told] = result.split('\nOutput:\n');
  const output = shown || told.join('\nOutput:\n');
  const code = EXIT_CODE.exec(status)?.[1];
  if (code === undefined) return [{ kind: 'command', command, output, failed: /terminated by signal/i.test(status) }];
  return [{ kind: 'command', command, output, failed: code !== '0', exitCode: Number(code) }];
}

function toolWorkOf(data: Readonly<Json>): EntryBody[] {
  if (data.tool === 'updateTodoList') return [{ kind: 'plan', todos: todosOf(data.todos) }];
  if (data.tool === 'summarizeTask') return [{ kind: 'compaction', summary: asString(data.content) ?? '' }];
  const action = FILE_TOOLS.get(data.tool);
  if (!action) return [];
  const batch = asObjects(data.batchFiles ?? data.batchDiffs);
  return (batch.length > 0 ? batch : [data]).flatMap((file): FileEvent[] => {
    const path = asString(file.path);
    if (!path) return [];
    return [{ kind: 'file', action, path, ...(action !== 'read' && action !== 'delete' && changeIn(file, action)) }];
  });
}

/** A change is recorded as blocks to search and replace, as a unified diff, or as the file's whole text. */
function changeIn(file: Readonly<Json>, action: FileAction): Pick<FileEvent, 'added' | 'removed' | 'written'> {
  const text = (asString(file.diff) || asString(file.content) || '').replaceAll('\r\n', '\n');
  const stats = asObject(file.diffStats);
  const recorded = { added: asCount(stats.added), removed: asCount(stats.removed) };
  const blocks = [...text.matchAll(BLOCK)];
  if (blocks.length > 0) {
    const [before = '', written = ''] = [1, 2].map((part) => blocks.map((block) => block[part]).join(''));
    return { added: recorded.added ?? lineCount(written), removed: recorded.removed ?? lineCount(before), written };
  }
  if (/^@@/m.test(text)) return { ...recorded, written: addedLines(text) };
  return { ...(action === 'create' ? { added: lineCount(text), removed: 0 } : recorded), written: text };
}

const todosOf = (todos: unknown): Todo[] =>
  asObjects(todos).flatMap(({ content, status }) => {
    const text = asString(content);
    return text ? [{ text, status: asOneOf(TODO_STATUSES, status) ?? 'pending' }] : [];
  });

/** Reads Cline's todos, which are a Markdown checklist. */
export const checklistIn = (markdown: string): Todo[] =>
  Array.from(markdown.matchAll(CHECKLIST_ITEM), ([, check = '', text = '']) => ({
    text: text.trim(),
    status: CHECKS[check] ?? 'completed',
  }));
