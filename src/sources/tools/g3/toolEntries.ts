import type { EntryBody } from '../../../model/entry';
import { asString } from '../../../base/json';
import { estimateTokens } from '../../../render/formats/context';
import { addedLines } from '../../../base/unifiedDiff';
import type { Message, ToolCall } from './messages';
import { readPlan, readTodoList } from './todos';

export type ToolResult = Extract<Message, { type: 'result' }>;

/** What a conversation refers to but does not hold. */
export interface Surroundings {
  /** Output that g3 moved out of the context, if its file is still there. */
  thinnedOutput(recordedPath: string): string | undefined;
  /** A recorded path as it is today, for a project that has moved. */
  relocate(path: string): string;
}

const LINE_COUNTS = /\+(\d+) insertions \| -(\d+) deletions/;

/** Only a leading mark counts: a file or a diff that merely holds one is no failure. */
const isFailure = (output: string): boolean => output.trimStart().startsWith('❌');

export function toolEntries(call: ToolCall, result: ToolResult | undefined, around: Surroundings): EntryBody[] {
  const summary = call.name === 'final_output' ? asString(call.input.summary) : undefined;
  if (summary) return [{ kind: 'reply', text: summary }];
  const output = result?.text ?? 'No result was recorded.';
  const failed = !result || isFailure(output);
  const known =
    result && (call.name === 'shell' ? command(call, result, around) : !failed && effect(call, output, around));
  return known || [{ kind: 'tool', name: call.name, input: JSON.stringify(call.input), output, failed }];
}

/** Undefined where the output is lost, since a failed test run would then pass for a good one. */
function command({ input }: ToolCall, { text, thinned }: ToolResult, around: Surroundings): EntryBody[] | undefined {
  const line = asString(input.command);
  const output = thinned === undefined ? text : around.thinnedOutput(thinned);
  if (line === undefined || output === undefined) return undefined;
  const tokens = thinned === undefined ? undefined : estimateTokens(line + text);
  return [{ kind: 'command', command: line, output, failed: isFailure(output), tokens }];
}

function effect({ name, input }: ToolCall, output: string, around: Surroundings): EntryBody[] | undefined {
  const { file_path: file, content, diff, plan } = input;
  if (name === 'todo_write' && typeof content === 'string') return readTodoList(content);
  if (name === 'plan_write' && typeof plan === 'string') return planIfSound(plan);
  if (typeof file !== 'string' || file === '') return undefined;
  const event = {
    kind: 'file',
    path: around.relocate(file),
    tokens: estimateTokens((asString(content ?? diff) ?? '') + output),
  } as const;
  if (name === 'read_file') return [{ ...event, action: 'read' }];
  // g3 does not say whether a file that it writes is new.
  if (name === 'write_file') return [{ ...event, action: 'modify', written: asString(content) }];
  if (name !== 'str_replace') return undefined;
  const [added, removed] = LINE_COUNTS.exec(output)?.slice(1).map(Number) ?? [];
  return [{ ...event, action: 'modify', added, removed, written: addedLines(asString(diff) ?? '') }];
}

/** A plan that cannot be read is shown as the plain call that it was. */
function planIfSound(plan: string): EntryBody[] | undefined {
  try {
    return readPlan(plan);
  } catch {
    return undefined;
  }
}
