import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { environment, readJson, ROOT } from './project.mjs';
import { run } from './run.mjs';

const MOCHA = join(ROOT, 'node_modules', 'mocha', 'bin', 'mocha.js');
const REPORTER = join(ROOT, 'scripts', 'lib', 'tallyReporter.cjs');

/** All that tests see of the caller's environment, so that none depends on its agents, keys or home folder. */
const PASSED_ON = /^(PATH|PATHEXT|SystemRoot|ComSpec|TMPDIR|TEMP|TMP|TERM|NO_COLOR|CI|BATON_\w+)$/i;

/** Node's arguments for a run of mocha that writes its counts to the file which `BATON_TALLY` names. */
export const mochaCommand = (args) => [MOCHA, '--reporter', REPORTER, '--forbid-only', ...args];

/** Reads that file. A crash counts as one failure. */
export function countsOf(tally, ok) {
  const counts = existsSync(tally) ? readJson(tally) : { passed: 0, failed: 0, skipped: 0 };
  return { ...counts, failed: Math.max(counts.failed, ok ? 0 : 1) };
}

/** Runs mocha and resolves with its `{ passed, failed, skipped }`. */
export async function mocha(args, print, variables = {}, node = process.execPath) {
  const home = mkdtempSync(join(tmpdir(), 'baton-home-'));
  const tally = join(home, 'tally.json');
  try {
    const env = { ...environment(PASSED_ON), HOME: home, USERPROFILE: home, BATON_TALLY: tally, ...variables };
    return countsOf(tally, await run(node, mochaCommand(args), { print, env }));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** The same, several files at once. Mocha ends its workers before they have deleted their sandboxes, so this does. */
export async function mochaInParallel(args, print, node) {
  // Mocha's own default leaves one core free, which on two cores is no parallel run at all.
  const jobs = Math.min(availableParallelism(), 8);
  const sandboxes = mkdtempSync(join(tmpdir(), 'baton-run-'));
  try {
    return await mocha([...args, '--parallel', '--jobs', String(jobs)], print, { BATON_SANDBOXES: sandboxes }, node);
  } finally {
    rmSync(sandboxes, { recursive: true, force: true, maxRetries: 5 });
  }
}
