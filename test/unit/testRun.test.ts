import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { readTestRun } from '../../src/analysis/testRuns/testRun';
import { fakeSecrets, seededRandom } from '../support/secrets';

/** What the real runners printed for three tests, of which "rounds the total" expects 1100 and gets 1099. */
const RECORDED = join(__dirname, '../fixtures/test-runners');
const recorded = (file: string) => readFileSync(join(RECORDED, file), 'utf8');

const TEST_COMMANDS = [
  'npm test',
  'npm t',
  'npm run test:unit -- --grep cart',
  'npm -w packages/api run -s test',
  'pnpm --filter web test',
  'pnpm vitest run',
  'yarn workspace api test',
  'bun test',
  'node --import tsx --test test/',
  'npx -y jest@29 cart',
  'node --experimental-vm-modules node_modules/.bin/jest',
  './node_modules/.bin/mocha',
  'cd "my shop" && CI=1 NAME="a b" npm test 2>&1',
  '(cd api; timeout 60 go test ./...)',
  'python3 -m pytest -x',
  'uv run --with httpx pytest',
  'poetry run python -m unittest discover',
  '.venv/bin/pytest',
  'python manage.py test',
  'cargo +nightly test',
  'cargo nextest run',
  './mvnw -q clean verify',
  './gradlew :app:testDebugUnitTest',
  'dotnet.exe test',
  'bundle exec rspec',
  'php vendor/bin/phpunit',
  'ctest --output-on-failure',
  'swift test',
  'mix test',
  'make -j4 test',
  `/bin/bash -lc 'cd api && npm test'`,
  'docker compose exec -T web pytest',
  "cat > a.js <<'END'\nit's here\nEND\nnpm test",
];

const OTHER_COMMANDS = [
  'cat test.js',
  'grep -r pytest .',
  'ls test',
  'test -f package.json',
  'npm install jest',
  'pnpm add -D vitest',
  'pip install pytest',
  'npm run build',
  'pytest --version',
  'cargo test --no-run',
  'mvn verify -DskipTests',
  'git commit -m "fix; npm test passes"',
  'echo npm test',
  'cat > run.sh <<END\nnpm test\nEND',
  'node scripts/latest.js',
];

/** Written from memory of each runner's format, not recorded. */
const SUMMARIES = {
  maven:
    '[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0',
  gradle: '3 tests completed, 1 failed',
  dotnet: 'Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 9 ms',
  rspec: '3 examples, 1 failure',
  minitest: '3 runs, 9 assertions, 1 failures, 0 errors, 0 skips',
  phpunit: 'Tests: 3, Assertions: 9, Failures: 1.',
  ctest: '67% tests passed, 1 tests failed out of 3',
  xctest: '\t Executed 1 test, with 1 failure (0 unexpected)\n\t Executed 3 tests, with 1 failure (0 unexpected)',
  mix: '3 tests, 1 failure',
  nextest: '     Summary [   0.004s] 3 tests run: 2 passed, 1 failed, 0 skipped',
  bun: ' 2 pass\n 1 fail\n 3 expect() calls',
  deno: 'FAILED | 2 passed | 1 failed (9ms)',
  'cargo, two crates': 'test result: ok. 2 passed; 0 failed;\ntest result: FAILED. 0 passed; 1 failed;',
};

describe('test runs', () => {
  it('knows a test command', () => {
    assert.deepEqual(
      TEST_COMMANDS.filter((command) => readTestRun(command, '', false)?.result !== 'pass'),
      [],
    );
  });

  it('passes over other commands', () => {
    assert.deepEqual(
      OTHER_COMMANDS.filter((command) => readTestRun(command, '1 failed', true)),
      [],
    );
  });

  for (const file of readdirSync(RECORDED)) {
    it(`reads the counts and the failure in ${file}, with no exit code to go by`, () => {
      const { message, ...run } = readTestRun('make test | cat', recorded(file), false);
      assert.deepEqual(run, { command: 'make test | cat', result: 'fail', passed: 2, failed: 1, total: 3 });
      assert.match(message, /^.*rounds.?the.?total.*: (?=.*1099)(?=.*1100).*$/i);
    });
  }

  for (const [runner, output] of Object.entries(SUMMARIES)) {
    it(`reads the counts of ${runner}`, () => {
      const { passed, failed, total } = readTestRun('make test', output, true);
      assert.deepEqual([passed, failed, total], [2, 1, 3]);
    });
  }

  it('reads through colours and Windows line ends', () => {
    const coloured = recorded('jest.txt').replaceAll('\n', '\x1b[0m\r\n\x1b[31m');
    assert.deepEqual(readTestRun('jest', coloured, true), readTestRun('jest', recorded('jest.txt'), true));
  });

  it("lets the output decide where the exit code is not the runner's", () => {
    const result = (command, output, failed) => readTestRun(command, output, failed)?.result;
    assert.equal(result('npm test | grep passing', '  3 passing', true), 'pass');
    assert.equal(result('npm test && npm run lint', '  3 passing\nlint: 2 problems', true), 'pass');
    assert.equal(result('npm test || true', 'npm error Lifecycle script failed', false), 'fail');
    assert.equal(result('go test ./... | tail -1', 'ok  \tshop\t0.1s', false), 'pass');
    assert.equal(result('npm test | tail -1', 'Duration 3s', false), undefined);
    assert.equal(result('npm test > log &', '', false), undefined);
    assert.equal(result('npm test', 'Command running in background with ID: b1', false), undefined);
    assert.equal(result('npm test', '  3 passing\nCoverage is too low', true), 'fail');
  });

  it('quotes the error of a run that never reached a test', () => {
    const output = "> mocha\n\nError: Cannot find module './cart'\n    at Module._load (node:internal)\n";
    assert.equal(readTestRun('npm test', output, true).message, "Error: Cannot find module './cart'");
  });

  it("quotes a message in the test's own words", () => {
    assert.equal(readTestRun('npm test', '✖ totals\n  one cent short\n✔ tax', true).message, 'totals: one cent short');
  });

  it('names a few of many failures, and finds the summary of a huge output', () => {
    const failures = Array.from({ length: 30 }, (_, n) => `not ok ${n} - case ${n}\n  error: 'boom ${n}'\n`).join('');
    const run = readTestRun('node --test', `${failures}${'log line\n'.repeat(500_000)}# pass 1\n# fail 30\n`, true);
    assert.equal(run.total, 31);
    assert.match(run.message, /^case 0: error: 'boom 0'\n(.+\n){4}and 25 more$/);
  });

  it('masks the command and the message', () => {
    const { text, value } = fakeSecrets(seededRandom(3))[0];
    const run = readTestRun(`KEY=${text} npm test`, `Error: ${'x '.repeat(190)}${text}`, true);
    assert.ok(!JSON.stringify(run).includes(value.slice(0, 4)));
  });

  it('takes any command and any output', () => {
    const shell = fc.array(fc.constantFrom(...'"\'\\|&;()\n ', 'npm test', 'sh -c ', '<<A', 'A', 'env ', 'x/'));
    fc.assert(
      fc.property(shell, fc.string({ unit: 'binary' }), fc.boolean(), (parts, output, failed) => {
        const run = readTestRun(parts.join(''), output, failed);
        assert.ok(run === undefined || parts.includes('npm test'));
      }),
      { seed: 7, numRuns: 1000 },
    );
    for (const unit of ['"', 'a ', '-a ', '<<A\n', ' ', '_', '1 ', '\\']) {
      const long = unit.repeat(60_000);
      assert.equal(readTestRun(`npm test; npm ${long}`, `FAIL\n${long.slice(0, 60_000)}!`, true).result, 'fail');
    }
  });
});
