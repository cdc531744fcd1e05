import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonAsync, batonJson } from '../support/cli';
import { roamingClaude } from '../support/moves';
import { addWorktree, repositoryBox } from '../support/repositories';
import { until, writeFile } from '../support/sandbox';
import { SESSION_IDS, workingAgent } from '../support/turns';

const [ID] = SESSION_IDS;

function project() {
  const box = repositoryBox();
  batonJson(box, 'init');
  const hook = (event, { env = {}, cwd = box.root } = {}) =>
    batonAsync(box, ['hook', 'claude'], {
      input: JSON.stringify({ session_id: ID, cwd, hook_event_name: event }),
      env: { ...box.env, CLAUDE_PROJECT_DIR: box.root, ...env },
    });
  const changes = () =>
    batonJson(box, 'checkpoints', ID).map(({ id }) =>
      batonJson(box, 'diff', id)
        .files.map(({ path }) => path)
        .join(' '),
    );
  return { box, hook, changes };
}

/** Holds a hook's job back, as a busy machine would, until `release` is called. That resolves once the job is over. */
function heldJob(box) {
  const [go, done] = ['go', 'done'].map((name) => JSON.stringify(join(box.base, name)));
  const script = `const fs = require('node:fs');
    if (process.argv.includes('--job')) {
      while (!fs.existsSync(${go})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      process.on('exit', () => fs.writeFileSync(${done}, ''));
    }`;
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(writeFile(join(box.base, 'held.cjs'), script))}` },
    release() {
      writeFile(JSON.parse(go), '');
      return until(() => fs.existsSync(JSON.parse(done)), 'the job');
    },
  };
}

describe('a hook whose job overruns its time', () => {
  for (const late of ['Stop', 'UserPromptSubmit']) {
    it(`does not mix two turns: ${late}`, async () => {
      const { box, hook, changes } = project();
      const agent = workingAgent(box, ID);
      const { env, release } = heldJob(box);
      await hook('UserPromptSubmit');
      agent.prompt('First');
      agent.write('first.ts', '1\n');
      agent.reply();
      for (const event of ['Stop', 'UserPromptSubmit']) await hook(event, { env: event === late ? env : {} });
      agent.prompt('Second');
      agent.write('second-a.ts', '2\n');
      await release();
      agent.write('second-b.ts', '2\n');
      agent.reply();
      await hook('Stop');
      assert.deepEqual(changes(), ['first.ts', 'second-a.ts second-b.ts']);
    });
  }
});

describe('an agent that enters a worktree in the middle of a turn', () => {
  it('gets a snapshot of that worktree before it edits there', async () => {
    const { box, hook, changes } = project();
    const claude = roamingClaude(box, ID);
    const now = (rows) => rows.map((row) => ({ ...row, timestamp: new Date().toISOString() }));
    await hook('UserPromptSubmit');
    claude.append(...now([claude.rows.prompt('Work apart')]));
    const side = addWorktree(box, join(box.root, '.claude', 'worktrees', 'side'));
    claude.relocate(side.root);
    await hook('PostToolUse', { cwd: side.root });
    side.write('built.js', '1\n');
    box.write('cart.ts', 'the user’s own\n');
    const work = [...claude.rows.tool('Bash', { command: 'make' }, ''), claude.rows.reply('Done.')];
    claude.append(...now(work).map((row) => ({ ...row, cwd: side.root })));
    await hook('Stop', { cwd: side.root });
    assert.deepEqual(changes(), ['built.js']);
    assert.ok(batonJson(box, 'checkpoints', ID)[0].filesNote.startsWith(`The turn began in ${box.root}, `));
    batonJson(box, 'revert', batonJson(box, 'checkpoints', ID)[0].id, '--yes');
    assert.deepEqual([side.exists('built.js'), box.read('cart.ts')], [false, 'the user’s own\n']);
  });
});
