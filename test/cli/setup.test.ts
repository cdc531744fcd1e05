import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { liveClaudeSession } from '../support/agents';
import { baton, batonJson, CLI } from '../support/cli';
import { connection } from '../support/connections';
import { onPosix } from '../support/trees';
import { sandbox } from '../support/sandbox';

const ID = '11111111-0000-4000-8000-000000000000';
const FILES = {
  claude: ['.claude/settings.local.json', '.mcp.json'],
  codex: ['.codex/hooks.json', '.codex/config.toml'],
  gemini: ['.gemini/settings.json'],
};
const stopHook = (box) => JSON.parse(box.read(FILES.claude[0])).hooks.Stop[0].hooks[0].command;

describe('baton setup', () => {
  for (const [agent, paths] of Object.entries(FILES)) {
    it(`connects ${agent} once, and removes all that it added`, () => {
      const box = sandbox();
      assert.deepEqual(
        batonJson(box, 'setup', agent).files,
        paths.map((path) => ({ path, change: 'create' })),
      );
      assert.ok(box.exists('.agent-trace/baton'));
      const written = paths.map(box.read);
      assert.match(baton(box, 'setup', agent).stdout, /connected already[^]*Left for you to do/);
      assert.deepEqual(paths.map(box.read), written);
      assert.deepEqual(connection(box, agent).problems, []);
      assert.ok(connection(box, agent).connected);

      assert.equal(baton(box, 'setup', agent, '--remove').status, 0);
      assert.deepEqual(fs.readdirSync(box.root), ['.agent-trace']);
      assert.equal(connection(box, agent).connected, false);
    });
  }

  it('gives the user’s own file back byte for byte', () => {
    const box = sandbox();
    const mine = '\ufeff{\r\n\t// mine\r\n\t"general": {},\r\n\t"hooks": { "AfterTool": [{ "hooks": [] }] }\r\n}';
    box.write(FILES.gemini[0], mine);
    assert.match(baton(box, 'setup', 'gemini').stdout, /Session retention is turned off/);
    assert.match(box.read(FILES.gemini[0]), /^\ufeff\{\r\n\t\/\/ mine[^]*"enabled": false/);
    baton(box, 'setup', 'gemini');
    baton(box, 'setup', 'gemini', '--remove');
    assert.equal(box.read(FILES.gemini[0]), mine);
  });

  it('leaves retention off if the user had turned it off', () => {
    const box = sandbox();
    const mine = '{ "general": { "sessionRetention": { "enabled": false } } }\n';
    box.write(FILES.gemini[0], mine);
    assert.doesNotMatch(baton(box, 'setup', 'gemini').stdout, /retention/);
    baton(box, 'setup', 'gemini', '--remove');
    assert.equal(box.read(FILES.gemini[0]), mine);
  });

  it('changes nothing at all if one file cannot be edited', () => {
    for (const [content, cause] of [
      ['{ "mcpServers": ', /\.mcp\.json: it is not valid JSON .* line 1/],
      [Buffer.from('\ufeff{}', 'utf16le'), /\.mcp\.json: it is not saved as UTF-8/],
    ]) {
      const box = sandbox();
      const file = box.write('.mcp.json', content);
      const { status, stderr } = baton(box, 'setup', 'claude');
      assert.equal(status, 1);
      assert.match(stderr, cause);
      assert.deepEqual(fs.readdirSync(box.root), ['.mcp.json']);
      assert.deepEqual(fs.readFileSync(file), Buffer.from(content));
    }
  });

  onPosix('does not write through a link', () => {
    const box = sandbox();
    fs.symlinkSync(box.home, join(box.root, '.gemini'));
    assert.match(baton(box, 'setup', 'gemini').stderr, /symbolic link/);
    assert.deepEqual(fs.readdirSync(box.home), []);
  });

  it('writes nothing for a dry run, a removal with nothing to remove, or an unknown agent', () => {
    const box = sandbox();
    assert.match(baton(box, 'setup', 'codex', '--dry-run').stdout, /would:\n {2}create \.codex\/hooks\.json/);
    assert.match(baton(box, 'setup', 'codex', '--remove').stdout, /not connected/);
    assert.equal(baton(box, 'setup', 'emacs').status, 2);
    assert.deepEqual([fs.readdirSync(box.root), fs.readdirSync(box.home)], [[], []]);
  });

  onPosix('writes commands that outlive their installation, with no Node on PATH and odd characters in paths', () => {
    const plain = sandbox('my shop');
    const home = join(plain.base, "Zoë O'Neil & $co");
    const box = { ...plain, home, env: { ...plain.env, HOME: home } };
    const installed = join(box.base, 'baton-0.1.0');
    fs.cpSync(dirname(CLI), installed, { recursive: true });
    spawnSync(process.execPath, [join(installed, 'cli.js'), 'setup', 'claude'], { cwd: box.root, env: box.env });
    fs.rmSync(installed, { recursive: true });

    liveClaudeSession(box, ID, 'Add a discount');
    const run = (command, args, message) =>
      spawnSync(command, args, {
        cwd: box.root,
        env: { HOME: home, PATH: '/nowhere' },
        input: `${JSON.stringify(message)}\n`,
        encoding: 'utf8',
      });
    const hook = run('/bin/sh', ['-c', stopHook(box)], { session_id: ID, hook_event_name: 'PermissionRequest' });
    assert.deepEqual([hook.status, hook.stdout, hook.stderr], [0, '{}\n', '']);
    assert.equal(batonJson(box, 'show').status, 'waiting');
    const { command, args } = JSON.parse(box.read('.mcp.json')).mcpServers.baton;
    assert.match(run(command, args, { jsonrpc: '2.0', id: 1, method: 'tools/list' }).stdout, /get_resume_context/);
  });

  onPosix('falls back to the Node on PATH when its runtime is gone, and lets the agent go on with neither', () => {
    const box = sandbox();
    baton(box, 'setup', 'claude');
    const launcher = join(box.home, '.baton', 'bin', 'baton');
    fs.writeFileSync(launcher, fs.readFileSync(launcher, 'utf8').replace(process.execPath, '/gone/code'));
    assert.deepEqual(connection(box, 'claude').problems, []);

    const bare = { ...box, env: { ...box.env, PATH: '/nowhere' } };
    const hook = spawnSync('/bin/sh', ['-c', stopHook(box)], { env: bare.env, encoding: 'utf8' });
    assert.deepEqual([hook.status, hook.stdout], [0, '{}\n']);
    assert.match(connection(bare, 'claude').problems[0], /does not start[^]*found nothing to run on/);
  });

  it('has doctor notice a half connection, a missing command, and hooks that never ran', () => {
    const box = sandbox();
    baton(box, 'setup', 'claude');
    fs.rmSync(join(box.root, '.mcp.json'));
    fs.rmSync(join(box.home, '.baton'), { recursive: true });
    assert.match(connection(box, 'claude').problems.join('\n'), /\.mcp\.json is missing.*\n.*does not start/);
    baton(box, 'setup', 'claude');
    assert.deepEqual(connection(box, 'claude').problems, []);
    liveClaudeSession(box, ID, 'Add a discount', { agoMs: 0 });
    assert.match(connection(box, 'claude').problems[0], /ran none of Baton’s hooks.*trust the folder/);
  });

  it('prints settings that start the server for any other client', () => {
    const box = sandbox();
    const { settings, instructions } = batonJson(box, 'setup', 'other');
    const { command, args } = JSON.parse(settings).mcpServers.baton;
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'create_checkpoint', arguments: {} } };
    spawnSync(command, args, { cwd: box.home, env: box.env, input: `${JSON.stringify(call)}\n` });
    assert.equal(batonJson(box, 'list').length, 1);
    assert.match(instructions, /record_change/);
  });
});
