import type { EntryBody, FileEvent } from '../../../model/entry';
import { asArray, asObject, asObjects, asString, type Json } from '../../../base/json';
import { lineCount } from '../../../base/text';
import { textIn, withoutInjected } from './rows';

const SHELL_TOOLS = new Set(['Bash', 'PowerShell']);
const EDIT_TOOLS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);
const READ_TOOLS = new Set(['Read', 'NotebookRead']);
const EXIT_CODE = /^(?:Error: )?Exit code (-?\d+)\n?/;

/** A tool call that waits for its result. */
export interface Call {
  name: string;
  input: Readonly<Json>;
  /** The text that an edit puts into its file. */
  written?: string;
}

/** A call's `tool_result` block, and the row that carries it. */
export interface Outcome {
  block: Json;
  row: Json;
}

export const changesThings = ({ name }: Call): boolean => SHELL_TOOLS.has(name) || EDIT_TOOLS.has(name);

export function callOf(block: Json): Call {
  const name = asString(block.name) ?? 'unknown';
  const input = asObject(block.input);
  if (!EDIT_TOOLS.has(name)) return { name, input };
  // The text that an edit replaces can be large, and nothing here needs it.
  return { name, input: { file_path: pathIn(input) }, written: writtenBy(input) };
}

const writtenBy = (input: Readonly<Json>): string | undefined =>
  [input, ...asObjects(input.edits)]
    .flatMap((edit) => asString(edit.content ?? edit.new_string ?? edit.new_source) ?? [])
    .join('\n') || undefined;

const pathIn = (input: Readonly<Json>): string | undefined => asString(input.file_path ?? input.notebook_path);

/** What a call is about, in a few words. */
export const subjectOf = ({ input }: Call): string | undefined =>
  pathIn(input) ??
  asString(input.command ?? input.pattern ?? input.url ?? input.query ?? asObjects(input.questions)[0]?.question) ??
  asString(input.description);

export function finishedCall(call: Call, outcome: Outcome): EntryBody {
  const failed = outcome.block.is_error === true;
  const known = SHELL_TOOLS.has(call.name) ? commandRun(call, outcome) : failed ? undefined : fileUse(call, outcome);
  if (known) return known;
  const input = SHELL_TOOLS.has(call.name) || Object.keys(call.input).length === 1 ? subjectOf(call) : undefined;
  return {
    kind: 'tool',
    name: call.name,
    input: input ?? JSON.stringify(call.input),
    output: outputOf(outcome),
    failed,
  };
}

function outputOf({ block, row }: Outcome): string {
  // The block wraps a sub-agent's report in advice to the model.
  const { agentId, content } = asObject(row.toolUseResult);
  return withoutInjected((agentId !== undefined && textIn(content)) || textIn(block.content));
}

/** Undefined unless it ran to its end: it may have been declined, interrupted or sent to the background. */
function commandRun({ input }: Call, outcome: Outcome): EntryBody | undefined {
  const command = asString(input.command);
  const result = asObject(outcome.row.toolUseResult);
  const unfinished = result.interrupted === true || input.run_in_background === true || result.backgroundTaskId;
  if (command === undefined || unfinished || outcome.row.toolDenialKind) return undefined;
  if (outcome.block.is_error !== true) {
    // The block has only the start of a long output, and a test run's totals are at the end.
    const streams = [result.stdout, result.stderr].flatMap((stream) => asString(stream) ?? []);
    const output = streams.length > 0 ? streams.filter(Boolean).join('\n') : outputOf(outcome);
    return { kind: 'command', command, output, failed: false };
  }
  const text = outputOf(outcome);
  const exit = EXIT_CODE.exec(text);
  if (!exit || text.includes('[Request interrupted by user')) return undefined;
  return { kind: 'command', command, output: text.slice(exit[0].length), failed: true, exitCode: Number(exit[1]) };
}

function fileUse({ name, input, written }: Call, { block, row }: Outcome): FileEvent | undefined {
  const path = pathIn(input);
  if (!path) return undefined;
  if (READ_TOOLS.has(name)) return { kind: 'file', action: 'read', path };
  if (!EDIT_TOOLS.has(name)) return undefined;
  const result = asObject(row.toolUseResult);
  // A sub-agent's rows have no structured result, so there only the result's text shows that the file is new.
  const created = result.type === 'create' || textIn(block.content).startsWith('File created successfully');
  return {
    kind: 'file',
    action: created ? 'create' : 'modify',
    path,
    ...changedLines(result),
    ...(written && { written }),
  };
}

function changedLines({ type, content, structuredPatch }: Readonly<Json>): Pick<FileEvent, 'added' | 'removed'> {
  if (type === 'create' && typeof content === 'string') {
    return { added: lineCount(content), removed: 0 };
  }
  const signs = asObjects(structuredPatch).flatMap((hunk) => asArray(hunk.lines).map((line) => asString(line)?.[0]));
  const count = (wanted: string): number => signs.filter((sign) => sign === wanted).length;
  return signs.length === 0 ? {} : { added: count('+'), removed: count('-') };
}
