import type { EntryBody, Todo } from '../../../model/entry';
import { asObject, asString } from '../../../base/json';
import { patchedFiles } from '../../patch';
import { objectIn } from '../../readers/documents';
import { textOf, type Row } from './rows';
import { Script, todosOf } from './script';
import { commandText, pathFrom } from '../../commandParts';
import { answersIn, objectiveIn } from './speech';

export const QUESTION_TOOL = 'request_user_input';
export const GOAL_TOOL = 'create_goal';
const CALL_TYPES = ['function_call', 'custom_tool_call', 'local_shell_call'];
const SHELL_TOOLS = ['shell', 'shell_command', 'exec_command', 'container.exec', 'local_shell'];
/** Tools that only start a process or wait for one. Its item comes when it ends, which may be many calls later. */
const PROCESS_TOOLS = [...SHELL_TOOLS, 'write_stdin', 'wait'];
const FAILURE =
  /^(?:Script (?:failed|error)|apply_patch verification failed|(?:\w+ ){0,2}(?:failed|rejected|error)\b|aborted|unsupported)/i;
const PLAIN_READ = /^(?:cat|nl -ba|sed -n '?\d+,\d+p'?) ([\w./][\w./-]*)$/;

export interface Call {
  id: string;
  /** For a script that calls one tool, that tool's. */
  name: string;
  input: string;
  command?: string;
  folder?: string;
  plan?: Todo[];
  /** The running process that it writes to or polls. */
  process?: string;
}

export const isCall = (row: Row): boolean => CALL_TYPES.includes(row.type);

export const answeredCall = ({ type, payload }: Row): string | undefined =>
  type.endsWith('_call_output') ? asString(payload.call_id) : undefined;

export function callOf({ payload }: Row): Call {
  const id = asString(payload.call_id) ?? '';
  const name = asString(payload.name) ?? 'local_shell';
  const input = asString(payload.input) ?? asString(payload.arguments) ?? '';
  if (name === 'exec') {
    const script = new Script(input);
    const [only, ...others] = new Set(script.tools().filter((tool) => tool !== 'update_plan'));
    return {
      id,
      name: (others.length === 0 && only) || name,
      input,
      command: script.property('cmd'),
      plan: script.plan(),
    };
  }
  const args = payload.action === undefined ? objectIn(input) : asObject(payload.action);
  return {
    id,
    name,
    input: name === 'apply_patch' ? (asString(args.input) ?? input) : input,
    command: SHELL_TOOLS.includes(name) ? commandText(args.cmd ?? args.command) : undefined,
    folder: asString(args.workdir) ?? asString(args.working_directory),
    plan: name === 'update_plan' && Array.isArray(args.plan) ? todosOf(args.plan) : undefined,
    process: typeof args.session_id === 'number' ? String(args.session_id) : undefined,
  };
}

/** The goal that a row sets. The model can set one too, with a tool that it calls directly or from a script. */
export function goalIn(row: Row): string | undefined {
  const { name, input, arguments: args } = row.payload;
  if (name === GOAL_TOOL) return asString(objectIn(textOf(args)).objective)?.trim();
  const script = name === 'exec' ? textOf(input) : '';
  return script.includes(`tools.${GOAL_TOOL}`) ? new Script(script).property('objective')?.trim() : objectiveIn(row);
}

/** Pairs calls with their outputs. A call is held only until it is answered or its turn ends. */
export class Calls {
  private readonly pending = new Map<string, Call>();
  private readonly processes = new Map<string, Call>();

  start(call: Call): EntryBody[] {
    this.pending.set(call.id, call);
    return call.plan ? [{ kind: 'plan', todos: call.plan }] : [];
  }

  /** Forgets the pending call that a finished item describes, because the call's output would add nothing. */
  explain(itemId: unknown): void {
    if (typeof itemId !== 'string' || this.pending.delete(itemId) || !itemId.startsWith('exec-')) return;
    // A script's items do not carry the call's id, so they are matched to the latest pending call. A script that also
    // runs a command stays pending, because its output may say more.
    const script = [...this.pending.values()].at(-1);
    if (script && script.command === undefined) this.pending.delete(script.id);
  }

  finish(id: string, row: Row): EntryBody[] {
    const call = this.pending.get(id);
    this.pending.delete(id);
    if (!call) return [];
    const outcome = outcomeOf(textOf(row.payload.output) || textOf(asObject(row.payload.output).content));
    const { output, failed } = outcome;
    const answers = call.name === QUESTION_TOOL ? answersIn(call.input, output) : [];
    if (answers.length > 0) return answers;
    const asTool: EntryBody[] = [{ kind: 'tool', name: call.name, input: call.command ?? call.input, output, failed }];
    if (!failed && call.plan && call.command === undefined) return [];
    if (row.layout !== 'items') return this.workWithoutItems(call, outcome) ?? asTool;
    const itemFollows = call.command !== undefined || PROCESS_TOOLS.includes(call.name);
    const ran = !failed || outcome.exitCode !== undefined;
    return itemFollows && (ran || output.startsWith('aborted')) ? [] : asTool;
  }

  endTurn(): void {
    this.pending.clear();
  }

  private workWithoutItems(answered: Call, { output, failed, exitCode, process }: Outcome): EntryBody[] | undefined {
    const call = this.processes.get(answered.process ?? '') ?? answered;
    const { command, folder } = call;
    if (process !== undefined) {
      this.processes.set(process, call);
      return [];
    }
    if (answered.process !== undefined) this.processes.delete(answered.process);
    const patch = call.name === 'apply_patch' ? call.input : command?.match(/\bapply_patch\b/) && command;
    const files = patch ? patchedFiles(patch, folder) : [];
    if (files.length > 0) return exitCode === 0 || output.startsWith('Success.') ? files : undefined;
    if (command === undefined || exitCode === undefined) return undefined;
    const read = failed ? undefined : PLAIN_READ.exec(command)?.[1];
    if (read !== undefined) return [{ kind: 'file', action: 'read', path: pathFrom(folder, read) }];
    return [{ kind: 'command', command, output, failed, exitCode }];
  }
}

interface Outcome {
  output: string;
  failed: boolean;
  exitCode?: number;
  /** The id of the process, if it is still running. */
  process?: string;
}

/** An output is some lines of header and then the text, or JSON with the exit code, or both, or a bare message. */
function outcomeOf(text: string): Outcome {
  const header = /^(?:.*\n){1,8}?Output:\n/.exec(text.slice(0, 1000))?.[0] ?? '';
  const result = objectIn(!header || header.startsWith('Script ') ? text.slice(header.length).trim() : '');
  const code = result.exit_code ?? asObject(result.metadata).exit_code;
  if (typeof code === 'number') return { output: textOf(result.output), failed: code !== 0, exitCode: code };
  const exit = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  return {
    output: text.slice(header.length),
    failed: exit === undefined ? FAILURE.test(text) : exit !== '0',
    exitCode: exit === undefined ? undefined : Number(exit),
    process: /^Process running with session ID (\d+)/m.exec(header)?.[1],
  };
}
