// relay.mjs TEST_PID PORT SOCKET COMMAND…
// Runs COMMAND in a fresh network namespace, where PORT leads to the Unix socket SOCKET.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';

const [testPid, port, socket, command, ...args] = process.argv.slice(2);

execFileSync('ip', ['link', 'set', 'lo', 'up']);
const interfaces = Object.keys(networkInterfaces()).join();
if (interfaces !== 'lo') throw new Error(`Refusing to start ${command} with the network interfaces ${interfaces}`);

const relay = createServer((agent) => {
  const model = connect(socket);
  // Either side may hang up in the middle of an answer.
  agent.on('error', () => model.destroy()).pipe(model);
  model.on('error', () => agent.destroy()).pipe(agent);
});

// If the tests are killed, no agent stays behind. This process leads the group that holds whatever it started.
setInterval(() => existsSync(`/proc/${testPid}`) || process.kill(-process.pid, 'SIGKILL'), 1000);

relay.listen(Number(port), '127.0.0.1', () => {
  const child = spawn(command, args, { stdio: 'inherit' });
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => process.exit(code ?? 1));
});
