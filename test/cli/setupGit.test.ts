import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../src/disk/programs';
import { liveClaudeSession } from '../support/agents';
import { baton, batonJson } from '../support/cli';
import { connection } from '../support/connections';
import { onPosix } from '../support/trees';
import { repositoryBox } from '../support/repositories';
import { sandbox, writeFile } from '../support/sandbox';

const EXCLUDE = '.git/info/exclude';
const AGENTS = ['claude', 'codex', 'gemini'];
const wouldCommit = (box, folder = '.') => box.git('-C', folder, 'add', '--all', '--dry-run');

describe('what Baton keeps out of commits', () => {
  it('hides a project’s set-up, and gives the user’s own rules back byte for byte', () => {
    const box = repositoryBox();
    box.write(EXCLUDE, Buffer.concat([Buffer.from('\ufeff*.log\r\n'), Buffer.from('caf\xe9', 'latin1')]));
    box.write('debug.log', '');
    baton(box, 'init');
    const before = fs.readFileSync(join(box.root, EXCLUDE));
    assert.match(baton(box, 'setup', 'claude', '--dry-run').stdout, /info\/exclude lists/);
    assert.deepEqual(fs.readFileSync(join(box.root, EXCLUDE)), before);
    for (const agent of AGENTS) assert.deepEqual(batonJson(box, 'setup', agent).warnings, []);
    assert.equal(wouldCommit(box), '');
    for (const agent of AGENTS) baton(box, 'setup', agent, '--remove');
    assert.deepEqual(fs.readFileSync(join(box.root, EXCLUDE)), before);
    assert.match(before.toString('latin1'), /^\xef\xbb\xbf[^]*\*\.log\r\ncaf\xe9$/);
  });

  it('does so from a worktree and a sub-folder, each with its own receipt', () => {
    const box = repositoryBox();
    const [worktree, folder] = ['../feature', 'apps/[shop] é'].map((path) => ({ ...box, root: join(box.root, path) }));
    box.git('worktree', 'add', worktree.root);
    fs.mkdirSync(join(folder.root, '.agent-trace'), { recursive: true });
    const mine = '{ "general": { "sessionRetention": { "enabled": false } } }\n';
    box.write('.gemini/settings.json', mine);
    for (const place of [box, worktree, folder]) baton(place, 'setup', 'gemini');
    assert.deepEqual([wouldCommit(box), wouldCommit(box, worktree.root)], ['', '']);

    baton(box, 'setup', 'gemini', '--remove');
    assert.deepEqual([box.read('.gemini/settings.json'), wouldCommit(box, worktree.root)], [mine, '']);
    for (const place of [worktree, folder]) {
      assert.deepEqual(batonJson(place, 'setup', 'gemini', '--remove').files[0].change, 'delete');
    }
    assert.equal(wouldCommit(box), "add '.gemini/settings.json'\n");
  });

  it('drops the rules of a worktree that was removed', () => {
    const box = repositoryBox();
    box.git('worktree', 'add', '../feature');
    baton({ ...box, root: join(box.base, 'feature') }, 'setup', 'claude');
    box.git('worktree', 'remove', '--force', '../feature');
    baton(box, 'setup', 'claude', '--remove');
    assert.doesNotMatch(box.read(EXCLUDE), /mcp\.json/);
  });

  it('warns of a file that git tracks, or that a rule keeps visible', () => {
    const box = repositoryBox();
    box.write('.mcp.json', '{}\n');
    box.write('.gitignore', '!settings.local.json\n');
    box.git('add', '.');
    for (const flags of [['--dry-run'], []]) {
      const { stderr } = baton(box, 'setup', 'claude', ...flags);
      assert.match(stderr, /Warning: A rule in \.gitignore keeps git from ignoring \.claude\/settings\.local\.json/);
      assert.match(stderr, /Warning: Git tracks \.mcp\.json[^]*setup claude --user/);
    }
    assert.match(box.read('.mcp.json'), /baton/);
  });

  it('tells of a set-up that is older than the repository, and hides it on the next run', () => {
    const box = sandbox();
    assert.match(baton(box, 'setup', 'codex').stdout, /leave it out of your commits/);
    box.git('init');
    assert.match(connection(box, 'codex').notes[0], /Git could commit its project settings/);
    baton(box, 'setup', 'codex');
    assert.deepEqual([wouldCommit(box), connection(box, 'codex').notes], ['', []]);
  });

  it('hides the agent-trace repository after git clean has removed the ignore files', () => {
    const box = repositoryBox();
    baton(box, 'init');
    box.git('clean', '-xfd');
    assert.ok(box.exists('.agent-trace/repo/.git') && !box.exists('.agent-trace/.gitignore'));
    assert.equal(wouldCommit(box), '');
    baton(box, 'connect', 'aider');
    assert.equal(wouldCommit(box), '');
  });
});

describe('a repository that another user owns', () => {
  onPosix('is read if safe.directory allows it, and otherwise the refusal is shown', function () {
    const box = repositoryBox();
    // Git's own switch stands in for another owner, which only root could set.
    const script = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '${findProgram('git', box.env)}' "$@"\n`;
    fs.chmodSync(writeFile(join(box.base, 'bin', 'git'), script), 0o755);
    const env = { ...box.env, PATH: join(box.base, 'bin') + delimiter + box.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    const foreign = { ...box, env };
    liveClaudeSession(box, 'one', 'Add a discount');
    baton(box, 'checkpoint');
    box.git('checkout', '-b', 'hotfix');
    box.git('commit', '--allow-empty', '-m', 'Patch the tax');

    const refusal = /git refuses this repository.*git config --global --add safe\.directory/;
    assert.match(batonJson(foreign, 'doctor').problems.join('\n'), refusal);
    assert.match(baton(foreign, 'resume', '--print').stderr, refusal);
    assert.match(baton(foreign, 'setup', 'gemini', '--dry-run').stderr, /Git may track.*git refuses/);

    box.git('config', '--global', '--add', 'safe.directory', box.root);
    assert.deepEqual(batonJson(foreign, 'doctor').problems, []);
    assert.match(baton(foreign, 'resume', '--print').stdout, /is now hotfix[^]*1 new commit: \w+ Patch the tax/);
  });
});
