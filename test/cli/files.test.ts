import assert from 'node:assert/strict';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { sandbox, writeFile } from '../support/sandbox';
import { treeOf } from '../support/trees';
import { SESSION_IDS, workingAgent } from '../support/turns';

const cart = (...edits) => `${Object.assign([...'abcdefghi'], ...edits).join('\n')}\n`;
const summary = (files) => files.map(({ path, change, added, removed }) => `${change} ${path} +${added} -${removed}`);

function project() {
  const box = sandbox();
  box.write('src/cart.js', cart());
  box.write('old.js', 'old\n');
  batonJson(box, 'init');
  return { box, agent: workingAgent(box, SESSION_IDS[0]) };
}

describe('baton diff', () => {
  it("tells a turn's changes from the user's, against its start, the checkpoint before, another and now", async () => {
    const { box, agent } = project();
    const first = await agent.turn('Add tax', { 'src/tax.js': 'tax\n' });
    box.write('notes.md', 'mine\n');
    const second = await agent.turn('Round', { 'src/cart.js': cart({ 1: 'round\nup' }), 'old.js': null });
    box.write('src/tax.js', 'vat\n');

    const turn = ['deleted old.js +0 -1', 'modified src/cart.js +2 -1'];
    const files = (...args) => summary(batonJson(box, 'diff', ...args).files);
    assert.deepEqual(files(second.id), turn);
    assert.deepEqual(files(second.id, '--previous'), ['added notes.md +1 -0', ...turn]);
    assert.deepEqual(files(first.id, second.id), ['added notes.md +1 -0', ...turn]);
    assert.deepEqual(files(second.id, '--now'), ['modified src/tax.js +1 -1']);
    assert.deepEqual(files(second.id, '--file', 'src'), [turn[1]]);
    assert.match(baton(box, 'diff', second.id, '--patch').stdout, /M +src\/cart\.js +\+2 −1[^]*^-b\n\+round$/m);
    assert.equal(baton(box, 'diff', first.id, second.id, '--now').status, 2);
  });

  it('shows the change in meaning, also where there is no git', () => {
    const { box: withGit } = project();
    const box = { ...withGit, env: { ...withGit.env, PATH: withGit.home } };
    batonJson(box, 'connect', 'aider');
    baton(box, 'note', 'todo', 'Parse the cart');
    const first = batonJson(box, 'checkpoint');
    baton(box, 'note', 'done', 'Parse the cart');
    baton(box, 'note', 'decision', 'Count in cents');
    const second = batonJson(box, 'checkpoint');
    const { stdout } = baton(box, 'diff', first.id, second.id);
    assert.match(stdout, /Todo closed +Parse the cart\n +Decision added +Count in cents/);
    assert.match(stdout, /No snapshot: git was not found/);
    const refused = baton(box, 'restore', first.id, '--yes');
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /holds no files.*git was not found/);
  });
});

describe('baton restore and revert', () => {
  it('only previews without --yes, restores with it, and undoes', async () => {
    const { box, agent } = project();
    const first = await agent.turn('Add tax', { 'src/tax.js': 'tax\n' });
    const then = treeOf(box.root);
    await agent.turn('Rewrite', { 'src/cart.js': 'broken\n', 'new/junk.js': '', 'old.js': null });
    const now = treeOf(box.root);

    const { stdout } = baton(box, 'restore', first.id);
    assert.match(stdout, /\[x\] +delete +new\/junk\.js[^]*create +old\.js[^]*change +src\/cart\.js[^]*Add --yes/);
    assert.deepEqual(treeOf(box.root), now);
    assert.match(baton(box, 'restore', first.id, '--yes').stdout, /Restored 3 files[^]*baton resume cp-/);
    assert.deepEqual(treeOf(box.root), then);
    assert.equal(box.exists('new'), false);
    assert.equal(batonJson(box, 'restore', '--undo').changed.length, 3);
    assert.deepEqual(treeOf(box.root), now);
    assert.match(baton(box, 'restore', '--undo').stderr, /no restore or revert to undo/);
  });

  it('restores only the files named, from any folder', async () => {
    const { box, agent } = project();
    const first = await agent.turn('Add tax', { 'src/tax.js': 'tax\n' });
    await agent.turn('Rewrite', { 'src/cart.js': 'broken\n', 'src/tax.js': 'vat\n' });
    const inSrc = { ...box, root: join(box.root, 'src') };
    assert.match(baton(inSrc, 'restore', first.id, 'typo.js', '--yes').stderr, /typo\.js: .*nothing to change/);
    assert.equal(baton(inSrc, 'restore', first.id, '../../home', '--yes').status, 2);
    batonJson(inSrc, 'restore', first.id, 'cart.js', '--yes');
    assert.deepEqual([box.read('src/cart.js'), box.read('src/tax.js')], [cart(), 'vat\n']);
  });

  it('reverts one turn and keeps later edits, even once the checkpoint before is gone for good', async () => {
    const { box, agent } = project();
    const first = await agent.turn('Add tax', { 'src/tax.js': 'tax\n' });
    const bad = await agent.turn('Round', { 'src/cart.js': cart({ 1: 'agent' }), 'old.js': null });
    box.write('src/cart.js', cart({ 1: 'agent', 7: 'mine' }));
    batonJson(box, 'clear', first.id);
    batonJson(box, 'trash', '--empty', '--yes');
    batonJson(box, 'revert', bad.id, '--yes');
    const expected = {
      'old.js': 'file old\n',
      'src/cart.js': `file ${cart({ 7: 'mine' })}`,
      'src/tax.js': 'file tax\n',
    };
    assert.deepEqual(treeOf(box.root), expected);
  });

  it('names a conflict and changes nothing', async () => {
    const { box, agent } = project();
    const bad = await agent.turn('Round', { 'src/cart.js': cart({ 1: 'agent' }), 'old.js': null });
    box.write('src/cart.js', cart({ 1: 'mine' }));
    const before = treeOf(box.root);
    const { status, stderr } = baton(box, 'revert', bad.id, '--yes');
    assert.equal(status, 1);
    assert.match(stderr, /Nothing was changed.*src\/cart\.js \(later edits touch the same lines\)/);
    assert.deepEqual(treeOf(box.root), before);
    batonJson(box, 'revert', bad.id, 'old.js', '--yes');
    assert.equal(box.read('old.js'), 'old\n');
  });

  it('fails an undo that meets newer data, and keeps that data', async () => {
    const { box, agent } = project();
    batonJson(box, 'revert', (await agent.turn('Round', { 'old.js': 'agent\n' })).id, '--yes');
    box.write('old.js', 'newer\n');
    const { status, stdout } = baton(box, 'restore', '--undo');
    assert.equal(status, 1);
    assert.match(stdout, /old\.js +it has changed since/);
    assert.equal(box.read('old.js'), 'newer\n');
  });

  it("restores a worktree's checkpoint there, and never into the folder around it", async () => {
    const { box } = project();
    box.git('init', '--quiet');
    box.git('add', 'old.js');
    box.git('commit', '--quiet', '--message', 'Start');
    box.git('worktree', 'add', '--quiet', 'trees/fix');
    const agent = workingAgent(box, SESSION_IDS[1], join(box.root, 'trees', 'fix'));
    const { id } = await agent.turn('Fix', { 'old.js': 'fixed\n' });
    box.write('trees/fix/old.js', 'broken\n');
    batonJson(box, 'restore', id, '--yes');
    assert.deepEqual([box.read('old.js'), box.read('trees/fix/old.js')], ['old\n', 'fixed\n']);

    box.git('worktree', 'remove', '--force', 'trees/fix');
    const before = treeOf(box.root);
    assert.match(baton(box, 'restore', id, '--yes').stderr, /no longer a checkout/);
    assert.deepEqual(treeOf(box.root), before);
  });

  it('refuses an undo record that leads out of the workspace or into .git', async () => {
    const { box, agent } = project();
    const { id, snapshot } = await agent.turn('Add', { payload: 'x' });
    const folder = join(box.root, '.agent-trace', 'baton', 'snapshots');
    const from = { mode: '100755', blob: box.git('--git-dir', folder, 'rev-parse', `${snapshot}:payload`).trim() };
    const before = treeOf(box.base, ['.agent-trace', '.cache']);
    for (const [checkout, path] of [
      [box.home, 'planted'],
      [box.root, '../planted'],
      [box.root, '.git/hooks/pre-commit'],
      [box.root, join(box.home, 'planted')],
    ]) {
      const record = {
        what: id,
        at: '2026-01-01T00:00:00Z',
        checkout,
        before: snapshot,
        changes: [{ path, from, to: null }],
      };
      writeFile(join(folder, 'undo', '1.json'), JSON.stringify(record));
      const { status, stderr } = baton(box, 'restore', '--undo');
      assert.equal(status, 1);
      assert.match(stderr, /1\.json: .*an undo passes over it/);
      assert.deepEqual(treeOf(box.base, ['.agent-trace', '.cache']), before);
    }
  });
});

describe('two agents interleaved in one checkout', () => {
  const whose = ({ files }) => files.map(({ path, owner, ticked }) => `${ticked ? 'x' : '-'} ${path} ${owner?.kind}`);

  async function interleave() {
    const { box, agent: one } = project();
    const two = workingAgent(box, SESSION_IDS[1]);
    const earlier = await one.turn('Look around', {});
    await one.begin('Add tax');
    one.write('tax.js', 'one\n');
    await two.begin('Write the docs');
    two.write('docs.md', 'two\n');
    one.write('src/cart.js', cart({ 1: 'one' }));
    two.write('src/cart.js', cart({ 1: 'one', 7: 'two' }));
    two.shell('generated.js', 'two\n');
    return { box, two, earlier, checkpoint: await one.end() };
  }

  it('says whose each file is, warns of the one at work, and reverts only its own', async () => {
    const { box, checkpoint } = await interleave();
    const preview = batonJson(box, 'revert', checkpoint.id);
    assert.deepEqual(whose(preview), [
      '- docs.md other',
      '- generated.js unknown',
      '- src/cart.js shared',
      'x tax.js own',
    ]);
    const { stdout, stderr } = baton(box, 'revert', checkpoint.id, '--yes');
    assert.match(stdout, /\[ \] +delete +docs\.md .*claude \(Write the docs\)/);
    assert.match(stderr, /claude \(Write the docs\) may still be changing files/);
    assert.deepEqual(Object.keys(treeOf(box.root)), ['docs.md', 'generated.js', 'old.js', 'src/cart.js']);
    assert.equal(box.read('src/cart.js'), cart({ 1: 'one', 7: 'two' }));
  });

  it("restores the other's files only when told to", async () => {
    const { box, two, earlier } = await interleave();
    await two.end();
    const changed = (...flags) =>
      batonJson(box, 'restore', earlier.id, '--yes', ...flags).changed.map(({ path }) => path);
    assert.deepEqual(changed(), ['tax.js']);
    assert.deepEqual(changed('--all'), ['docs.md', 'generated.js', 'src/cart.js']);
  });

  it('has no doubts about a turn during which the other was idle', async () => {
    const { box, agent: one } = project();
    const two = workingAgent(box, SESSION_IDS[1]);
    await two.turn('Write the docs', { 'docs.md': 'two\n' });
    const checkpoint = await one.turn('Clean up', { 'old.js': null });
    await two.turn('More docs', { 'docs.md': 'more\n' });
    assert.deepEqual(whose(batonJson(box, 'revert', checkpoint.id)), ['x old.js undefined']);
  });

  it('takes back the work of a session that only came afterwards', () => {
    const { box } = project();
    batonJson(box, 'connect', 'aider');
    const { id } = batonJson(box, 'checkpoint');
    baton(box, 'disconnect');
    batonJson(box, 'connect', 'cline');
    box.write('old.js', 'later\n');
    baton(box, 'record', 'modify', 'old.js');
    assert.deepEqual(whose(batonJson(box, 'restore', id)), ['x old.js other']);
  });
});
