import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { openFolderEngine } from '../../src/engine';
import { liveClaudeSession } from '../support/agents';
import { baton, batonJson, CLI } from '../support/cli';
import { callInstalledServer, connection, filesIn, runInstalledHook } from '../support/connections';
import { onPosix } from '../support/trees';
import { repositoryBox } from '../support/repositories';
import { sandbox, until, writeFile } from '../support/sandbox';

const ID = '11111111-0000-4000-8000-000000000000';
const FILES = {
  claude: ['~/.claude/settings.json', '~/.claude.json'],
  codex: ['~/.codex/hooks.json', '~/.codex/config.toml'],
  gemini: ['~/.gemini/settings.json'],
};
const userHooks = (box) => join(box.home, '.claude', 'settings.json');
const userServer = (box) => join(box.home, '.claude.json');
const event = (name, fields) => ({ session_id: ID, hook_event_name: name, ...fields });
const DECISION = { kind: 'decision', text: 'Round last' };

describe('baton setup --user', () => {
  for (const [agent, paths] of Object.entries(FILES)) {
    it(`connects ${agent} once without touching the project, and removes all that it added`, () => {
      const box = sandbox();
      assert.deepEqual(
        batonJson(box, 'setup', agent, '--user').files,
        paths.map((path) => ({ path, change: 'create' })),
      );
      assert.deepEqual(fs.readdirSync(box.root), []);
      assert.deepEqual(fs.readdirSync(join(box.home, '.baton', 'connections')), [`${agent}.json`]);
      assert.match(baton(box, 'setup', agent, '--user').stdout, /connected already for all projects/);
      const { reaches, problems, notes } = connection(box, agent);
      assert.deepEqual([reaches, problems], [['user'], []]);
      assert.match(notes[0], /do nothing in this project while checkpoints are off/);

      assert.equal(baton(box, 'setup', agent, '--user', '--remove').status, 0);
      assert.deepEqual(
        Object.keys(filesIn(box.home)).filter((path) => !/^(\.baton.bin|\.cache|Library|AppData)/.test(path)),
        [],
      );
    });
  }

  onPosix('edits a linked file where it lies, keeps files private, and gives them back from any folder', () => {
    const box = repositoryBox();
    const mine = '\ufeff{\r\n  // mine\r\n  "permissions": { "allow": ["mcp__baton"] }\r\n}';
    const kept = writeFile(join(box.base, 'dotfiles', 'claude.json'), mine);
    box.git('init', '../dotfiles');
    box.git('-C', '../dotfiles', 'add', '.');
    fs.mkdirSync(join(box.home, '.claude'));
    fs.symlinkSync(kept, userHooks(box));
    assert.match(baton(box, 'setup', 'claude', '--user').stderr, /Git tracks ~\/\.claude\/settings\.json/);
    assert.match(fs.readFileSync(kept, 'utf8'), /hook claude --user/);
    assert.equal(fs.statSync(userServer(box)).mode & 0o777, 0o600);

    baton({ ...box, root: box.base }, 'setup', 'claude', '--user', '--remove');
    assert.deepEqual([fs.readFileSync(kept, 'utf8'), fs.readlinkSync(userHooks(box))], [mine, kept]);
  });

  it('follows the variables that move an agent’s settings', () => {
    const box = sandbox();
    const moved = join(box.base, 'moved');
    Object.assign(box.env, {
      CLAUDE_CONFIG_DIR: join(moved, 'a'),
      CODEX_HOME: join(moved, 'b'),
      GEMINI_CLI_HOME: moved,
    });
    for (const agent of Object.keys(FILES)) baton(box, 'setup', agent, '--user');
    assert.deepEqual(
      Object.keys(filesIn(moved)).sort(),
      ['.gemini/settings.json', 'a/.claude.json', 'a/settings.json', 'b/config.toml', 'b/hooks.json'].map((path) =>
        join(path),
      ),
    );
    baton(box, 'setup', 'codex', '--user', '--remove');
    assert.deepEqual(fs.readdirSync(join(moved, 'b')), []);
  });

  it('keeps what Claude Code writes to its own state while the preview is open', async () => {
    const box = sandbox();
    writeFile(userServer(box), '{ "numStartups": 1 }');
    const engine = await openFolderEngine({ root: box.root, home: box.home, env: box.env });
    const plan = await engine.planSetup('claude', { reach: 'user' });
    writeFile(userServer(box), '{ "numStartups": 2 }');
    await engine.applySetup(plan, { bundles: join(CLI, '..'), runtime: process.execPath });
    const { numStartups, mcpServers } = JSON.parse(fs.readFileSync(userServer(box), 'utf8'));
    assert.deepEqual([numStartups, Object.keys(mcpServers)], [2, ['baton']]);
  });

  it('takes a setup in the home folder for what it is', () => {
    const box = sandbox();
    assert.equal(batonJson({ ...box, root: box.home }, 'setup', 'gemini').reach, 'user');
    assert.deepEqual(connection(box, 'gemini').problems, []);
  });

  onPosix('writes nothing in a project until it is enabled, and then serves its worktrees too', async () => {
    const box = repositoryBox();
    baton(box, 'setup', 'claude', '--user');
    liveClaudeSession(box, 'earlier', 'Look around', { agoMs: 0 });
    const before = filesIn(box.root);
    for (const name of ['UserPromptSubmit', 'PreCompact', 'Stop']) {
      assert.equal(await runInstalledHook(box, userHooks(box), event(name)), '{}\n');
    }
    for (const [tool, input] of [['add_note', DECISION], ['create_checkpoint'], ['list_sessions']]) {
      const { text, isError } = callInstalledServer(box, userServer(box), tool, input);
      assert.deepEqual([isError, /turned off in this project/.test(text)], [true, true]);
    }
    assert.deepEqual(filesIn(box.root), before);

    baton(box, 'init');
    assert.deepEqual(connection(box, 'claude').problems, []);
    const worktree = { ...box, root: join(box.base, 'feature') };
    box.git('worktree', 'add', worktree.root);
    liveClaudeSession(box, ID, 'Add a discount', { cwd: worktree.root });
    await runInstalledHook(worktree, userHooks(box), event('PermissionRequest'));
    assert.equal(batonJson(box, 'show', ID).status, 'waiting');
    assert.match(callInstalledServer(worktree, userServer(box), 'add_note', DECISION).text, /^Saved/);
  });

  onPosix('serves a repository inside an enabled folder, with hooks and tools alike', async () => {
    const box = sandbox();
    baton(box, 'init');
    baton(box, 'setup', 'claude', '--user');
    box.git('init', 'api');
    const api = { ...box, root: join(box.root, 'api') };
    const before = filesIn(api.root);
    liveClaudeSession(box, ID, 'Add a discount', { cwd: api.root });
    await runInstalledHook(api, userHooks(box), event('PermissionRequest'));
    assert.equal(batonJson(box, 'show', ID).status, 'waiting');
    assert.match(callInstalledServer(api, userServer(box), 'add_note', DECISION).text, /^Saved/);
    assert.deepEqual(filesIn(api.root), before);
  });

  onPosix('does nothing twice beside the project’s own connection, whichever hook comes first', async () => {
    const box = repositoryBox();
    baton(box, 'setup', 'claude', '--user');
    baton(box, 'setup', 'claude');
    assert.match(
      baton(box, 'doctor').stdout,
      /claude: connected for all projects and for this project\n {2}(?!claude)/,
    );
    liveClaudeSession(box, ID, 'Add a discount');
    const both = [userHooks(box), join(box.root, '.claude', 'settings.local.json')];
    const together = (payload) => Promise.all(both.map((file) => runInstalledHook(box, file, payload)));
    const compacted = event('SessionStart', { source: 'compact' });
    const inTurn = async (files) => {
      const replies = [];
      for (const file of files) replies.push(await runInstalledHook(box, file, compacted));
      return replies.map((reply) => reply.includes('Add a discount'));
    };

    await together(event('PreCompact'));
    assert.equal((await together(compacted)).filter((reply) => reply.includes('Add a discount')).length, 1);
    await until(() => batonJson(box, 'checkpoints', ID).length > 0, 'a checkpoint');
    assert.equal(batonJson(box, 'checkpoints', ID).length, 1);
    assert.deepEqual(await inTurn(both), [true, false]);
    assert.deepEqual(await inTurn(both.toReversed()), [true, false]);
    // The project's hooks may lack an approval, so the user's do not rely on them.
    assert.deepEqual(await inTurn([both[0], both[0]]), [true, true]);

    assert.match(baton(box, 'setup', 'claude', '--remove').stdout, /stays connected for all projects/);
    assert.deepEqual(connection(box, 'claude').reaches, ['user']);
  });
});
