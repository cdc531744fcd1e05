import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { batonJson } from './cli';

export const connection = (box, agent) => batonJson(box, 'doctor').connections.find((each) => each.agent === agent);

/** Every file below a folder, with its content. */
export const filesIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => fs.statSync(join(folder, path)).isFile())
      .map((path) => [path, fs.readFileSync(join(folder, path), 'latin1')]),
  );

/** Runs a hook as an agent does, by the command in a settings file. Gives what it printed. */
export async function runInstalledHook(box, settings, payload) {
  const { command } = JSON.parse(fs.readFileSync(settings, 'utf8')).hooks[payload.hook_event_name][0].hooks[0];
  const child = spawn('/bin/sh', ['-c', command], { cwd: box.root, env: box.env });
  // Where Baton is not installed, nothing reads the input.
  child.stdin.on('error', (error) => assert.equal(error.code, 'EPIPE'));
  child.stdin.end(JSON.stringify({ cwd: box.root, ...payload }));
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Calls one tool of the server that a settings file names. */
export function callInstalledServer(box, settings, name, input = {}) {
  const { command, args } = JSON.parse(fs.readFileSync(settings, 'utf8')).mcpServers.baton;
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const { stdout } = spawnSync(command, args, { cwd: box.root, env: box.env, input: `${JSON.stringify(call)}\n` });
  const { content, isError = false } = JSON.parse(stdout).result;
  return { text: content[0].text, isError };
}
