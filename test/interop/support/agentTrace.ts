import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { REPOSITORY } from '../../support/sandbox';

const VERSION = '0.1.0';
const PREFIX = join(REPOSITORY, '.cache', `agent-trace-${VERSION}`);
const PROGRAM = join(PREFIX, 'bin', 'agent-trace');
const WITHOUT_A_MODEL = { AGENT_TRACE_ALLOW_DEGRADED: '1', AGENT_TRACE_NO_OLLAMA_START: '1' };

export function installAgentTrace() {
  if (existsSync(PROGRAM)) return;
  execFileSync('cargo', ['install', 'agent-trace', '--version', VERSION, '--root', PREFIX], { stdio: 'inherit' });
}

/** Starts the real program in a network namespace of its own: it looks for a local model, and would use one. */
export function startAgentTrace(box, ...args) {
  const options = { cwd: box.root, env: { ...box.env, ...WITHOUT_A_MODEL } };
  return spawn('unshare', ['--net', '--map-root-user', PROGRAM, ...args], options);
}

export async function tryAgentTrace(box, ...args) {
  const child = startAgentTrace(box, ...args);
  child.stdin.end();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** Resolves with what it printed, having checked that it succeeded. */
export async function agentTrace(box, ...args) {
  const { status, stdout, stderr } = await tryAgentTrace(box, ...args);
  assert.equal(status, 0, `agent-trace ${args.join(' ')} failed: ${stderr}`);
  return stdout;
}
