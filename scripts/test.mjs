// npm test [-- STAGE…]: every stage, or those named. The last line adds them up.
import { mocha } from './lib/mocha.mjs';
import { build, Missing, npm, script } from './lib/project.mjs';

const filesOf = (folder) => `test/${folder}/**/*.test.ts`;
const check = (name) => ({ failed: npm('run', '--silent', name) ? 0 : 1 });

const STAGES = {
  lint: () => check('lint'),
  types: () => check('types'),
  unit: () => mocha([filesOf('unit')]),
  cli: () => mocha([filesOf('cli')]),
  editor: editorTests,
};

async function editorTests() {
  const missing = await missingForEditor();
  if (missing.length > 0) {
    const { passed, failed, skipped } = mocha(['--dry-run', filesOf('editor')]);
    return { failed, skipped: passed + skipped, missing };
  }
  const { packageVsix } = await import('./lib/vsix.mjs');
  return mocha([filesOf('editor')], { BATON_VSIX: await packageVsix() });
}

async function missingForEditor() {
  const { findCodeServer } = await import('./lib/codeServer.mjs');
  const { findBrowser } = await import('./lib/browser.mjs');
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

await script(async (named) => {
  const unknown = named.find((name) => !Object.hasOwn(STAGES, name));
  if (unknown) throw new Error(`No stage is called "${unknown}". Choose from: ${Object.keys(STAGES).join(', ')}.`);
  build();

  const results = [];
  for (const name of named.length > 0 ? named : Object.keys(STAGES)) {
    console.log(`\n== ${name} ==`);
    results.push({ name, ...(await STAGES[name]()) });
  }

  console.log();
  const missing = results.flatMap((result) => result.missing ?? []);
  const incomplete = missing.length > 0 && process.env.CI === 'true';
  if (missing.length > 0) {
    console.log(`The editor tests were skipped${incomplete ? ', which is a failure with CI=true' : ''}:`);
    for (const message of missing) console.log(`- ${message}`);
  }
  const broken = results.filter((result) => result.failed > 0).map((result) => result.name);
  if (broken.length > 0) console.log(`Failed: ${broken.join(', ')}`);
  const total = (count) => results.reduce((sum, result) => sum + (result[count] ?? 0), 0);
  const failed = total('failed') + Number(incomplete);
  console.log(`${total('passed')} passed, ${failed} failed, ${total('skipped')} skipped`);
  return failed > 0 ? 1 : 0;
});
