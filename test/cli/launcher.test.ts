import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { liveClaudeSession } from '../support/agents';
import { baton, batonJson, CLI } from '../support/cli';
import { callInstalledServer, connection, filesIn, runInstalledHook } from '../support/connections';
import { onPosix } from '../support/trees';
import { repositoryBox } from '../support/repositories';
import { sandbox, writeFile } from '../support/sandbox';

const ID = '11111111-0000-4000-8000-000000000000';
const WAITING = { session_id: ID, hook_event_name: 'PermissionRequest' };
const hooks = (box) => join(box.root, '.claude', 'settings.local.json');
const launcher = (box, name) => join(box.home, '.baton', 'bin', name);

/** The launcher as an earlier version left it, with a command that does nothing. */
function installOldLauncher(box) {
  writeFile(launcher(box, 'package.json'), '{ "type": "commonjs" }\n');
  for (const name of ['cli.js', 'cli-program.js', 'cli-hook-job.js', 'cli-mcp.js', 'cli-prices.js'])
    writeFile(launcher(box, name), '');
}

async function assertConnected(box) {
  liveClaudeSession(box, ID, 'Add a discount');
  assert.equal(await runInstalledHook(box, hooks(box), WAITING), '{}\n');
  assert.equal(batonJson(box, 'show', ID).status, 'waiting');
  assert.match(callInstalledServer(box, join(box.root, '.mcp.json'), 'list_sessions').text, /Add a discount/);
  assert.deepEqual(connection(box, 'claude').problems, []);
}

describe('the launcher', () => {
  it('is refreshed by any command if it is older, and left alone if it is newer', () => {
    const box = sandbox();
    installOldLauncher(box);
    baton(box, 'setup', 'claude', '--dry-run');
    assert.equal(fs.readFileSync(launcher(box, 'cli.js'), 'utf8'), '');
    baton(box, 'list');
    assert.deepEqual(fs.readFileSync(launcher(box, 'cli.js')), fs.readFileSync(CLI));

    writeFile(launcher(box, 'package.json'), '{ "type": "commonjs", "version": "1000.0.0" }\n');
    writeFile(launcher(box, 'cli.js'), '// newer');
    baton(box, 'setup', 'claude');
    assert.equal(fs.readFileSync(launcher(box, 'cli.js'), 'utf8'), '// newer');
  });

  it('does not fail a command if it cannot be refreshed', () => {
    const box = sandbox();
    fs.mkdirSync(launcher(box, 'cli-program.js'), { recursive: true });
    const { status, stderr } = baton(box, 'list');
    assert.equal(status, 0);
    assert.match(stderr, /Updating the command that connected agents run failed: .*cli-program\.js/);
  });

  onPosix('serves the settings that the first release wrote, which stay as they are', async () => {
    const box = repositoryBox();
    box.install('setup-v1', box.root);
    installOldLauncher(box);
    const written = filesIn(join(box.root, '.codex'));
    assert.deepEqual(
      batonJson(box, 'doctor')
        .connections.filter(({ connected }) => connected)
        .map(({ reaches, problems }) => [reaches, problems]),
      Array(3).fill([['project'], []]),
    );
    await assertConnected(box);
    assert.deepEqual(batonJson(box, 'setup', 'codex').files, []);
    assert.deepEqual(filesIn(join(box.root, '.codex')), written);
    for (const agent of ['claude', 'codex', 'gemini']) baton(box, 'setup', agent, '--remove');
    assert.deepEqual(fs.readdirSync(box.root).sort(), ['.agent-trace', '.git', 'cart.ts']);
  });

  onPosix('lets a dev container and its host share one project’s settings', async () => {
    const host = repositoryBox();
    const home = join(host.base, 'container');
    fs.mkdirSync(home);
    const container = { ...host, home, env: { ...host.env, HOME: home } };
    baton(host, 'setup', 'claude');
    assert.equal(await runInstalledHook(container, hooks(host), WAITING), '');
    assert.match(connection(container, 'claude').problems.join(), /does not start/);

    assert.deepEqual(batonJson(container, 'setup', 'claude').files, []);
    await assertConnected(host);
    await runInstalledHook(host, hooks(host), { ...WAITING, hook_event_name: 'PostToolUse' });
    fs.rmSync(host.home, { recursive: true });
    await assertConnected(container);
  });
});
