const { writeFileSync } = require('node:fs');
const process = require('node:process');
const { reporters } = require('mocha');

/** Mocha's usual report, plus its counts in the file named by BATON_TALLY. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      writeFileSync(process.env.BATON_TALLY, JSON.stringify({ passed, failed, skipped }));
    });
  }
};
