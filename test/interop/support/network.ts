import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const MODEL_PORT = 8099;
/** Where an agent finds the model, inside its own network namespace. */
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/**
 * A command line that runs `argv` with no network but its own loopback, where the model's port leads to `socket`.
 * The tests stay outside, so they can install packages, and no two runs compete for the port.
 */
export const isolated = (socket, argv) => [
  'unshare',
  '--map-root-user',
  '--net',
  process.execPath,
  join(__dirname, 'relay.mjs'),
  String(process.pid),
  String(MODEL_PORT),
  socket,
  ...argv,
];

/** An agent is never run without the namespace, so a machine that cannot make one fails here, with the reason. */
export function assertCanIsolate() {
  try {
    const check = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && tmux -V'];
    execFileSync('unshare', check, { env: { PATH: SYSTEM_PATH }, stdio: 'pipe' });
  } catch (cause) {
    throw new Error('The agent tests need Linux with user namespaces, and the programs unshare, ip and tmux.', {
      cause,
    });
  }
}
