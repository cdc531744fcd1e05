/** Finds the part of a shell command that runs tests. */
import { stepsOf } from '../../base/shell';

export interface TestCommand {
  /** The test runner and its arguments, without what surrounds them. */
  text: string;
  /** `own`: the exit code is the runner's. `shared`: a later step may have failed instead. `hidden`: it says nothing. */
  exit: 'own' | 'shared' | 'hidden';
}

/** Most commands are turned away by this alone. */
const HINT =
  /test|spec|jest|mocha|[tn]ox|unit|pest|check|verify|karma|cypress|bats|behave|cucumber|jasmine|mvn|gradle|\b(?:t|ava|tap)\b/i;

const SCRIPT = String.raw`(?:[\w-]+:)?(?:tests?|spec|e2e)(?:[:_-][\w:-]+)?`;
const OPTIONS = String.raw`(?:\S+ ){0,12}?`;
const RUNNERS = [
  /jest|vitest|mocha|_mocha|ava|tap|jasmine|bats|karma start|playwright test|cypress run|cucumber(?:-js)?|vscode-test/,
  /py\.?test|unittest|nose2|nosetests|tox|nox|behave|(?:manage\.py|django-admin|setup\.py) test/,
  /rspec|phpunit|paratest|pest|ctest|gotestsum|Invoke-Pester|cargo (?:\+\S+ )?(?:test|t|nextest run)|npm (?:t|tst)/,
  /(?:go|deno|swift|mix|dotnet|dart|flutter|bazel|bazelisk|stack|cabal|lein|meson|forge|ng|rails|artisan|hatch|zig build) test/,
  /(?:node|tsx) (?:\S+ ){0,12}?--test|(?:make|ninja) (?:-\S+ )*check|(?:run[_-]?)?tests?\.(?:sh|ps1)/,
].map(({ source }) => source);
const RUNS_TESTS = new RegExp(
  `^(?:${[
    ...RUNNERS,
    String.raw`(?:npm|pnpm|yarn|bun|composer|turbo|lerna|nx|deno task|make|just|task|rake|mise) (?:(?:-\S+|workspaces?)(?: \S+)?? ){0,6}(?:run(?:-script)? (?:-\S+ ){0,4})?${SCRIPT}`,
    String.raw`mvnw? ${OPTIONS}(?:test|verify)`,
    String.raw`(?:gradlew?|sbt|xcodebuild) ${OPTIONS}(?:[\w:-]*:)?(?:test\w*|\w+Test|check)`,
  ].join('|')})(?: |$)`,
);
const RUNS_NOTHING =
  / (?:--version|--help|-h|--list\S*|--co|--collect-only|--no-run|--dry-run|--init|-DskipTests\S*|-x test)(?: |$)/;

/** What can stand before a runner: variables, shell keywords, and programs that start another. */
const WRAPPER =
  /^(?:\w+=\S*|do|then|else|if|[{!]|(?:env|time|nice|sudo|exec|xvfb-run|cross-env|npx|pnpx|bunx|uvx|c8|nyc|node|php|python[\d.]*|py|(?:ba|z)?sh|(?:npm|pnpm|yarn|bundle) (?:exec|dlx)|(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|coverage) run|pnpm|yarn|bun)(?: (?:--(?:with|extra|group|package|project) \S+|-\S*))*|timeout(?: -\S+)* [\d.]+[smh]?|docker(?:[ -]compose)? (?:exec|run)(?: -\S+)* \S+) /;

const SHELL = /^(?:(?:ba|z|da)?sh|pwsh|powershell|cmd) (?:-\S+ )*(?:-\w*c|-Command|\/c) /i;
const MOST_WORDS = 60;

export function findTestCommand(command: string): TestCommand | undefined {
  if (!HINT.test(command)) return undefined;
  const steps = stepsOf(command);
  for (let index = steps.length - 1; index >= 0; index--) {
    const found = testIn(steps[index]?.words ?? []);
    if (!found) continue;
    const joins = steps.slice(index + 1).map((step) => step.after);
    if (joins.length === 0) return found;
    const passesFailureOn = (join: string): boolean => join === '&&' || (join === '|' && command.includes('pipefail'));
    return { ...found, exit: found.exit !== 'hidden' && joins.every(passesFailureOn) ? 'shared' : 'hidden' };
  }
  return undefined;
}

function testIn(words: string[]): TestCommand | undefined {
  const text = words.slice(0, MOST_WORDS).join(' ');
  if (!HINT.test(text)) return undefined;
  // A quoted argument is data, whatever it says.
  let rest = text.replace(/"[^"]* [^"]*"|'[^']* [^']*'/g, '_').replace(/["']/g, '');
  for (let before = ''; rest !== before; rest = rest.replace(WRAPPER, '')) {
    before = rest = rest.replace(/^[^\s=]*[\\/]/, '').replace(/^([\w-]+)(?:\.exe|\.cmd|\.bat|@\S+)(?= |$)/, '$1');
    if (SHELL.test(rest)) return testInShell(words.at(-1) ?? '');
    if (RUNS_TESTS.test(rest)) return RUNS_NOTHING.test(rest) ? undefined : { text, exit: 'own' };
  }
  return undefined;
}

const testInShell = (argument: string): TestCommand | undefined =>
  /^["']/.test(argument) ? findTestCommand(argument.slice(1, -1)) : undefined;
