import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { REPOSITORY } from './sandbox';

export const CLI = join(REPOSITORY, 'dist', 'cli.js');

/** Runs the built CLI in a sandbox. For another folder or environment, pass `{ ...box, root, env }`. */
export function baton(box, ...args) {
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
    maxBuffer: Infinity,
    // Mocha's own timeout cannot interrupt a synchronous call.
    timeout: 120_000,
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

export function batonJson(box, ...args) {
  const { status, stdout, stderr } = baton(box, ...args, '--json');
  assert.equal(status, 0, `baton ${args.join(' ')} failed: ${stderr}`);
  return JSON.parse(stdout);
}

/**
 * The same without blocking. `input` goes to stdin, which is then closed; other options go to `spawn`.
 * The promise carries the `child`, for tests that signal it.
 */
export function batonAsync(box, args, { input = '', ...options } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: box.root, env: box.env, ...options });
  const finished = new Promise((resolve, reject) => {
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output)) {
      child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
    }
    child.on('error', reject);
    child.on('close', (status, signal) => resolve({ status, signal, ...output }));
    // A command may exit without reading its input.
    child.stdin?.on('error', (error) => ['EPIPE', 'EOF'].includes(error.code) || reject(error)).end(input);
  });
  return Object.assign(finished, { child });
}
