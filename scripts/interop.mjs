// npm run test:interop [NAME…]: runs every test/interop/NAME.test.ts, or those named, against the real programs.
// The tests install those programs into .cache/, so mocha keeps the caller's registry settings;
// each program, and Baton, gets an environment and a home folder of its own.
import { findSqliteNode } from './lib/codeServer.mjs';
import { build, chooseFiles, script, succeeds } from './lib/project.mjs';

await script((names) => {
  const files = chooseFiles('test/interop', '.test.ts', names);
  build();
  return succeeds(findSqliteNode(), ['node_modules/mocha/bin/mocha.js', ...files]) ? 0 : 1;
});
