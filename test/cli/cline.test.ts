import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { baton, batonAsync, batonJson, CLI } from '../support/cli';
import { ask, called, clineSession, clineTask, ROO, said, say, typed } from '../support/clineSessions';
import { filesIn } from '../support/connections';
import { onPosix } from '../support/trees';
import { sandbox, until, writeFile } from '../support/sandbox';

const NOTE = { kind: 'decision', text: 'Round to cents.' };

describe('Cline and Roo Code, connected', function () {
  this.timeout(120_000);

  async function addNote(box, name) {
    const client = new Client({ name, version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [CLI, 'mcp'],
        cwd: box.root,
        env: box.env,
        stderr: 'ignore',
      }),
    );
    try {
      assert.match(client.getInstructions(), /Unless you are .*Cline, .*Roo Code/);
      const { isError, content } = await client.callTool({ name: 'add_note', arguments: NOTE });
      assert.ok(!isError, content[0].text);
    } finally {
      await client.close();
    }
  }
  const decisions = (box, id) => batonJson(box, 'show', id).decisions.map(({ summary }) => summary);

  it('saves a note in the calling session, even where the server was started in another project', async () => {
    const box = sandbox();
    const other = { ...box, root: join(box.base, 'blog') };
    writeFile(join(other.root, 'README.md'), '');
    clineSession(other, 'caller', [typed('Go'), called('baton__add_note', NOTE)], { status: 'running' });
    for (const project of [other, box])
      clineSession(project, `busy-${project === box}`, [typed('Go')], { status: 'running' });
    await addNote(box, '@cline/core');
    assert.deepEqual(decisions(other, 'caller'), [NOTE.text]);
    assert.ok(!box.exists('.agent-trace'));
  });

  it('saves a note of Roo Code in its task @long', async () => {
    const box = sandbox();
    clineTask(box, 'roo', [say('text', 'Go'), ask('use_mcp_server', { toolName: 'add_note' })], { extension: ROO });
    clineSession(box, 'cline', [typed('Go')], { status: 'running' });
    await addNote(box, 'Roo Code');
    assert.deepEqual(decisions(box, 'roo'), [NOTE.text]);
  });

  onPosix('gets a turn checkpoint from its hooks, which a disconnect removes @long', async () => {
    const box = sandbox();
    baton(box, 'init');
    const folder = join(box.home, '.cline');
    writeFile(join(folder, 'hooks', 'TaskStart'), 'mine');
    writeFile(join(folder, 'data', 'settings', 'cline_mcp_settings.json'), '{\n  "mcpServers": {}\n}\n');
    const before = filesIn(folder);
    assert.equal(baton(box, 'setup', 'cline', '--user').status, 0);
    const hook = (event, hookName, more = {}) => {
      const input = JSON.stringify({
        hookName,
        sessionContext: { rootSessionId: 's1' },
        workspaceRoots: [box.root],
        ...more,
      });
      const { stdout, stderr } = spawnSync(join(folder, 'hooks', `${event}.sh`), {
        cwd: box.home,
        env: box.env,
        input,
        encoding: 'utf8',
      });
      assert.deepEqual([stdout.trim(), stderr], ['{}', '']);
    };
    hook('TaskStart', 'agent_start');
    box.write('cart.js', 'total\n');
    clineSession(box, 's1', [typed('Go'), said('Done.')], { start: Date.now() - 2000 });
    hook('TaskComplete', 'agent_end', { parent_agent_id: 'lead' });
    assert.deepEqual(batonJson(box, 'checkpoints', 's1'), []);
    hook('TaskComplete', 'agent_end');
    const { id, reason } = await until(() => batonJson(box, 'checkpoints', 's1')[0], 'a checkpoint');
    assert.equal(reason, 'turn');
    assert.match(baton(box, 'diff', id).stdout, /cart\.js/);

    baton(box, 'setup', 'cline', '--user', '--remove');
    const left = Object.entries(filesIn(folder)).filter(([path]) => !path.includes('sessions'));
    assert.deepEqual(Object.fromEntries(left), before);
  });

  it('goes by the session’s files where a hook runs after they have moved on', async () => {
    const box = sandbox();
    baton(box, 'init');
    const timestamp = new Date(Date.now() - 5000).toISOString();
    for (const [hookName, manifest, status] of [
      ['agent_start', { status: 'pending' }, 'waiting'],
      ['agent_end', { status: 'completed', ended_at: new Date().toISOString() }, 'ended'],
    ]) {
      clineSession(box, 's1', [typed('Go'), called('editor', { path: 'a.js' })], manifest);
      const payload = { hookName, timestamp, sessionContext: { rootSessionId: 's1' }, workspaceRoots: [box.root] };
      await batonAsync(box, ['hook', 'cline'], { input: JSON.stringify(payload) });
      assert.equal(batonJson(box, 'list')[0].status, status);
    }
  });

  it('finds words of a task in a search, and briefs on it', () => {
    const box = sandbox();
    box.install('cline/tasks', box.home);
    const found = batonJson(box, 'search', 'Totals include quantity');
    assert.ok(found.some(({ sessionId, kind }) => sessionId === '1798218209722' && kind === 'file'));
    assert.match(baton(box, 'resume', '1798218209722', '--print').stdout, /Fix the cart total[^]*NOTES\.md/);
  });
});
