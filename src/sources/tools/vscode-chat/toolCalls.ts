import type { EntryBody, Todo } from '../../../model/entry';
import { asArray, asObject, asObjects, asString, type Json } from '../../../base/json';
import { linkedPaths, messageText, pathIn } from './uris';

const DENIED = 0;
const SKIPPED = 5;
/** What these tools change follows them as parts of its own. */
const EDIT_TOOL =
  /^(?:copilot_(?:(?:multiR|r)eplaceString|applyPatch|createFile|insertEdit|editNotebook)|vscode_editFile)/;
const TODO_STATUSES = new Map<unknown, Todo['status']>([
  ['in-progress', 'in_progress'],
  ['completed', 'completed'],
]);

export const isCall = (part: Json): boolean => part.kind === 'toolInvocationSerialized';

/** The editor marks every call as complete, so only the missing answer shows that one waits. */
export const awaitsApproval = (part: Json): boolean => isCall(part) && part.isConfirmed === undefined;

function wasDeclined({ isConfirmed }: Json): boolean {
  const { type } = asObject(isConfirmed);
  return isConfirmed === false || type === DENIED || type === SKIPPED;
}

function commandOf({ toolSpecificData }: Json): string | undefined {
  const { kind, command, commandLine } = asObject(toolSpecificData);
  const { userEdited, original } = asObject(commandLine);
  return kind === 'terminal' ? (asString(userEdited) ?? asString(original) ?? asString(command)) : undefined;
}

const terminalState = (call: Json): Readonly<Json> => asObject(asObject(call.toolSpecificData).terminalCommandState);

/** When a command was started. No other part of a response has a time. */
export const startOf = (call: Json): unknown => terminalState(call).timestamp;

/** A call in a few words. The editor writes a link to a file with no text. */
export const describeCall = (call: Json): string =>
  commandOf(call) ??
  (messageText(call.invocationMessage).replace(/\[\]\(([^()\s]*)\)/g, '$1') || (asString(call.toolId) ?? ''));

/** Whether a call of an open turn has its outcome. `after` tells what the response has gone on to since. */
export function isFinished(call: Json, after: { anyPart: boolean; words: boolean }): boolean {
  if (awaitsApproval(call)) return false;
  if (wasDeclined(call)) return true;
  const { kind, isBackground } = asObject(call.toolSpecificData);
  // A shell without the editor's integration gives no exit code, and the agent's next words show that it is done.
  if (kind === 'terminal') return terminalState(call).exitCode !== undefined || isBackground === true || after.words;
  return kind === 'todoList' || call.resultDetails !== undefined || after.anyPart;
}

/** What a call did. It is undefined for an edit, which the next parts tell of. */
export function workOf(call: Json): EntryBody | undefined {
  const name = asString(call.toolId) ?? 'tool';
  const data = asObject(call.toolSpecificData);
  const details = asObject(call.resultDetails);
  const hasRun = !awaitsApproval(call) && !wasDeclined(call);
  const failed = !hasRun || details.isError === true;
  const command = commandOf(call);
  const output = asString(asObject(data.terminalCommandOutput).text) ?? outputOf(call);
  const { exitCode } = terminalState(call);
  if (hasRun && command !== undefined && typeof exitCode === 'number' && data.isBackground !== true)
    return { kind: 'command', command, output, failed: exitCode !== 0, exitCode };

  const [path] = linkedPaths(call.invocationMessage);
  if (!failed && name === 'copilot_readFile' && path) return { kind: 'file', action: 'read', path };
  if (!failed && data.kind === 'todoList') return { kind: 'plan', todos: todosOf(data.todoList) };
  if (!failed && EDIT_TOOL.test(name)) return undefined;
  const input = command ?? asString(details.input) ?? describeCall(call);
  return { kind: 'tool', name, input, output: wasDeclined(call) ? 'Declined.' : output, failed };
}

/** A tool's result is text, or a list of the places that it found. */
function outputOf({ resultDetails, pastTenseMessage }: Json): string {
  const texts = asObjects(asObject(resultDetails).output).flatMap(({ value, isText, type }) =>
    isText === true || type === 'text' ? (asString(value) ?? []) : [],
  );
  if (texts.length > 0) return texts.join('\n');
  const places = asArray(resultDetails).flatMap((place) => pathIn(asObject(place).uri ?? place) ?? []);
  return [messageText(pastTenseMessage), ...new Set(places)].filter(Boolean).join('\n');
}

const todosOf = (list: unknown): Todo[] =>
  asObjects(list).flatMap(({ title, status }) => {
    const text = asString(title);
    return text ? [{ text, status: TODO_STATUSES.get(status) ?? 'pending' }] : [];
  });
