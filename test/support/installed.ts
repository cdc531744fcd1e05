import assert from 'node:assert/strict';
import { join } from 'node:path';
import spawn from 'cross-spawn';

/** Runs a program that may be a .cmd file on Windows, and returns what it printed. */
export function output(program, args, options) {
  const { status, stdout, stderr, error } = spawn.sync(program, args, { ...options, encoding: 'utf8' });
  assert.equal(status, 0, `${program} ${args.join(' ')} failed: ${error ?? stderr}`);
  return stdout;
}

/** Checks that the `baton` which npm put in the folder `bin` does real work, away from this checkout. */
export function assertInstalledCliWorks(box, bin) {
  const installed = (...args) => output(join(bin, 'baton'), args, { cwd: box.root, env: box.env });
  installed('connect', 'aider');
  installed('record', 'create', 'src/cart.js');
  installed('checkpoint');
  assert.match(installed('resume', '--print'), /src\/cart\.js/);
}
