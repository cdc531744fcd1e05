import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { GitMissingError } from '../../src/disk/git';
import { collect } from '../../src/store/snapshots/housekeeping';
import { Snapshots } from '../../src/store/snapshots/snapshots';
import { writeFile } from '../support/sandbox';
import { onPosix, snapshotBox, treeOf } from '../support/trees';

function commitAll(box, folder = '.') {
  box.git('-C', folder, 'init', '--quiet');
  box.git('-C', folder, 'add', '--all');
  box.git('-C', folder, 'commit', '--quiet', '--message', 'Start');
}

describe('taking snapshots', () => {
  it('counts the lines that changed, and none in a binary file', async () => {
    const box = snapshotBox();
    box.writeAll({ 'a.txt': '1\n2\n3\n', 'gone.txt': 'x\n', '.gitattributes': '*.txt -diff\n' });
    const before = await box.take();
    box.writeAll({ 'a.txt': '1\nb\nc\n3\n', 'tab\tand é.bin': '\0\x01' });
    box.remove('gone.txt');
    const expected = [
      { path: 'a.txt', change: 'modified', added: 2, removed: 1 },
      { path: 'gone.txt', change: 'deleted', added: 0, removed: 1 },
      { path: 'tab\tand é.bin', change: 'added', added: null, removed: null },
    ];
    assert.deepEqual(await box.snapshots.compareWithNow(before, box.root), expected);
    assert.deepEqual(fs.readdirSync(join(box.folder, 'refs', 'snapshots')), [before]);
    assert.deepEqual(await box.snapshots.compare(before, await box.take()), expected);
    assert.equal(String(await box.snapshots.read(before, 'gone.txt')), 'x\n');
    assert.equal(await box.snapshots.read(before, '*.txt'), undefined);
  });

  it('stores nothing more for an unchanged tree', async () => {
    const box = snapshotBox();
    box.write('a.txt', 'a');
    const first = await box.take();
    const objects = treeOf(join(box.folder, 'objects'));
    fs.utimesSync(box.at('a.txt'), 1, 1);
    assert.equal(await box.take(), first);
    assert.deepEqual(treeOf(join(box.folder, 'objects')), objects);
  });

  it("leaves every byte of the user's repository alone", async () => {
    const box = snapshotBox();
    box.writeAll({ 'a.txt': 'a', 'b.txt': 'b', '.gitignore': '*.log', 'x.log': '' });
    commitAll(box);
    box.write('a.txt', 'stashed');
    box.git('stash');
    box.write('b.txt', 'staged');
    box.git('add', 'b.txt');
    const repository = treeOf(box.at('.git'));
    const first = await box.take();
    box.write('a.txt', 'edited');
    await box.restore(first);
    await box.undo();
    assert.deepEqual(treeOf(box.at('.git')), repository);
  });

  it('covers nested repositories and submodules, but no other worktree and no .agent-trace', async () => {
    const box = snapshotBox();
    writeFile(join(box.base, 'library', 'lib.c'), 'lib');
    commitAll(box, join(box.base, 'library'));
    box.writeAll({ 'a.txt': 'a', '.gitignore': '!*\n' });
    commitAll(box);
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', join(box.base, 'library'), 'sub');
    box.writeAll({ 'tools/t.py': 't', 'tools/deep/d.py': 'd', 'tools/.agent-trace/x': '', '.agent-trace/y': '' });
    box.git('init', '--quiet', 'tools');
    box.git('init', '--quiet', 'tools/deep');
    box.git('init', '--quiet', 'empty');
    box.git('worktree', 'add', '--quiet', 'trees/fix');
    const expected = ['.gitignore', '.gitmodules', 'a.txt', 'sub/lib.c', 'tools/deep/d.py', 'tools/t.py'];
    assert.deepEqual(await box.held(), expected);
    assert.deepEqual(await box.held(), expected);

    const { id } = await box.snapshots.take(box.at('trees/fix'));
    assert.equal(String(await box.snapshots.read(id, 'a.txt')), 'a');
    assert.equal(await box.snapshots.read(id, 'tools/t.py'), undefined);
  });

  it('honours every kind of ignore rule, and holds what is tracked in spite of one', async () => {
    const box = snapshotBox();
    box.writeAll({
      '.gitignore': 'out/\n*.log\nvendor/\n',
      'out/kept.js': '',
      'vendor/lib/v.c': '',
      'inner/kept.log': '',
    });
    commitAll(box, 'vendor/lib');
    commitAll(box, 'inner');
    commitAll(box);
    box.git('add', '--force', 'out/kept.js', 'vendor/lib');
    writeFile(join(box.home, '.gitconfig'), '[core]\nexcludesFile = ~/ignores\n');
    writeFile(join(box.home, 'ignores'), '*.swp\n');
    box.writeAll({ '.git/info/exclude': 'private\n', 'inner/.git/info/exclude': '/local\n' });
    for (const path of ['out/built.js', 'a.log', 'a.swp', 'private', 'inner/local', 'local', 'node_modules/m.js']) {
      box.write(path, '');
    }
    const first = await box.take();
    const expected = ['.gitignore', 'inner/kept.log', 'local', 'node_modules/m.js', 'out/kept.js', 'vendor/lib/v.c'];
    assert.deepEqual(await box.held(), expected);
    assert.equal(await box.take(), first);

    fs.appendFileSync(box.at('.gitignore'), 'node_modules\n');
    assert.deepEqual(await box.held(), expected.toSpliced(3, 1));
  });

  it('falls back on default rules and the default global file', async () => {
    const box = snapshotBox();
    writeFile(join(box.home, '.config', 'git', 'ignore'), '*.bak\r\n');
    box.writeAll({ 'app.py': '', 'app.bak': '', 'node_modules/m.js': '', 'a/__pycache__/a.pyc': '' });
    assert.deepEqual(await box.held(), ['app.py']);
  });

  it('takes the rules of the repository above a folder, unless that ignores the folder', async () => {
    const box = snapshotBox({ folderName: 'apps/web' });
    box.git('init', '--quiet');
    box.writeAll({ '.gitignore': '*.log\n/apps/*/out\n/main.js\n' });
    box.writeAll({ 'apps/web/main.js': '', 'apps/web/a.log': '', 'apps/web/out/b.js': '' });
    assert.deepEqual(await box.held(), ['main.js']);
    box.write('.gitignore', '*\n');
    assert.deepEqual(await box.held(), ['a.log', 'main.js', 'out/b.js']);
  });

  it('names the files over the limit each time, and does not call them deleted', async () => {
    const box = snapshotBox();
    box.writeAll({ grows: 'small', exact: 'x'.repeat(1000) });
    const before = await box.take();
    box.write('grows', 'x'.repeat(2048));
    for (let time = 0; time < 2; time++) {
      const { id, skipped } = await box.snapshots.take(box.root);
      assert.deepEqual(skipped, [{ path: 'grows', reason: '2.0 KB, over the limit of 1000 bytes' }]);
      assert.deepEqual(await box.snapshots.compare(before, id), []);
    }
    assert.deepEqual(await box.held(), ['exact']);
  });

  onPosix('names what git cannot hold, and carries on', async () => {
    const box = snapshotBox();
    box.writeAll({ fine: '', pipe: '', 'git~1/x': '' });
    await box.take();
    box.remove('pipe');
    execFileSync('mkfifo', [box.at('pipe')], { env: box.env });
    fs.symlinkSync('fine', box.at('.gitmodules'));
    const { skipped } = await box.snapshots.take(box.root);
    assert.deepEqual(skipped.map(({ path }) => path).sort(), ['.gitmodules', 'git~1/x', 'pipe']);
    assert.deepEqual(await box.held(), ['fine']);
  });

  onPosix('names what it may not read, and never deletes that later', async function () {
    if (process.getuid() === 0) this.skip();
    const box = snapshotBox();
    box.writeAll({ 'known/a': 'a', secret: 's', 'closed/b': 'b' });
    const closed = ['secret', 'closed'].map(box.at);
    closed.forEach((path) => fs.chmodSync(path, 0));
    const first = await box.snapshots.take(box.root);
    closed.forEach((path) => fs.chmodSync(path, 0o700));
    assert.deepEqual(first.skipped.map(({ path }) => path).sort(), ['closed/', 'secret']);
    assert.deepEqual((await box.restore(first.id)).changes, []);
  });

  it('sees an edit of the same size in the same second, even with the old time put back', async () => {
    const box = snapshotBox();
    for (const content of ['a', 'b', 'c', 'd', 'e']) {
      box.write('fresh', content);
      fs.utimesSync(box.write('backdated', content), 1000, 1000);
      const id = await box.take();
      for (const path of ['fresh', 'backdated']) assert.equal(String(await box.snapshots.read(id, path)), content);
    }
  });

  it('takes many at once, one after another', async () => {
    const box = snapshotBox();
    for (let file = 0; file < 250; file++) box.write(`f${file}`, `${file}`);
    assert.equal(new Set(await Promise.all([box.take(), box.take(), box.take()])).size, 1);
    assert.equal((await box.held()).length, 250);
  });

  it('recovers from a damaged index', async () => {
    const box = snapshotBox();
    box.write('a', 'a');
    const id = await box.take();
    const [cache] = fs.readdirSync(join(box.folder, 'checkouts'));
    fs.writeFileSync(join(box.folder, 'checkouts', cache, `${id}.index`), 'not an index, and long enough to be read');
    assert.equal(await box.take(), id);
  });

  it('says so where there is no git, and creates nothing', async () => {
    const { root, folder, home } = snapshotBox();
    const snapshots = new Snapshots({ folder, env: { PATH: home }, maxFileBytes: 1000 });
    await assert.rejects(snapshots.take(root), GitMissingError);
    assert.equal(await snapshots.size(), 0);
  });

  it('frees what no kept snapshot and no undo needs', async () => {
    const box = snapshotBox({ maxFileBytes: 1e6 });
    const withNoise = (name) => (box.write(name, randomBytes(200_000)), box.take());
    const [kept, dropped] = [await withNoise('a'), await withNoise('a')];
    await withNoise('a');
    const beforeRestore = box.tree();
    await box.restore(kept);
    await collect(box.snapshots.repository, () => [kept, 'f'.repeat(40)]);
    assert.ok((await box.snapshots.size()) < 450_000);
    await assert.rejects(box.snapshots.compare(kept, dropped), /no longer holds/);
    await box.undo();
    assert.deepEqual(box.tree(), beforeRestore);

    await collect(box.snapshots.repository, () => []);
    assert.ok((await box.snapshots.size()) < 5000);
    assert.deepEqual(await box.held(), ['a']);
  });
});

describe('a snapshot of many new files', () => {
  it('tells how far it is, and can be cancelled without harm to the next', async () => {
    const box = snapshotBox();
    for (let file = 0; file < 5100; file++) box.write(`data/${file >> 8}/${file}`, `${file}`);
    const cancel = new AbortController();
    const told = [];
    const onProgress = (...step) => (told.push(step), cancel.abort());
    await assert.rejects(box.snapshots.take(box.root, { signal: cancel.signal, onProgress }), { name: 'AbortError' });
    assert.deepEqual(told, [[0, 5100]]);
    assert.equal((await box.held()).length, 5100);
  });
});

describe('a rename that changes only letter case', () => {
  it('is in the next snapshot where git takes both spellings for one, and can be taken back', async () => {
    const box = snapshotBox();
    box.writeAll({ 'readme.md': 'one', 'src/cart.ts': 'two' });
    // Baton asks the disk for this name to learn whether it ignores case.
    box.snapshots.repository.open();
    if (!box.snapshots.repository.ignoresCase()) fs.writeFileSync(join(box.folder, 'hEAD'), '');
    const before = await box.take();
    fs.renameSync(box.at('readme.md'), box.at('README.md'));
    fs.renameSync(box.at('src'), box.at('Src'));
    assert.deepEqual(await box.held(), ['README.md', 'Src/cart.ts']);
    await box.restore(before);
    assert.deepEqual(Object.keys(box.tree()), ['readme.md', 'src/cart.ts']);
    await box.undo();
    assert.deepEqual(Object.keys(box.tree()), ['README.md', 'Src/cart.ts']);
  });
});
