import { ClaudeTranscript, CodexTranscript } from './transcripts.mjs';

const DAY_MINUTES = 24 * 60;

/** The start of a test file that imports `names` from `src/<module>.js`. */
export const testHeader = (names, module) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${names} } from '../src/${module}.js';
`;

export const testCase = (title, check) => `\ntest('${title}', () => {\n  ${check};\n});\n`;

/** Finished sessions of earlier days, as a new user of Baton already has them. */
export async function writeHistory(project, home) {
  const tour = new ClaudeTranscript(project, home, 40 * DAY_MINUTES);
  tour.prompt('I am new to this code. How is a ride priced?');
  tour.title('How a ride is priced');
  tour.read('src/fares.js');
  tour.finish('A ride costs 100 cents to unlock, plus 15 cents a minute. Nothing rounds the result yet.');

  const rounding = new ClaudeTranscript(project, home, 3 * DAY_MINUTES + 30);
  rounding.prompt('A receipt shows 122.5 cents. Bill by the started minute, and add a test.');
  rounding.title('Bill by the started minute');
  rounding.read('src/fares.js');
  rounding.change('src/fares.js', 'Math.ceil(seconds / 60)', '(seconds / 60)');
  const started = testCase('bills a started minute in full', 'assert.equal(rideFare(90), 130)');
  rounding.change('test/fares.test.js', testHeader('dayTotal, rideFare', 'fares') + started);
  await rounding.test('test/fares.test.js');
  rounding.finish('Fares are now whole cents: a 90-second ride is billed as two minutes.');

  const receipts = new CodexTranscript(project, home, DAY_MINUTES + 30);
  receipts.prompt('Format amounts on receipts as euros with two decimals.');
  receipts.title('Show receipts in euros');
  receipts.say('I will keep cents everywhere and convert only for display.');
  receipts.change('src/receipt.js', 'export const euros = (cents) => `€${(cents / 100).toFixed(2)}`;\n');
  const decimals = testCase('shows two decimals', "assert.equal(euros(130), '€1.30')");
  receipts.change('test/receipt.test.js', testHeader('euros', 'receipt') + decimals);
  await receipts.test('test/receipt.test.js');
  receipts.finish('Added `euros()` in `src/receipt.js`, with a passing test.');
}
