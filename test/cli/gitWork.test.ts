import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { addWorktree, inFolder, repositoryBox, storeOf } from '../support/repositories';
import { REPOSITORY, sandbox } from '../support/sandbox';
import { claudeSession } from '../support/trace';
import { SESSION_IDS, workingAgent } from '../support/turns';

const [FIRST, SECOND] = SESSION_IDS;
const idsIn = (box) => batonJson(box, 'list').map(({ id }) => id);

/** One turn that leaves an untracked file, and a note. */
async function work(box, id = FIRST) {
  batonJson(box, 'init');
  const agent = workingAgent(box, id);
  const checkpoint = await agent.turn('Draft the offer', { 'draft.txt': `by ${id}` });
  batonJson(box, 'note', 'decision', 'Prices are in cents', '--session', id);
  return { agent, checkpoint };
}

function assertKept(box, checkpoint, id = FIRST) {
  assert.match(baton(box, 'resume', id, '--print').stdout, /Prices are in cents/);
  fs.rmSync(join(box.root, 'draft.txt'), { force: true });
  batonJson(box, 'restore', checkpoint.id, '--yes');
  assert.equal(box.read('draft.txt'), `by ${id}`);
}

function moved(box, move = fs.renameSync) {
  move(box.root, `${box.root}-2`);
  return inFolder(box, `${box.root}-2`);
}

describe('history in ordinary git work', () => {
  it('survives git clean -xffd', async () => {
    const box = repositoryBox();
    const { checkpoint } = await work(box);
    box.git('clean', '-xffd');
    assert.ok(!box.exists('.agent-trace'));
    assertKept(box, checkpoint);
  });

  it('survives git stash --all, and a turn meanwhile is not in the way of git stash pop', async () => {
    const box = repositoryBox();
    const { agent, checkpoint } = await work(box);
    box.git('stash', '--all');
    assert.ok((await agent.turn('Look around', { 'other.txt': 'x' })).hasSnapshot);
    box.git('stash', 'pop');
    assertKept(box, checkpoint);
  });

  for (const [where, path] of Object.entries({ beside: '../shop-vat', inside: '.claude/worktrees/vat' })) {
    it(`survives the removal of a worktree ${where} the project`, async () => {
      const box = repositoryBox();
      const worktree = addWorktree(box, join(box.root, path));
      const { agent, checkpoint } = await work(worktree);
      box.git('worktree', 'remove', '--force', worktree.root);
      agent.plan([{ content: 'Tell the user', status: 'pending' }]);
      const session = batonJson(box, 'show', FIRST);
      assert.deepEqual([session.checkout, session.transcriptGone, session.todos.length], [worktree.root, false, 1]);
      assert.match(baton(box, 'resume', FIRST, '--print').stdout, /Prices are in cents/);
      assert.match(baton(box, 'diff', checkpoint.id).stdout, /A {2}draft\.txt/);
      batonJson(box, 'restore', checkpoint.id, 'draft.txt', '--yes');
      assert.equal(box.read('draft.txt'), `by ${FIRST}`);
    });
  }

  it('follows a worktree that git moves', async () => {
    const box = repositoryBox();
    const worktree = addWorktree(box);
    const { checkpoint } = await work(worktree);
    box.git('worktree', 'move', worktree.root, join(box.base, 'elsewhere'));
    assertKept(inFolder(box, join(box.base, 'elsewhere')), checkpoint);
    assert.ok(!box.exists('draft.txt'));
  });

  for (const [kind, make] of Object.entries({ repository: repositoryBox, 'folder with no git': sandbox })) {
    it(`survives the renaming of a ${kind}, where its sessions are still followed and undo works`, async () => {
      const box = make();
      const { agent, checkpoint } = await work(box);
      box.write('draft.txt', 'precious');
      batonJson(box, 'restore', checkpoint.id, '--yes');
      const unsaved = claudeSession(box, SECOND);
      unsaved.add(unsaved.prompt('Only a question'));
      const renamed = moved(box);
      agent.plan([{ content: 'Tell the user', status: 'pending' }]);
      assert.deepEqual(idsIn(renamed).sort(), SESSION_IDS);
      const session = batonJson(renamed, 'show', FIRST);
      assert.deepEqual([session.checkout, session.transcriptGone, session.todos.length], [renamed.root, false, 1]);
      batonJson(renamed, 'restore', '--undo');
      assert.equal(renamed.read('draft.txt'), 'precious');
      assertKept(renamed, checkpoint);
    });

    it(`goes along with a copy of a ${kind}, which changes nothing in the original`, async () => {
      const box = make();
      const { checkpoint } = await work(box);
      const copy = moved(box, (from, to) => fs.cpSync(from, to, { recursive: true }));
      await workingAgent(box, SECOND).turn('Go on in the original', { 'draft.txt': 'original' });
      assert.deepEqual(idsIn(copy), [FIRST]);
      assertKept(copy, checkpoint);
      assert.equal(box.read('draft.txt'), 'original');
    });
  }

  it('does not take the original’s worktrees for a copy’s own', async () => {
    const box = repositoryBox();
    const worktree = addWorktree(box);
    const { checkpoint } = await work(worktree);
    const copy = moved(box, (from, to) => fs.cpSync(from, to, { recursive: true }));
    worktree.write('draft.txt', 'later');
    batonJson(copy, 'restore', checkpoint.id, 'draft.txt', '--yes');
    assert.deepEqual([copy.read('draft.txt'), worktree.read('draft.txt')], [`by ${FIRST}`, 'later']);
  });

  it('changes only the copy of a worktree that was copied by hand', async () => {
    const worktree = addWorktree(repositoryBox());
    const { checkpoint } = await work(worktree);
    const copy = moved(worktree, (from, to) => fs.cpSync(from, to, { recursive: true }));
    batonJson(copy, 'revert', checkpoint.id, '--yes');
    assert.deepEqual([copy.exists('draft.txt'), worktree.exists('draft.txt')], [false, true]);
  });

  it('does not hand a removed worktree’s history to a new one of the same name', async () => {
    const box = repositoryBox();
    const old = addWorktree(box, join(box.base, 'one', 'app'), 'one');
    const { checkpoint } = await work(old);
    box.git('worktree', 'remove', '--force', old.root);
    const fresh = addWorktree(box, join(box.base, 'two', 'app'), 'two');
    batonJson(fresh, 'checkpoint', 'unattributed');
    const { changed, warnings } = batonJson(box, 'restore', checkpoint.id, '--yes');
    assert.deepEqual([changed, fresh.exists('draft.txt')], [[], false]);
    assert.match(warnings[0], /no longer a checkout/);
  });

  it('undoes in each worktree only that worktree’s restore', async () => {
    const box = repositoryBox();
    const places = [box, addWorktree(box)];
    for (const [index, place] of places.entries()) {
      const { checkpoint } = await work(place, SESSION_IDS[index]);
      place.write('draft.txt', `precious ${index}`);
      batonJson(place, 'restore', checkpoint.id, '--yes');
    }
    batonJson(box, 'restore', '--undo');
    assert.deepEqual(
      places.map((place) => place.read('draft.txt')),
      ['precious 0', `by ${SECOND}`],
    );
  });
});

describe('where the store lies', () => {
  it('is the repository’s for a sub-folder opened as the workspace, which lists only its own sessions', async () => {
    const box = repositoryBox({ 'web/cart.ts': 'one\n', 'api/main.ts': 'one\n' });
    fs.mkdirSync(join(box.root, 'web', '.agent-trace'));
    const web = inFolder(box, join(box.root, 'web'));
    const { checkpoint } = await work(web);
    await work(box, SECOND);
    assert.equal(storeOf(web), join(box.root, '.git', 'baton'));
    assert.deepEqual([idsIn(web), idsIn(box).sort()], [[FIRST], SESSION_IDS]);
    box.write('api/main.ts', 'two\n');
    box.git('clean', '-xffd');
    assertKept(web, checkpoint);
    assert.equal(box.read('api/main.ts'), 'two\n');
  });

  it('is the submodule’s own, and outlives its checkout', async () => {
    const [box, library] = [repositoryBox(), repositoryBox()];
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'lib');
    const submodule = inFolder(box, join(box.root, 'lib'));
    const { checkpoint } = await work(submodule);
    assert.equal(storeOf(submodule), join(box.root, '.git', 'modules', 'lib', 'baton'));
    box.git('submodule', 'deinit', '-q', '--force', 'lib');
    box.git('submodule', 'update', '-q', '--init');
    assertKept(submodule, checkpoint);
  });

  it('is a bare repository’s, for all its worktrees', async () => {
    const box = repositoryBox();
    const bare = join(box.base, 'shop.git');
    box.git('clone', '-q', '--bare', box.root, bare);
    const [one, two] = ['one', 'two'].map((name) => addWorktree(inFolder(box, bare), join(box.base, name), name));
    const { checkpoint } = await work(one);
    assert.equal(storeOf(two), join(bare, 'baton'));
    assert.deepEqual(idsIn(two), [FIRST]);
    assertKept(one, checkpoint);
  });

  it('is not the repository of a home folder that is kept in git', () => {
    const box = sandbox();
    box.git('init', '-q', box.home);
    const project = inFolder(box, join(box.home, 'notes'));
    project.write('.agent-trace/keep', '');
    batonJson(project, 'init');
    assert.ok(project.exists('.agent-trace/baton/format.json'));
    assert.ok(!fs.existsSync(join(box.home, '.git', 'baton')));
  });

  for (const [kind, make] of Object.entries({ repository: repositoryBox, 'folder with no git': sandbox })) {
    it(`is out of a formatter’s way in a ${kind}`, async () => {
      const box = make();
      await work(box);
      fs.rmSync(join(box.root, 'cart.ts'), { force: true });
      box.write('tidy.json', '{}\n');
      const prettier = join(REPOSITORY, 'node_modules', 'prettier', 'bin', 'prettier.cjs');
      const { status, stderr } = spawnSync(process.execPath, [prettier, '--check', '.'], {
        cwd: box.root,
        env: box.env,
      });
      assert.equal(status, 0, String(stderr));
    });
  }
});
