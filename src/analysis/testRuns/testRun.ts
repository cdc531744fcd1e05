import type { Note } from '../../model/entry';
import { maskPrivateKeys, maskAndClip } from '../secrets/mask';
import type { State, TestRun } from '../../model/state';
import { findTestCommand, type TestCommand } from './command';
import { readCounts, type Counts } from './counts';
import { describeFailures } from './failures';
import { printable } from '../../base/text';

const COMMAND_CHARS = 300;
/** Only the two ends of a long output are read: the first failure is near the start, and the summary is at the end. */
const HEAD_CHARS = 16_000;
const TAIL_CHARS = 48_000;

const STILL_RUNNING = /^(?:Command running in background|Process running with session ID)/m;
const SAYS_FAILED =
  /^(?:FAIL(?:ED)?\b|not ok |(?:\[\w+\] )?BUILD FAIL|npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\*|error: (?:test failed|could not compile))/m;
const SHOWS_ERROR = /^ {0,9}(?:\w*Error\b|Traceback|error(?:\[\w+\])?:|[✖✗✕×●] |FAIL )/m;
const SAYS_PASSED = /^(?:ok\b|OK\b|PASS\b|(?:\[\w+\] )?BUILD SUCCESS)|all tests passed/im;

/** The result of a command, if it ran tests and the result can be told. */
export function readTestRun(command: string, output: string, failed: boolean): TestRun | undefined {
  const test = findTestCommand(command);
  if (!test) return undefined;
  const text = maskPrivateKeys(printable(ends(output)));
  const counts = readCounts(text);
  const result = verdict(test.exit, failed, counts, text);
  if (!result) return undefined;
  // What surrounds the runner, such as a `cd`, is needed to run it again. A whole script is not.
  const shown = command.length <= COMMAND_CHARS && !command.trim().includes('\n') ? command.trim() : test.text;
  const message = result === 'fail' ? describeFailures(text, counts?.failed) : undefined;
  return { command: maskAndClip(shown, COMMAND_CHARS), result, ...counts, ...(message && { message }) };
}

function verdict(
  exit: TestCommand['exit'],
  failed: boolean,
  counts: Counts | undefined,
  text: string,
): TestRun['result'] | undefined {
  if (counts?.failed || (failed && exit === 'own')) return 'fail';
  if (counts) return exit !== 'own' && SAYS_FAILED.test(text) ? 'fail' : 'pass';
  if (SAYS_FAILED.test(text)) return 'fail';
  if (STILL_RUNNING.test(text)) return undefined;
  if (exit !== 'hidden') return failed ? 'fail' : 'pass';
  if (SHOWS_ERROR.test(text)) return 'fail';
  return SAYS_PASSED.test(text) ? 'pass' : undefined;
}

/** The text is cut between lines, so that no secret is cut in two. */
function ends(output: string): string {
  if (output.length <= HEAD_CHARS + TAIL_CHARS) return output;
  const tail = output.indexOf('\n', output.length - TAIL_CHARS);
  return output.slice(0, output.lastIndexOf('\n', HEAD_CHARS) + 1) + (tail < 0 ? '' : output.slice(tail));
}

type Tests = Pick<State, 'lastTest' | 'unresolvedTest'>;

/** The test results after one more run. A failure stays on record while the runs since have left some of its tests out. */
export function afterTest({ lastTest, unresolvedTest }: Tests, run: TestRun): Tests {
  const failure = unresolvedTest ?? (lastTest?.result === 'fail' ? lastTest : undefined);
  return { lastTest: run, unresolvedTest: failure && isNarrower(run, failure) ? failure : undefined };
}

/** Whether a run says nothing about some of another's tests: it ran fewer, or the same command on only a part. */
function isNarrower(run: TestRun, other: TestRun): boolean {
  if (run.command === other.command) return false;
  if (run.total !== undefined && other.total !== undefined) return run.total < other.total;
  return run.command.startsWith(`${other.command} `);
}

export function notedTest({ text, result, passed, failed, total, detail }: Note): TestRun {
  const failures = failed ?? (total !== undefined && passed !== undefined ? total - passed : 0);
  return {
    command: text,
    result: result ?? (failures > 0 ? 'fail' : 'pass'),
    passed,
    failed,
    total: total ?? (passed === undefined ? undefined : passed + failures),
    message: detail,
  };
}
