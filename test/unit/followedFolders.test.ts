import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { openAllProjects, sessionsAcross } from '../../src/catalog/allProjects';
import { Workspace } from '../../src/catalog/workspace';
import { recordEvent } from '../../src/engine/sessions/record';
import { batonJson } from '../support/cli';
import { answered, asked, threadId, writeRollout } from '../support/codexRollouts';
import { changedPaths, patched, placeOf, roamingClaude, turnContext, workingIn } from '../support/moves';
import { jsonLines, sandbox, until } from '../support/sandbox';
import { watchEach } from '../support/watched';

function worktreeOf(box, path = join(box.root, '.claude', 'worktrees', 'side')) {
  box.git('init');
  box.git('commit', '--allow-empty', '-m', 'Start');
  box.git('worktree', 'add', path);
  return path;
}

function otherProject(box, name = 'other') {
  fs.mkdirSync(join(box.base, name));
  return join(box.base, name);
}

describe('a Claude Code session that changes its folder', () => {
  let box, claude;
  beforeEach(() => {
    box = sandbox();
    claude = roamingClaude(box);
    claude.turn(join(box.root, 'before.ts'));
  });
  const open = (root = box.root) => Workspace.open({ ...box, root });
  const place = async (root?) => placeOf(await open(root), claude.key);
  const paths = async (root?) => changedPaths(await open(root), claude.key);

  for (const way of ['relocate', 'shellCd', 'resumeIn']) {
    it(`is followed into a worktree and back (${way})`, async () => {
      const side = worktreeOf(box);
      claude[way](side);
      claude.turn(join(side, 'a.ts'));
      assert.deepEqual(await place(), workingIn(side));
      assert.deepEqual(await place(side), workingIn(side));
      assert.deepEqual(await paths(), ['before.ts', 'a.ts']);
      assert.equal(batonJson(box, 'resume', 'one', '--in', 'codex', '--dry-run').cwd, side);

      claude[way](box.root);
      claude.turn(join(box.root, 'after.ts'));
      assert.deepEqual(await place(), workingIn(box.root));
      assert.deepEqual(await paths(), ['before.ts', 'a.ts', 'after.ts']);
    });
  }

  it('stays where it is when its shell goes to a sub-folder or out of the project', async () => {
    const other = otherProject(box);
    for (const folder of [join(box.root, 'src'), other]) {
      claude.shellCd(folder);
      claude.turn();
      assert.deepEqual(await place(), workingIn(box.root));
    }
    assert.deepEqual((await open(other)).sessions(), []);
  });

  it('stays where it is when a sub-agent has a worktree of its own', async () => {
    const side = worktreeOf(box);
    const edit = claude.rows.tool('Edit', { file_path: join(side, 'a.ts') }, 'Updated.');
    claude.append(...edit.map((row) => ({ ...row, isSidechain: true, agentId: 'helper', cwd: side })));
    assert.deepEqual(await place(), workingIn(box.root));
    assert.deepEqual(await paths(), ['before.ts', '.claude/worktrees/side/a.ts']);
  });

  for (const way of ['relocate', 'resumeIn']) {
    it(`is listed in both projects after it has gone to another (${way})`, async () => {
      const other = otherProject(box);
      for (const id of ['a', 'b', 'c', 'd']) roamingClaude(box, id, other).turn();
      claude[way](other);
      claude.turn(join(other, 'b.ts'));
      assert.deepEqual(await place(), { cwd: other, checkout: box.root, isElsewhere: true });
      assert.deepEqual(await paths(), ['before.ts', `outside ${join(other, 'b.ts')}`]);
      assert.equal((await open()).sessions().length, 1);
      assert.deepEqual(await place(other), workingIn(other));
      assert.deepEqual(await paths(other), [`outside ${join(box.root, 'before.ts')}`, 'b.ts']);
      assert.ok((await Workspace.openOn(claude.key, box)).session(claude.key));

      const all = sessionsAcross((await openAllProjects(box)).workspaces()).filter(
        ({ session }) => session.key === claude.key,
      );
      assert.deepEqual(
        all.map(({ workspace }) => workspace.root),
        [other],
      );
      const { cwd, warnings } = batonJson(box, 'resume', 'one', '--in', 'codex', '--dry-run');
      assert.equal(cwd, other);
      assert.match(warnings.join(), /went on in .*other, so the agent starts there/);
    });
  }

  it('stays listed in a project that it only passed through', async () => {
    const [second, third] = [otherProject(box), otherProject(box, 'third')];
    for (const folder of [second, third]) {
      claude.relocate(folder);
      claude.turn();
    }
    assert.deepEqual(await place(second), { cwd: third, checkout: second, isElsewhere: true });
  });

  it('is followed into a sub-folder long after the row that says so, and keeps its recorded events’ paths', async () => {
    batonJson(box, 'init');
    const workspace = await open();
    await recordEvent(workspace, { action: 'modify', path: 'noted.ts', session: workspace.session(claude.key) });
    const sub = join(box.root, 'sub');
    claude.relocate(sub);
    claude.turn(...Array(200).fill(join(sub, 'a.ts')));
    assert.deepEqual(await place(), { ...workingIn(box.root), cwd: sub });
    assert.deepEqual([...new Set(await paths())], ['before.ts', 'sub/a.ts', 'noted.ts']);
  });
});

describe('a Codex thread that is resumed in another folder', () => {
  const key = `codex:${threadId(1)}`;
  const turn = (cwd, path) => [turnContext(cwd), ...asked('Go'), ...patched(path), ...answered('Done.')];

  it('reads each turn’s paths from that turn’s folder', async () => {
    const box = sandbox();
    const side = worktreeOf(box, join(box.base, 'side'));
    const turns = [turn(join(box.root, 'src'), 'a.ts'), turn(side, 'b.ts'), turn(box.root, 'c.ts'), turn(side, 'd.ts')];
    writeRollout(box, 1, turns.flat(), { paginated: false });
    const workspace = await Workspace.open(box);
    assert.deepEqual(placeOf(workspace, key), workingIn(side));
    assert.deepEqual(await changedPaths(workspace, key), ['src/a.ts', 'b.ts', 'c.ts', 'd.ts']);
  });

  it('is listed in both projects, also while its last turn grows', async () => {
    const box = sandbox();
    const other = otherProject(box);
    const file = writeRollout(box, 1, turn(box.root, 'a.ts'), { paginated: false });
    const [here, there] = [await Workspace.open(box), await Workspace.open({ ...box, root: other })];
    assert.deepEqual(there.sessions(), []);
    for (const rows of [[turnContext(other), ...asked('Again')], patched('b.ts')]) {
      fs.appendFileSync(file, jsonLines(rows));
      await Promise.all([here.refresh(), there.refresh()]);
      assert.deepEqual(placeOf(here, key), { cwd: other, checkout: box.root, isElsewhere: true });
      assert.deepEqual(placeOf(there, key), workingIn(other));
    }
    assert.deepEqual(await changedPaths(there, key), [`outside ${join(box.root, 'a.ts')}`, 'b.ts']);
  });
});

describe('a session that changes its folder under a watch', () => {
  let box, workspace;
  watchEach((watched) => ({ box, workspace } = watched));

  it('is followed into a project that has sessions already, and back', async () => {
    const other = otherProject(box);
    roamingClaude(box, 'theirs', other).turn();
    const claude = roamingClaude(box);
    const state = async () => (await workspace.log(workspace.session(claude.key))).state();
    claude.turn(join(box.root, 'a.ts'));
    await until(async () => (await state()).files.length === 1, 'the first edit');

    claude.relocate(other);
    await until(() => workspace.listing(claude.key).isElsewhere, 'the move');
    claude.turn(join(other, 'b.ts'));
    await until(async () => (await state()).outsideFiles.length === 1, 'the edit there');

    claude.relocate(box.root);
    claude.turn(join(box.root, 'c.ts'));
    await until(async () => (await state()).files.length === 2, 'the edit here');
    assert.deepEqual(placeOf(workspace, claude.key), workingIn(box.root));
  });
});
