/** Picks the failing tests' names and messages out of a runner's output. */
import { maskAndClip } from '../secrets/mask';

const MOST_FAILURES = 5;
const MOST_MENTIONS = 200;
const LINES_SEARCHED = 60;
const LINES_QUOTED = 4;
const LONGEST_NAME = 500;
const MESSAGE_CHARS = 400;

/** Lines that name a failing test. The name is the first group. */
const NAMES = [
  /^not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/, // TAP
  /^(?:[✖✗✕×●⨯]|\(fail\)) (?!failing tests|Console$|\d+ problems?)(.+)/, // node --test, Jest, Vitest, Bun
  /^FAIL +(\S+ > .+)/, // Vitest
  /^\d{1,3}\) (.+)/, // Mocha, RSpec, PHPUnit, ExUnit, Playwright
  /^_{3,} (.+?) _{3,}$/, // pytest
  /^(?:FAILED|ERROR) (\S+(?:::| - ).+)/, // pytest's short summary
  /^(?:--- )?(?:FAIL|ERROR): (\S+(?: \(\S+\))?)$/, // unittest, Go
  /^---- (\S+) stdout ----$/, // cargo
  /^FAIL \[.{0,20}?\] (.+)/, // nextest
  /^\[ERROR\] (\S+?)(?: --)? +Time elapsed.*<<< /, // Maven
  /^(?:test )?(\S.*?) (?:\.\.\. )?(?<!BUILD |> Task \S{1,99} )FAILED(?: \(\S+\))?$/, // Gradle, cargo, Deno
  /^Failed (\S+) \[/, // .NET
  /^\[ {2}FAILED {2}\] (\w+\.\S+)/, // GoogleTest
  /^\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout)\)/, // CTest
  /^(\S+: error: .+ : .+)/, // XCTest
];
const ANY_NAME = new RegExp(NAMES.map(({ source }) => source).join('|'));
const DURATION = / [([][\d.]+ ?m?s[)\]]$| \d+ms$/;

/** Where a message starts. */
const MESSAGE =
  /error\b|exception\b|assert\w* .*fail|expect|panick?|^E {2}|\bfail(?:ed|ure)\b|^\S+\.\w{1,4}:\d+: \S|\bwant\b|timed? ?out/i;
/** Stack frames, source excerpts, rules and a reporter's own bookkeeping. */
const NOISE =
  /^(?:at |File "|Traceback|[>❯]|\d* *\||[-=_~^⎯─.\s]*$|[#ℹ] |(?:duration_ms|type|location|failureType|exitCode|signal):|error: \|-?$|note: run with|npm (?:ERR!|error)|[+-] (?:actual|expected) [+-] |Error Message:|E$|- Expected|\+ Received|test at )/;
/** Where a message ends. */
const END =
  /^(?:at |(?:code|name|stack|failures|Stack Trace):|stack backtrace|FAIL\b|PASS\b|ok |Ran \d|Finished in|Tests?(?: Suites| Files)?:? +\d|\d+ (?:pass|fail)|=== |={5}|[⎯✔✓√])/;

export function describeFailures(output: string, failedCount = Infinity): string | undefined {
  const raw = output.split('\n');
  const lines = raw.map((line) => line.trim());
  // A name with no message is dropped once the reported number of failures is reached, since it is only a suite's name.
  const failures = namedFailures(raw, lines).filter(({ message }, index) => message || index < failedCount);
  const shown = failures.slice(0, MOST_FAILURES).map(({ name, message }) => [name, message].filter(Boolean).join(': '));
  if (failures.length > shown.length) shown.push(`and ${failures.length - shown.length} more`);
  // With no test named, the run broke before it got to one.
  if (shown.length === 0) shown.push(messageIn(lines) || said(lines.filter(isContent).slice(-LINES_QUOTED)));
  return shown.join('\n') || undefined;
}

interface Failure {
  name: string;
  message: string;
}

/** Runners name a failure several times: as it happens, with its details, and in a summary. */
function namedFailures(raw: string[], lines: string[]): Failure[] {
  const mentions = lines.flatMap((line, at) => {
    const name = line.length < LONGEST_NAME ? ANY_NAME.exec(line)?.slice(1).find(Boolean) : undefined;
    return name ? [{ name: name.replace(DURATION, ''), at }] : [];
  });
  const failures: Failure[] = [];
  mentions.slice(0, MOST_MENTIONS).forEach(({ name: first, at }, index) => {
    const end = Math.min(mentions[index + 1]?.at ?? Infinity, at + LINES_SEARCHED);
    const below = lines.slice(at + 1, end);
    if (below.includes("failureType: 'subtestsFailed'")) return;
    // Mocha spreads a name over one line for each suite, and ends it with a colon.
    const nameLines = /^\d+\) /.test(lines[at] ?? '') ? mochaNameLines(below) : 0;
    const name = said([first, ...below.slice(0, nameLines)]).replace(/:$/, '');
    const message =
      messageIn(goLog(lines, at, name)) || messageIn(below.slice(nameLines)) || indentedUnder(raw.slice(at, end));
    const known = failures.find((failure) => isSameTest(failure.name, name));
    if (!known) failures.push({ name, message });
    else if (message && (!known.message || name.length >= known.name.length)) Object.assign(known, { name, message });
    else if (known.message && name.includes('::')) known.name = name.split(' - ')[0] ?? name;
  });
  return failures.sort((a, b) => Number(!a.message) - Number(!b.message));
}

/** `go test -v` prints a test's messages before its verdict. */
function goLog(lines: string[], at: number, name: string): string[] {
  const start = lines.lastIndexOf(`=== RUN   ${name}`, at);
  if (start < 0) return [];
  const log = lines.slice(start + 1, at + 1);
  return log.slice(
    0,
    log.findIndex((line) => /^(?:===|---) /.test(line)),
  );
}

/** Reads the lines indented under a test's name, for a custom message that has none of the words in `MESSAGE`. */
function indentedUnder([name = '', ...below]: string[]): string {
  const end = below.findIndex((line) => line.trim() !== '' && line.search(/\S/) <= name.search(/\S/));
  return untilEnd(below.slice(0, end < 0 ? undefined : end).map((line) => line.trim()));
}

function mochaNameLines(below: string[]): number {
  const last = below.slice(0, 6).findIndex((line) => line === '' || line.endsWith(':'));
  return below[last]?.endsWith(':') && !/^(?:Failure|Error)/.test(below[0] ?? '') ? last + 1 : 0;
}

function isSameTest(a: string, b: string): boolean {
  const [short = '', long = ''] = [a, b]
    .map((name) => ` ${(name.split(' - ')[0] ?? name).replace(/::|[.›>\s]+/g, ' ')}`)
    .sort((x, y) => x.length - y.length);
  return long.endsWith(short);
}

const isContent = (line: string): boolean => !NOISE.test(line);

function messageIn(lines: string[]): string {
  // pytest shows the test's source first, which is full of words like "error".
  const marked = lines.filter((line) => line.startsWith('E  ')).map((line) => line.slice(1).trim());
  if (marked.length > 0) return said(marked.slice(0, LINES_QUOTED));
  const start = lines.findIndex(
    (line) => isContent(line) && !END.test(line) && MESSAGE.test(line.slice(0, MESSAGE_CHARS)),
  );
  return start < 0 ? '' : untilEnd(lines.slice(start, start + LINES_SEARCHED));
}

function untilEnd(lines: string[]): string {
  const end = lines.findIndex((line) => END.test(line));
  return said(
    lines
      .slice(0, end < 0 ? undefined : end)
      .filter(isContent)
      .slice(0, LINES_QUOTED),
  );
}

const said = (lines: string[]): string => maskAndClip(lines.join('\n'), MESSAGE_CHARS).replace(/\s+/g, ' ');
