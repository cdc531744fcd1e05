/** Reads how many tests passed and failed from a runner's summary. */

export interface Counts {
  passed?: number;
  failed: number;
  total?: number;
}

interface Summary {
  /** Every line that matches is added up: a workspace prints one summary for each package. */
  lines: RegExp;
  /** "Failed: 1" as opposed to "1 failed". */
  labelFirst?: boolean;
  /** The runner repeats its summary for each level of suite. */
  lastOnly?: boolean;
}

/** The first that matches decides. */
const SUMMARIES: Summary[] = [
  { lines: /^[#ℹ] (?:tests|pass|fail|cancelled) +\d+$/gm, labelFirst: true }, // node --test, tape
  { lines: /^ {0,9}Tests:? +\d+ [a-z].*/gm }, // Jest, Vitest, Pest
  { lines: /^ {0,9}Summary \[.*/gm }, // nextest
  { lines: /^test result: .*/gm }, // cargo
  { lines: /Tests run: \d+, Failures: \d+, Errors: \d+(?:, Skipped: \d+)?$/gm, labelFirst: true }, // Maven
  { lines: /^(?:(?:Passed|Failed)! +-|Test summary:|Tests: \d+,) .*/gm, labelFirst: true }, // .NET, PHPUnit
  { lines: /^Ran \d+ tests? in .*|^(?:FAILED|OK) \((?:[a-z]+=|\d+ tests?,).*/gm }, // unittest, PHPUnit
  { lines: /^\d+% tests passed, .*/gm }, // CTest
  { lines: /^\s{0,9}Executed \d+ tests?, .*/gm, lastOnly: true }, // XCTest
  { lines: /^(?:\d+ doctests?, )?\d+ (?:examples?|runs|specs?|tests?)(?: completed)?, \d+ .*/gm }, // RSpec, Minitest, ExUnit, Gradle
  { lines: /^(?:=+ | {0,9}|(?:ok|FAILED) \| )\d+ (?:pass(?:ed|ing)?|fail(?:ed|ing)?|errors? in \d)\b.*/gm }, // pytest, Mocha, Bun, Deno
  { lines: /^.{0,40}?\b\d+ (?:tests? )?(?:passed|failed), \d+ (?:tests? )?(?:passed|failed)\b.*/gm, lastOnly: true },
];

const LABELS = {
  passed: /^(?:pass(?:ed|ing)?|succeeded)$/,
  failed: /^(?:fail(?:ed|ing|ures?)?|errors?|cancelled)$/,
  skipped: /^(?:skip(?:ped|s)?|ignored|pending|todo|excluded|xfailed)$/,
  total: /^(?:total|(?:doc)?tests?|run|runs|examples?|specs?|of)$/,
};

const NUMBER_FIRST =
  /\b(?<count>\d{1,9}) (?:tests? (?=passed|failed))?(?<label>[a-z]+)|(?<label2>[a-z]+(?==)|(?<=out )of)[= ](?<count2>\d{1,9})/g;
const LABEL_FIRST = /\b(?<label>[a-z]+):? +(?<count>\d{1,9})/g;

export function readCounts(output: string): Counts | undefined {
  for (const { lines, labelFirst, lastOnly } of SUMMARIES) {
    const found = output.match(lines);
    if (found) return addUp(found.slice(lastOnly ? -1 : 0).join('\n'), labelFirst ? LABEL_FIRST : NUMBER_FIRST);
  }
  return countGoTests(output);
}

function addUp(summary: string, pairs: RegExp): Counts {
  const numbers = [...summary.toLowerCase().matchAll(pairs)].map(({ groups = {} }) => ({
    label: groups.label ?? groups.label2 ?? '',
    count: Number(groups.count ?? groups.count2),
  }));
  const sum = (labels: RegExp): number | undefined =>
    numbers.reduce<number | undefined>(
      (all, { label, count }) => (labels.test(label) ? (all ?? 0) + count : all),
      undefined,
    );
  const failed = sum(LABELS.failed) ?? 0;
  const skipped = sum(LABELS.skipped) ?? 0;
  const total = sum(LABELS.total);
  const passed = sum(LABELS.passed) ?? Math.max((total ?? 0) - failed - skipped, 0);
  return { passed, failed, total: total ?? passed + failed + skipped };
}

/** Go prints no totals, and names the tests that passed only with `-v`. */
function countGoTests(output: string): Counts | undefined {
  const passed = output.match(/^--- PASS: /gm)?.length;
  const failed = output.match(/^--- FAIL: /gm)?.length ?? 0;
  if (passed === undefined) return failed > 0 ? { failed } : undefined;
  return { passed, failed, total: passed + failed };
}
