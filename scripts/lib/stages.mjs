import { findBrowser } from './browser.mjs';
import { findCodeServer } from './codeServer.mjs';
import { mocha, mochaInParallel } from './mocha.mjs';
import { Missing } from './project.mjs';
import { run } from './run.mjs';
import { packageLastBuild, VSIX } from './vsix.mjs';

/** By folder, patterns for the full titles that `npm run test:long` runs. `npm test` runs all the others. */
const LONG = {
  unit: ['@long'],
  cli: ['@long'],
  editor: ['@long', '^the timeline (?!of a long session)', '^connecting agents in the editor (?!takes a new user)'],
};

/** The stages by name. Each takes a function that prints, and resolves with its counts. */
export function stagesOf({ long }) {
  const side = long ? [] : ['--invert'];
  const testsIn = (folder) => [`test/${folder}/**/*.test.ts`, '--grep', LONG[folder].join('|'), ...side];
  const checks = { lint: (print) => check('lint', print), types: (print) => check('types', print) };
  return {
    ...(long ? {} : checks),
    unit: (print) => mochaInParallel(testsIn('unit'), print),
    cli: (print) => mochaInParallel(testsIn('cli'), print),
    editor: (print) => editorTests(testsIn('editor'), print),
  };
}

async function check(name, print) {
  const ok = await run('npm', ['run', '--silent', name], { print });
  return { failed: ok ? 0 : 1 };
}

async function editorTests(args, print) {
  const missing = missingForEditor();
  if (missing.length === 0) return mocha(args, print, { BATON_VSIX: await packageLastBuild(VSIX) });
  const { passed, failed, skipped } = await mocha(['--dry-run', ...args], () => undefined);
  return { failed, skipped: passed + skipped, missing };
}

function missingForEditor() {
  return [findCodeServer, findBrowser].flatMap((find) => {
    try {
      find();
      return [];
    } catch (error) {
      if (error instanceof Missing) return [error.message];
      throw error;
    }
  });
}
