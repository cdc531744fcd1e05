import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { findProgram } from '../../src/disk/programs';
import { liveClaudeSession } from '../support/agents';
import { baton, batonJson } from '../support/cli';
import { exchange, threadId, writeRollout } from '../support/codexRollouts';
import { callInstalledServer, connection } from '../support/connections';
import { until, writeFile } from '../support/sandbox';
import { stoppedMidTask } from '../support/sharing';
import { withAgents } from '../support/standIns';
import { SPELLINGS, windowsBox } from './support';

const ID = '11111111-0000-4000-8000-000000000000';

/** Wine has no PowerShell, so cmd.exe starts the batch file that the installed PowerShell command names. */
function runCodexHook(box, payload) {
  const { command } = JSON.parse(box.read('.codex/hooks.json')).hooks[payload.hook_event_name][0].hooks[0];
  const [, file, words] = /^& '(.*)' (hook codex)$/.exec(command);
  const { status, stdout, stderr } = spawnSync(`"${file}" ${words}`, {
    shell: true,
    cwd: box.home,
    env: box.env,
    // PowerShell puts a byte order mark before the input.
    input: `\ufeff${JSON.stringify({ session_id: threadId(1), ...payload })}`,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

describe('connected agents on Windows', () => {
  it('can all be connected for the user, and leave nothing when they are removed', () => {
    const box = windowsBox();
    const agents = batonJson(box, 'doctor').connections.map(({ agent }) => agent);
    for (const agent of agents) batonJson(box, 'setup', agent, '--user');
    const states = batonJson(box, 'doctor').connections.map(({ connected, problems }) => [connected, problems]);
    assert.deepEqual(
      states,
      agents.map(() => [true, []]),
    );
    for (const agent of agents) batonJson(box, 'setup', agent, '--user', '--remove');
    const left = fs.readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    assert.deepEqual(
      left.filter(({ parentPath }) => parentPath !== join(box.home, '.baton', 'bin')),
      [],
    );
  });

  it('report their status through the launcher, whichever way they spell the folder', () => {
    const box = windowsBox();
    batonJson(box, 'setup', 'codex');
    writeRollout(box, 1, exchange());
    for (const [command, spell] of Object.entries(SPELLINGS)) {
      runCodexHook(box, { hook_event_name: 'PermissionRequest', cwd: spell(box.root), tool_input: { command } });
      const { status, activity } = batonJson(box, 'list')[0];
      assert.deepEqual([status, activity], ['waiting', command]);
    }
    assert.deepEqual(batonJson(box, 'doctor').problems, []);
  });

  it('get a checkpoint before a compaction, and the briefing after it', async () => {
    const box = windowsBox();
    batonJson(box, 'setup', 'codex');
    writeRollout(box, 1, exchange('Add a discount'));
    runCodexHook(box, { hook_event_name: 'PreCompact', cwd: box.root });
    await until(() => batonJson(box, 'checkpoints', threadId(1)).length === 1, 'the checkpoint');
    const reply = runCodexHook(box, { hook_event_name: 'SessionStart', source: 'compact', cwd: box.root });
    assert.match(reply.hookSpecificOutput.additionalContext, /Add a discount/);
  });

  for (const home of ['Dev User', 'Zoë (Büro)']) {
    it(`read and save through the MCP server in the settings, in the home “${home}”`, () => {
      const box = windowsBox('My Shop', home);
      batonJson(box, 'setup', 'claude');
      liveClaudeSession(box, ID, 'Add a discount in €');
      const call = (...args) => callInstalledServer(box, join(box.root, '.mcp.json'), ...args);
      assert.match(call('list_sessions').text, /Add a discount in €/);
      assert.equal(call('add_note', { kind: 'decision', text: 'Round to 0.05 €' }).isError, false);
      assert.match(baton(box, 'search', 'Round to').stdout, /0\.05 €/);
    });
  }

  it('are reported by doctor where cmd.exe cannot start the launcher', () => {
    const box = windowsBox('My Shop', 'R&D');
    batonJson(box, 'setup', 'codex');
    assert.match(connection(box, 'codex').problems.join(), /does not start/);
  });

  it('are told at setup and by doctor where the hooks need Git Bash and it is missing', () => {
    const box = windowsBox();
    box.env.PATH = [process.execPath, box.env.ComSpec].map(dirname).join(delimiter);
    assert.match(batonJson(box, 'setup', 'claude').notes.join(), /Git Bash/);
    assert.match(connection(box, 'claude').notes.join(), /Git Bash/);
    assert.doesNotMatch(batonJson(box, 'setup', 'codex').notes.join(), /Git Bash/);
    box.env.CLAUDE_CODE_GIT_BASH_PATH = writeFile(join(box.base, 'Portable Git', 'bash.exe'), '');
    assert.deepEqual(connection(box, 'claude').notes, []);
  });

  it('are live for as long as their process is', async () => {
    const box = windowsBox();
    liveClaudeSession(box, ID, 'Add a discount');
    const agent = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: box.env });
    try {
      const state = { pid: agent.pid, sessionId: ID, status: 'busy', startedAt: Date.now() };
      writeFile(join(box.home, '.claude', 'sessions', `${agent.pid}.json`), JSON.stringify(state));
      assert.equal(batonJson(box, 'show', ID).status, 'working');
    } finally {
      agent.kill();
      await once(agent, 'close');
    }
    assert.equal(batonJson(box, 'show', ID).status, 'stale');
  });
});

describe('resuming through a .cmd file', () => {
  for (const name of ['My Shop', 'R&D (50% off) café']) {
    it(`gives another agent the briefing in “${name}”`, () => {
      const box = withAgents(windowsBox(name), ['codex']);
      stoppedMidTask(box);
      const { status, stderr } = baton(box, 'resume', 'vat', '--in', 'codex');
      assert.equal(status, 0, stderr);
      const [{ args, cwd, briefing }] = box.launches();
      assert.deepEqual([args.length, cwd], [1, box.root]);
      assert.match(briefing, /Round half up/);
    });
  }

  it('starts a session’s own agent in the project, whichever way its folder was recorded', () => {
    const box = withAgents(windowsBox(), ['claude', 'codex']);
    for (const [index, spell] of Object.values(SPELLINGS).entries()) {
      liveClaudeSession(box, `claude-${index}`, 'Go', { cwd: spell(box.root) });
      writeRollout({ ...box, root: spell(box.root) }, index, exchange());
      baton(box, 'resume', `claude-${index}`, '--in', 'claude');
      baton(box, 'resume', threadId(index), '--in', 'codex');
      assert.deepEqual(
        box
          .launches()
          .slice(index * 2)
          .map(({ args, cwd }) => [cwd, ...args]),
        [
          [box.root, '--resume', `claude-${index}`],
          [box.root, 'resume', threadId(index)],
        ],
      );
    }
  });
});

describe('finding a program on Windows', () => {
  it('takes each way to write a folder in PATH', () => {
    const { base, env } = windowsBox();
    const program = writeFile(join(base, 'My Tools', 'codex.cmd'), '');
    const folder = dirname(program);
    for (const PATH of [`"${folder}"`, `${folder}\\`, folder.replaceAll('\\', '/'), join(base, 'x') + '\\..\\My Tools'])
      assert.equal(findProgram('codex', { ...env, PATH })?.toLowerCase(), program.toLowerCase(), PATH);
  });

  it('never takes one from the project, even below a folder that is in PATH', () => {
    const box = windowsBox();
    box.env.PATH += delimiter + box.base;
    box.write('codex.cmd', '@echo off\r\n');
    stoppedMidTask(box);
    assert.match(baton(box, 'resume', 'vat', '--in', 'codex').stderr, /codex is not on PATH/);
  });
});
