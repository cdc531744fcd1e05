import type { EntryBody, FileAction, FileEvent } from '../../../model/entry';
import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { addedLines } from '../../../base/unifiedDiff';
import { countLines, patchedFiles } from '../../patch';
import { callOf, type Call } from './events';

const SHELLS = ['bash', 'powershell'];
const SHELL_READERS = ['read_bash', 'read_powershell'];
const EXIT_LINE = /\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>$/;
const SHELL_ID = /<[^<>\n]*shellId: ([\w-]+)[^<>\n]*>$/;
/** Copilot appends a hook's text, such as Baton's own briefing, to the result. */
const HOOK_TEXT = /\n\nTool "[^"\n]*" succeeded\. Additional guidance from postToolUse hooks:\n[^]*$/;
const ANSWER = /^User (?:responded|selected):\s([^]+)/;
const ACTIONS = new Map<unknown, FileAction>([
  ['create', 'create'],
  ['edit', 'modify'],
  ['str_replace', 'modify'],
  ['insert', 'modify'],
  ['delete', 'delete'],
  ['view', 'read'],
]);

/** Pairs each result with its call, since a result does not name its tool. */
export class ToolCalls {
  private readonly started = new Map<unknown, Call>();
  /** A slow command goes on in its shell, and the call that reads that shell later gets its exit code. */
  private readonly commandByShell = new Map<unknown, string>();

  start(data: Json): void {
    this.started.set(data.toolCallId, callOf(data));
  }

  /** A patch names its files from `cwd`. */
  finish(data: Json, cwd: string | undefined): EntryBody[] {
    const call = this.started.get(data.toolCallId) ?? callOf({});
    this.started.delete(data.toolCallId);
    const text = asString(asObject(data.result).content) ?? asString(asObject(data.error).message) ?? '';
    const output = text.replace(HOOK_TEXT, '');
    const failed = data.success === false;
    const work = failed
      ? []
      : [...this.commandOf(call, data, output), ...answerOf(call, output), ...filesOf(call, data, cwd)];
    if (work.length > 0) return work;
    const name = call.name === 'local_shell' ? 'Shell (run by the user)' : call.name;
    return [{ kind: 'tool', name, input: inputText(call.input), output, failed }];
  }

  /** A call counts as a success whenever its command ran, so only the exit code tells a failure. */
  private commandOf({ name, input }: Call, { shellExecution }: Json, output: string): EntryBody[] {
    const args = asObject(input);
    const awaited = SHELL_READERS.includes(name) ? this.commandByShell.get(args.shellId) : undefined;
    const command = SHELLS.includes(name) ? asString(args.command) : awaited;
    if (command === undefined) return [];
    const exitCode = Number(asObject(shellExecution).exitCode ?? EXIT_LINE.exec(output)?.[1]);
    if (!Number.isInteger(exitCode)) {
      const shell = SHELL_ID.exec(output)?.[1];
      if (shell !== undefined) this.commandByShell.set(shell, command);
      return [];
    }
    this.commandByShell.delete(args.shellId);
    return [{ kind: 'command', command, output: output.replace(EXIT_LINE, ''), failed: exitCode !== 0, exitCode }];
  }
}

function inputText(input: unknown): string {
  const { command, query } = asObject(input);
  return asString(input) ?? asString(command ?? query) ?? (input === undefined ? '' : JSON.stringify(input));
}

function answerOf({ name, input }: Call, output: string): EntryBody[] {
  const text = name === 'ask_user' ? ANSWER.exec(output)?.[1] : undefined;
  const { message, question } = asObject(input);
  return text ? [{ kind: 'prompt', text, midTurn: true, question: asString(message ?? question) ?? '' }] : [];
}

function filesOf({ name, input }: Call, data: Json, cwd: string | undefined): FileEvent[] {
  const args = asObject(input);
  if (name === 'apply_patch') return patchedFiles(asString(input) ?? asString(args.input ?? args.patch) ?? '', cwd);
  const action = ACTIONS.get(name === 'str_replace_editor' ? args.command : name);
  const path = asString(args.path);
  if (action === 'read') {
    const isFolder = asObject(asObject(data.toolTelemetry).properties).viewType === 'directory';
    return path && !isFolder ? [{ kind: 'file', action, path }] : [];
  }
  const edits = asObjects(data.fileEdits).flatMap((edit): FileEvent[] => {
    const edited = asString(edit.path);
    return edited ? [{ kind: 'file', action: ACTIONS.get(edit.kind) ?? 'modify', path: edited }] : [];
  });
  // Older versions record no `fileEdits`.
  if (edits.length === 0 && action && path) edits.push({ kind: 'file', action, path });
  return edits.length === 1 ? edits.map((edit) => ({ ...edit, ...changeOf(args, data) })) : edits;
}

function changeOf(args: Readonly<Json>, { result }: Json): Partial<FileEvent> {
  const hunks = /^@@[^]*/m.exec(asString(asObject(result).detailedContent) ?? '')?.[0];
  const written = asString(args.file_text ?? args.new_str) ?? addedLines(hunks ?? '');
  return { ...(hunks !== undefined && countLines(hunks)), ...(written && { written }) };
}
