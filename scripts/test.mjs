// npm test [-- STAGE…]: every stage, or those named. The last line adds them up.
// npm run test:long [-- STAGE…]: the same for the tests that `npm test` leaves out.
// npm test -- FILE… [MOCHA OPTION…]: all the tests of those files, the long ones too.
import { build, script } from './lib/project.mjs';

const printNow = (text) => process.stdout.write(text);
const secondsSince = (start) => `${Math.round((performance.now() - start) / 1000)} s`;

/** The stages that the arguments ask for, as `[name, run]`. */
async function chooseStages(args) {
  const { mocha } = await import('./lib/mocha.mjs');
  const { stagesOf } = await import('./lib/stages.mjs');
  const named = args.filter((argument) => argument !== '--long');
  if (named[0]?.endsWith('.ts')) {
    const { findSqliteNode } = await import('./lib/codeServer.mjs');
    const node = named.some((name) => /test.databases/.test(name)) ? findSqliteNode() : undefined;
    return [['files', (print) => mocha([...named, '--fail-zero'], print, {}, node)]];
  }

  const stages = stagesOf({ long: args.includes('--long') });
  const known = Object.keys(stages);
  const unknown = named.find((name) => !known.includes(name));
  if (unknown) throw new Error(`No stage is called "${unknown}". Name a test file, or any of: ${known.join(', ')}.`);
  return Object.entries(stages).filter(([name]) => named.length === 0 || named.includes(name));
}

/** Runs stages one after another. With `hold`, each one's output waits for its end, so that two never mix. */
async function runInTurn(stages, { hold }) {
  const results = [];
  for (const [name, run] of stages) {
    const start = performance.now();
    const held = [];
    const print = hold ? (text) => held.push(text) : printNow;
    print(`\n== ${name} ==\n`);
    const counts = await run(print);
    printNow(held.join(''));
    results.push({ name, time: secondsSince(start), ...counts });
  }
  return results;
}

/** The editor's tests take turns in one editor and often wait for it, so the other stages run beside them. */
async function runAll(stages) {
  const editor = stages.filter(([name]) => name === 'editor');
  const others = stages.filter(([name]) => name !== 'editor');
  const hold = editor.length > 0 && others.length > 0;
  const results = await Promise.all([runInTurn(others, { hold }), runInTurn(editor, { hold })]);
  return results.flat();
}

/** Prints the summary, and returns the exit code. */
function report(results) {
  const times = results.map(({ name, time }) => `${name} ${time}`);
  console.log(`\nTime: ${times.join(', ')}; in all ${secondsSince(0)}`);
  const missing = results.flatMap((result) => result.missing ?? []);
  const incomplete = missing.length > 0 && process.env.CI === 'true';
  if (missing.length > 0) {
    console.log(`The tests that need the editor were skipped${incomplete ? ', which is a failure with CI=true' : ''}:`);
    for (const message of missing) console.log(`- ${message}`);
  }
  const broken = results.filter((result) => result.failed > 0).map((result) => result.name);
  if (broken.length > 0) console.log(`Failed: ${broken.join(', ')}`);
  const total = (count) => results.reduce((sum, result) => sum + (result[count] ?? 0), 0);
  const failed = total('failed') + Number(incomplete);
  console.log(`${total('passed')} passed, ${failed} failed, ${total('skipped')} skipped`);
  return failed > 0 ? 1 : 0;
}

await script(async (args) => {
  const stages = await chooseStages(args);
  build();
  return report(await runAll(stages));
});
