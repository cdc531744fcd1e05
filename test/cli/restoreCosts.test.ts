import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson, CLI } from '../support/cli';
import { killedAt } from '../support/kills';
import { commit, inFolder, repositoryBox, storeOf } from '../support/repositories';
import { sandbox, until, writeFile } from '../support/sandbox';
import { onPosix } from '../support/trees';
import { openWorkspace, SESSION_IDS, workingAgent } from '../support/turns';

function project(files = {}) {
  const box = repositoryBox({ 'cart.ts': 'one\n', '.gitignore': '.env\n*.db\ncache/\n', ...files });
  batonJson(box, 'init');
  const save = () => batonJson(box, 'checkpoint', 'unattributed').id;
  return { box, save, agent: workingAgent(box, SESSION_IDS[0]) };
}

const reasons = ({ left }) => Object.fromEntries(left.map(({ path, reason }) => [path, reason]));
const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;
const move = (box, from, to) => fs.renameSync(join(box.root, from), join(box.root, to));

describe('an edit of which Baton holds no copy', () => {
  it('is named in a turn’s changes and in its revert: ignored, oversized or in another folder', async () => {
    const { box, agent } = project();
    (await openWorkspace(box)).store.setLimits({ maxFileBytes: 100, maxStoreBytes: 1e9 });
    box.write('old.db', 'one');
    await agent.begin('Set things up');
    agent.write('.env', 'MODE=test\n');
    agent.write('cache/list.json', '[]');
    agent.write('big.txt', 'x'.repeat(200));
    agent.write('../sdk/index.ts', 'x');
    agent.shell('old.db', 'two');
    const { id } = await agent.end();
    const { stdout } = baton(box, 'diff', id);
    assert.doesNotMatch(stdout, /no file differs/);
    assert.match(stdout, /\.env +it is ignored, so Baton holds no copy/);
    const left = reasons(batonJson(box, 'revert', id));
    const outside = join(box.base, 'sdk', 'index.ts');
    assert.deepEqual(Object.keys(left).sort(), ['.env', outside, 'big.txt', 'cache/list.json', 'old.db'].sort());
    assert.match(left['big.txt'], /over the limit/);
    assert.match(left[outside], /outside this checkout/);
  });

  for (const [from, action] of [
    ['data.db', 'revert'],
    ['cache/data', 'revert'],
    ['data.db', 'restore'],
  ]) {
    it(`is never deleted under a new name: ${from}, by ${action}`, async () => {
      const { box, agent } = project();
      box.write(from, 'precious');
      const earlier = await agent.turn('Look', { 'cart.ts': 'two\n' });
      await agent.begin('Rename it');
      move(box, from, 'data.sqlite');
      agent.shell('cart.ts', 'three\n');
      const turn = await agent.end();
      const { stdout } = baton(box, action, (action === 'revert' ? turn : earlier).id, '--all', '--yes');
      assert.deepEqual(['data.sqlite', 'cart.ts'].map(box.read), ['precious', 'two\n']);
      assert.match(stdout, /data\.sqlite +it may be an ignored file under a new name/);
      assert.match(stdout, /1 file, and left \d as/);
    });
  }

  it('does not keep an ordinary rename from being reverted', async () => {
    const { box, agent } = project();
    box.write('.env', 'MODE=test\n');
    await agent.begin('Rename it');
    move(box, 'cart.ts', 'basket.ts');
    agent.shell('basket.ts', 'one\ntwo\n');
    batonJson(box, 'revert', (await agent.end()).id, '--yes');
    assert.deepEqual([box.read('cart.ts'), box.exists('basket.ts')], ['one\n', false]);
  });
});

describe('a restore’s preview', () => {
  it('warns of later commits, another branch and a rebase', () => {
    const { box, save } = project();
    const id = save();
    const warnings = () => batonJson(box, 'restore', id).warnings.join('\n');
    assert.equal(warnings(), '');
    box.git('branch', 'feature');
    commit(box, { 'cart.ts': 'two\n' }, 'Round the total');
    assert.match(warnings(), /^1 later commit .*Round the total\.$/);
    box.git('checkout', '-q', 'feature');
    assert.match(
      warnings(),
      /^The checkpoint was made on the branch main, and its checkout is on the branch feature\.$/,
    );
    commit(box, { 'cart.ts': 'three\n' });
    assert.throws(() => box.git('rebase', 'main'));
    assert.match(baton(box, 'restore', id).stderr, /A rebase is under way/);
    box.git('rebase', '--abort');
    assert.throws(() => box.git('merge', 'main'));
    assert.match(warnings(), /A merge is under way/);
  });

  it('leaves unticked what a turn only merged in', async () => {
    const { box, agent } = project();
    box.git('checkout', '-qb', 'theirs');
    commit(box, { 'theirs.ts': 'x\n', 'both.ts': 'x\n' });
    box.git('checkout', '-q', 'main');
    await agent.begin('Merge their branch');
    agent.shell('built.js', '1\n');
    box.git('add', 'built.js');
    box.git('commit', '-qm', 'Build');
    box.git('merge', '-q', '--no-edit', 'theirs');
    agent.write('both.ts', 'y\n');
    const { files } = batonJson(box, 'revert', (await agent.end()).id);
    assert.deepEqual(
      files.map(({ path, ticked, remark }) => [path, ticked, remark]),
      [
        ['both.ts', true, undefined],
        ['built.js', true, undefined],
        ['theirs.ts', false, 'git only merged it in'],
      ],
    );
  });

  it('says what disconnects an agent, drops an ignore rule, or holds the user’s own edit', async () => {
    const { box, agent } = project({ '.mcp.json': '{}\n' });
    const { id } = await agent.turn('Start', { 'a.ts': '1\n' });
    box.write('cart.ts', 'between two turns\n');
    await agent.turn('Go on', { 'a.ts': '2\n', '.gitignore': '.env\n*.db\ncache/\nkeys/\n' });
    batonJson(box, 'setup', 'claude');
    const { files, warnings } = batonJson(box, 'restore', id);
    assert.deepEqual(Object.fromEntries(files.map(({ path, remark }) => [path, remark])), {
      '.gitignore': 'drops the ignore rule for keys/',
      '.mcp.json': 'disconnects Claude Code from Baton; holds an edit of yours, which goes too',
      'a.ts': undefined,
      'cart.ts': 'holds an edit of yours, which goes too',
    });
    assert.equal(warnings.length, 2);
  });
});

describe('what a restore never does', () => {
  onPosix('open up a private file or folder', async () => {
    const { box, save } = project();
    const modes = (...paths) => paths.map((path) => (fs.statSync(join(box.root, path)).mode & 0o777).toString(8));
    const chmod = (path, mode) => fs.chmodSync(join(box.root, path), mode);
    for (const path of ['key.pem', 'keys/inner/a', 'later.pem', 'replaced.pem']) box.write(path, path);
    chmod('cart.ts', 0o644);
    save();
    // Git does not report a change of permissions, and sees one in a file's times only from the next second on.
    const settled = Date.now() + 2100;
    await until(() => Date.now() > settled, 'the files to age');
    save();
    for (const path of ['key.pem', 'later.pem', 'replaced.pem']) chmod(path, 0o600);
    chmod('keys', 0o700);
    const id = save();
    for (const path of ['key.pem', 'later.pem', 'replaced.pem', 'keys', 'cart.ts'])
      fs.rmSync(join(box.root, path), { recursive: true });
    box.write('replaced.pem', 'open now');
    box.write('private/x', 'x');
    chmod('private', 0o700);
    batonJson(box, 'restore', id, '--yes');
    assert.deepEqual(modes('key.pem', 'later.pem', 'replaced.pem', 'keys', 'cart.ts'), [
      '600',
      '600',
      '600',
      '700',
      '644',
    ]);
    batonJson(box, 'restore', '--undo');
    assert.deepEqual(modes('private'), ['700']);
  });

  it('copy the home folder, or one above it', () => {
    const box = sandbox();
    for (const root of [box.home, box.base]) {
      const { hasSnapshot, filesNote } = batonJson(inFolder(box, root), 'checkpoint', 'unattributed');
      assert.deepEqual([hasSnapshot, /never copies or restores the home folder/.test(filesNote)], [false, true]);
    }
  });

  it('touch an agent’s own folder, even one that git tracks in the project', () => {
    const { box } = project({ 'config/claude/projects/shop/one.jsonl': '{}\n' });
    const moved = { ...box, env: { ...box.env, CLAUDE_CONFIG_DIR: join(box.root, 'config', 'claude') } };
    const { id } = batonJson(moved, 'checkpoint', 'unattributed');
    const files = {
      'config/claude/projects/shop/one.jsonl': '{}\n{}\n',
      'config/claude/projects/shop/two.jsonl': '{}\n',
    };
    for (const [path, content] of Object.entries({ ...files, 'cart.ts': 'two\n' })) box.write(path, content);
    batonJson(moved, 'restore', id, '--all', '--yes');
    assert.deepEqual([...Object.keys(files), 'cart.ts'].map(box.read), [...Object.values(files), 'one\n']);
  });

  it('replace a file before its copy is on disk', () => {
    const { box, save } = project();
    const id = save();
    box.write('cart.ts', 'precious');
    const blob = box.git('hash-object', 'cart.ts').trim();
    const log = join(box.base, 'steps');
    const script = `const fs = require('node:fs');
      const { openSync, fsyncSync, renameSync, appendFileSync } = fs;
      const names = new Map();
      fs.openSync = (path, ...rest) => { const fd = openSync(path, ...rest); names.set(fd, path); return fd; };
      const steps = [];
      fs.fsyncSync = (fd) => (steps.push('flush ' + names.get(fd)), fsyncSync(fd));
      fs.renameSync = (from, to) => (steps.push('rename ' + to), renameSync(from, to));
      process.on('exit', () => appendFileSync(${JSON.stringify(log)}, steps.join('\\n')));`;
    const preload = writeFile(join(box.base, 'steps.cjs'), script);
    spawnSync(process.execPath, ['--require', preload, CLI, 'restore', id, '--yes'], { cwd: box.root, env: box.env });
    const steps = fs.readFileSync(log, 'utf8').split('\n');
    const flushed = steps.indexOf(`flush ${storeOf(box, 'snapshots', 'objects', blob.slice(0, 2), blob.slice(2))}`);
    assert.ok(flushed !== -1 && flushed < steps.indexOf(`rename ${join(box.root, 'cart.ts')}`));
  });
});

describe('an undo', () => {
  async function twoReverts() {
    const { box, agent } = project({ 'a.ts': lines('a', 'end'), 'b.ts': lines('b', 'end') });
    const turns = [
      await agent.turn('A', { 'a.ts': lines('A', 'end') }),
      await agent.turn('B', { 'b.ts': lines('B', 'end') }),
    ];
    for (const { id } of turns) batonJson(box, 'revert', id, '--yes');
    return box;
  }

  it('is merged with a later edit of another line', async () => {
    const box = await twoReverts();
    box.write('b.ts', lines('b', 'mine'));
    batonJson(box, 'restore', '--undo');
    batonJson(box, 'restore', '--undo');
    assert.deepEqual(['a.ts', 'b.ts'].map(box.read), [lines('A', 'end'), lines('B', 'mine')]);
  });

  it('that cannot be merged does not block an older one, and can be finished later', async () => {
    const box = await twoReverts();
    box.write('b.ts', lines('mine', 'end'));
    assert.equal(baton(box, 'restore', '--undo').status, 1);
    batonJson(box, 'restore', '--undo');
    assert.deepEqual(['a.ts', 'b.ts'].map(box.read), [lines('A', 'end'), lines('mine', 'end')]);
    move(box, 'b.ts', 'mine.ts');
    batonJson(box, 'restore', '--undo');
    assert.equal(box.read('b.ts'), lines('B', 'end'));
  });

  it('is advised by doctor after a restore that was cut off', async () => {
    const { box, save } = project({ f1: '1', f2: '1', f3: '1' });
    const id = save();
    for (const name of ['f1', 'f2', 'f3']) box.write(name, '2');
    assert.ok(await killedAt(box, ['restore', id, '--yes'], 2, join(box.root, 'f')));
    assert.match(baton(box, 'doctor').stdout, new RegExp(`the restore of ${id} in .* was cut off`));
    batonJson(box, 'restore', '--undo');
    assert.deepEqual(batonJson(box, 'doctor').problems, []);
  });

  it('of a clear takes the last one, though the clock was set back', () => {
    const { box, save } = project();
    const [first, second, third] = [save(), save(), save()];
    const fast = writeFile(join(box.base, 'fast.cjs'), 'const now = Date.now; Date.now = () => now() + 7200e3;');
    batonJson({ ...box, env: { ...box.env, NODE_OPTIONS: `--require ${JSON.stringify(fast)}` } }, 'clear', first);
    batonJson(box, 'clear', second);
    batonJson(box, 'clear', '--undo');
    assert.deepEqual(
      batonJson(box, 'checkpoints', 'unattributed').map(({ id }) => id),
      [second, third],
    );
  });
});

describe('an action that turns checkpoints on', () => {
  it('says so, once', () => {
    const box = repositoryBox();
    const said = () => baton(box, 'checkpoint', 'unattributed').stderr;
    assert.deepEqual(
      [said(), said()],
      ['baton: Checkpoints are on. Baton keeps them in .git/baton, which git never commits.\n', ''],
    );
  });
});
