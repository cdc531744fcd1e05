import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { sandbox } from '../../support/sandbox';
import { AGENT_PROGRAMS, AGENTS, installAgents } from './agentClis';
import { startMockModel } from './mockModel';
import { assertCanIsolate, isolated, SYSTEM_PATH } from './network';
import { openTerminal } from './terminal';

/**
 * A sandbox with a git project, the real CLIs in `agents` set up in its home, and a mock model. Close it after each test.
 * Start an agent only through `run`, `headless` or `terminal`: they put it in a network namespace of its own.
 */
export async function openAgentLab(projectName, agents = AGENTS) {
  assertCanIsolate();
  installAgents(agents);
  const box = sandbox(projectName);
  const temporary = join(box.base, 'tmp');
  mkdirSync(temporary);
  Object.assign(box.env, ...Object.values(agents).map(({ env }) => env), {
    PATH: [AGENT_PROGRAMS, box.env.PATH, SYSTEM_PATH].join(delimiter),
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
  });
  box.write('package.json', JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }));
  box.git('init', '--initial-branch=main');
  box.git('add', '.');
  box.git('commit', '-m', 'Start');
  const socket = join(box.base, 'model.sock');
  const model = await startMockModel(socket);
  const terminals = [];
  const running = new Set();

  const lab = {
    box,
    model,
    /** Writes the agents' user settings afresh, trusting the project and these other folders. */
    trust(...folders) {
      for (const agent of Object.values(agents)) agent.configure(box.home, [box.root, ...folders]);
    },
    /** Runs a command to its end. Gives `{ status, output }`. */
    async run(argv, cwd = box.root) {
      const [program, ...args] = isolated(socket, argv);
      const child = spawn(program, args, { cwd, env: box.env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
      let output = '';
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding('utf8').on('data', (text) => (output += text));
      running.add(child);
      child.on('exit', () => running.delete(child));
      const [status] = await once(child, 'close');
      return { status, output };
    },
    /** One turn with no terminal. The agent may edit files and run `npm test`. */
    headless: (agent, prompt, { resume, cwd, args = [] } = {}) =>
      lab.run([agent, ...agents[agent].headless(prompt, resume), ...args], cwd),
    terminal(argv, cwd = box.root) {
      const tmuxSocket = join(box.base, `tmux-${terminals.length}.sock`);
      terminals.push(openTerminal(tmuxSocket, isolated(socket, argv), { cwd, env: box.env }));
      return terminals.at(-1);
    },
    async close() {
      for (const child of running) process.kill(-child.pid, 'SIGKILL');
      for (const terminal of terminals) await terminal.close();
      await model.close();
    },
  };
  lab.trust();
  return lab;
}
