import { asArray, asObject, asObjects, asString, isObject, type Json } from '../../../../base/json';
import { lineCount } from '../../../../base/text';
import type { EntryBody, FileEvent } from '../../../../model/entry';
import { patchedFiles } from '../../../patch';
import { objectIn } from '../../../readers/documents';
import { commandsIn, QUESTION_TOOL, SUBMIT_TOOL, type Call, type Result } from './messages';

const EXIT_CODE = /^Command exited with code (-?\d+)/;
const EXIT_LINE = /^\[Command exited with code -?\d+\]\n?/;
const STILL_RUNNING = '[Command is still running';
const LINE_RANGE = /:\d+-(?:\d+|EOF)?$/;

/** What one of a call's operations came to. Cline's own tools answer with one or a list of these. */
interface Outcome {
  query: string;
  output: string;
  error: string;
  failed: boolean;
}

/** Gives the entries of a call that has its result. */
export function workOf({ name, input }: Call, result: Result): EntryBody[] {
  const outcomes = outcomesOf(result);
  const args = asObject(input);
  const asTool = (outcome: Outcome, given = input === undefined ? '' : JSON.stringify(input)): EntryBody => {
    const output = [outcome.output, outcome.error].filter(Boolean).join('\n');
    return { kind: 'tool', name, input: given, output, failed: outcome.failed };
  };
  if (name === 'run_commands') {
    const commands = commandsIn(input);
    return outcomes.map((outcome, index) => {
      // A result quotes only the start of a long command, and a refusal answers all commands at once.
      const command = commands.length === outcomes.length ? commands[index] : outcome.query || commands.join('\n');
      return commandOf(command ?? '', outcome) ?? asTool(outcome, command);
    });
  }
  return outcomes.flatMap((outcome): EntryBody | EntryBody[] => {
    const { query, output, failed } = outcome;
    if (failed) return asTool(outcome);
    if (name === 'read_files' && query) return { kind: 'file', action: 'read', path: query.replace(LINE_RANGE, '') };
    if (name === 'editor' && typeof args.path === 'string') return changeOf(args.path, args, output);
    if (name === SUBMIT_TOOL && typeof args.summary === 'string') return { kind: 'reply', text: args.summary };
    if (name === QUESTION_TOOL && output !== '')
      return { kind: 'prompt', text: output, midTurn: true, question: asString(args.question) ?? '' };
    const patched = name === 'apply_patch' ? patchedFiles(asString(args.input ?? input) ?? '', undefined) : [];
    return patched.length > 0 ? patched : asTool(outcome);
  });
}

function outcomesOf({ content, isError }: Result): Outcome[] {
  const items = typeof content === 'string' ? [objectIn(content)] : asObjects(isObject(content) ? [content] : content);
  const own = items.filter(({ success, error }) => typeof success === 'boolean' || (isError && error !== undefined));
  if (own.length === 0) return [{ query: '', output: textOf(content), error: '', failed: isError }];
  return own.map(({ query, result, error, success }) => ({
    query: asString(query) ?? '',
    output: textOf(result),
    error: textOf(error),
    failed: isError || success !== true,
  }));
}

/** An image among the blocks is left out. */
function textOf(content: unknown): string {
  if (isObject(content)) return JSON.stringify(content);
  return (
    asString(content) ??
    asArray(content)
      .flatMap((block) => asString(asObject(block).text) ?? [])
      .join('\n')
  );
}

/** Gives undefined for a command that did not run to its end. */
function commandOf(command: string, { query, output, error, failed }: Outcome): EntryBody | undefined {
  const code = failed ? EXIT_CODE.exec(error)?.[1] : '0';
  if (code === undefined || query === '' || output.includes(STILL_RUNNING)) return undefined;
  return { kind: 'command', command, output: output.replace(EXIT_LINE, ''), failed, exitCode: Number(code) };
}

function changeOf(path: string, args: Readonly<Json>, output: string): FileEvent {
  const written = asString(args.new_text) ?? '';
  const action = output.startsWith('File created') ? 'create' : 'modify';
  const [added, removed] = [/^\+\d+: /gm, /^-\d+: /gm].map((line) => output.match(line)?.length ?? 0);
  const counts = output.includes('```diff') ? { added, removed } : { added: lineCount(written), removed: 0 };
  return { kind: 'file', action, path, ...counts, ...(written && { written }) };
}
