import { findBrowser } from './browser.mjs';
import { findCodeServer, findSqliteNode } from './codeServer.mjs';
import { mocha, mochaInParallel } from './mocha.mjs';
import { Missing } from './project.mjs';
import { run } from './run.mjs';
import { packageLastBuild, VSIX } from './vsix.mjs';

/** By folder, patterns for the full titles that `npm run test:long` runs. `npm test` runs all the others. */
const LONG = {
  unit: ['@long'],
  cli: ['@long'],
  databases: ['@long'],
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
    databases: (print) => databaseTests(testsIn('databases'), print),
    editor: (print) => editorTests(testsIn('editor'), print),
  };
}

async function check(name, print) {
  const ok = await run('npm', ['run', '--silent', name], { print });
  return { failed: ok ? 0 : 1 };
}

function databaseTests(args, print) {
  const missing = missingOf([findSqliteNode]);
  return missing.length === 0 ? mochaInParallel(args, print, findSqliteNode()) : skip(args, missing);
}

async function editorTests(args, print) {
  const missing = missingOf([findCodeServer, findBrowser]);
  return missing.length === 0 ? mocha(args, print, { BATON_VSIX: await packageLastBuild(VSIX) }) : skip(args, missing);
}

async function skip(args, missing) {
  const { passed, failed, skipped } = await mocha(['--dry-run', ...args], () => undefined);
  return { failed, skipped: passed + skipped, missing };
}

function missingOf(finders) {
  return finders.flatMap((find) => {
    try {
      find();
      return [];
    } catch (error) {
      if (error instanceof Missing) return [error.message];
      throw error;
    }
  });
}
