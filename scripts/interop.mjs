// npm run test:interop [NAME…]: runs every test/interop/NAME.test.ts, or those named, against the real programs.
// The tests install those programs into .cache/, so mocha keeps the caller's registry settings;
// each program, and Baton, gets an environment and a home folder of its own.
import { build, chooseFiles, node, script } from './lib/project.mjs';

await script((names) => {
  const files = chooseFiles('test/interop', '.test.ts', names);
  build();
  return node(['node_modules/mocha/bin/mocha.js', ...files]) ? 0 : 1;
});
