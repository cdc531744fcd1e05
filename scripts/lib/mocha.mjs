import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { environment, node, readJson, ROOT } from './project.mjs';

/** All that tests see of the caller's environment, so that none depends on its agents, keys or home folder. */
const PASSED_ON = /^(PATH|PATHEXT|SystemRoot|ComSpec|TMPDIR|TEMP|TMP|TERM|NO_COLOR|CI|BATON_\w+)$/i;

/** Runs mocha and returns its `{ passed, failed, skipped }`. A crash counts as one failure. */
export function mocha(args, env = {}) {
  const home = mkdtempSync(join(tmpdir(), 'baton-home-'));
  const tally = join(home, 'tally.json');
  try {
    const reporter = ['--reporter', join(ROOT, 'scripts', 'lib', 'tallyReporter.cjs')];
    const ok = node([join(ROOT, 'node_modules', 'mocha', 'bin', 'mocha.js'), ...reporter, '--forbid-only', ...args], {
      env: { ...environment(PASSED_ON), HOME: home, USERPROFILE: home, BATON_TALLY: tally, ...env },
      stdio: args.includes('--dry-run') ? ['ignore', 'ignore', 'inherit'] : 'inherit',
    });
    const counts = existsSync(tally) ? readJson(tally) : { passed: 0, failed: 0, skipped: 0 };
    return { ...counts, failed: Math.max(counts.failed, ok ? 0 : 1) };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
