import assert from 'node:assert/strict';
import { join } from 'node:path';
import { batonAsync } from './cli';

const KILLER = join(__dirname, 'killer.cjs');
/** Windows has no signals: a killed process exits with 1 there. */
const KILLED = process.platform === 'win32' ? { status: 1, signal: null } : { status: null, signal: 'SIGKILL' };

/**
 * Runs the command and kills it at step `at`, counted from the first step whose path holds `from`.
 * Resolves with false where the command had fewer steps and so succeeded.
 */
export async function killedAt(box, args, at, from?) {
  const env = { ...box.env, KILL_AT: String(at), KILL_FROM: from, NODE_OPTIONS: `--require ${JSON.stringify(KILLER)}` };
  const { status, signal, stderr } = await batonAsync({ ...box, env }, args);
  if (status === 0) return false;
  assert.deepEqual({ status, signal }, KILLED, `baton ${args.join(' ')} failed by itself: ${stderr}`);
  return true;
}
