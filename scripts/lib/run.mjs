import { once } from 'node:events';
import spawn from 'cross-spawn';
import { ROOT } from './project.mjs';

/** Runs a program in the checkout while other work goes on, and tells whether it succeeded. `print` gets its output. */
export async function run(command, args, { print, env }) {
  const child = spawn(command, args, { cwd: ROOT, env, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', print);
  const [status] = await once(child, 'close');
  return status === 0;
}
