import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { planRestore } from '../../src/store/snapshots/plan';
import { describeSlowProperty } from '../support/rounds';
import { writeFile } from '../support/sandbox';
import { describeOnPosix, onPosix, snapshotBox, treeOf } from '../support/trees';

const paths = (items) => items.map(({ path }) => path);
const BIG = 'x'.repeat(2000);

describe('restoring files', () => {
  it('gives back exact bytes whatever .gitattributes says', async () => {
    const box = snapshotBox();
    box.writeAll({
      '.gitattributes': '* text eol=crlf ident\n*.utf working-tree-encoding=UTF-16\n',
      'mixed.txt': 'a\r\nb\n$Id: mine $\r',
      'odd.utf': Buffer.from([0xff, 0, 0xfe]),
    });
    const [before, id] = [box.tree(), await box.take()];
    box.writeAll({ 'mixed.txt': 'a\nb\n$Id$\r', 'odd.utf': '' });
    await box.restore(id);
    assert.deepEqual(box.tree(), before);
  });

  it('never deletes a file that was ignored or too large then, though it is held now', async () => {
    const box = snapshotBox();
    box.writeAll({ '.gitignore': '.env\ndata/\n', '.env': 'KEY=1', 'data/a': 'a', shrinks: BIG });
    const id = await box.take();
    box.writeAll({ '.gitignore': '', shrinks: 'small', 'data/b': 'b', new: 'new' });
    const { changes, left } = await box.restore(id);
    assert.deepEqual(paths(changes), ['.gitignore', 'new']);
    assert.deepEqual(paths(left), ['.env', 'data/a', 'data/b', 'shrinks']);
    assert.deepEqual(Object.keys(box.tree()).sort(), ['.env', '.gitignore', 'data/a', 'data/b', 'shrinks']);
  });

  it('never overwrites or deletes a file that is ignored or too large now', async () => {
    const box = snapshotBox();
    box.writeAll({ '.gitignore': '', '.env': 'old', grows: 'small', cache: 'a file', 'logs/a': 'a', 'gone.env': 'g' });
    const id = await box.take();
    ['cache', 'logs', 'gone.env'].forEach(box.remove);
    const unheld = { '.env': 'new', grows: BIG, 'cache/big': BIG, logs: BIG, 'new.env': 'new' };
    box.writeAll({ '.gitignore': '*.env\n', 'cache/small': 's', ...unheld });
    const before = box.tree();
    const { left } = await box.restore(id);
    assert.deepEqual(paths(left), ['.env', 'cache', 'grows', 'logs/a']);
    for (const [path, content] of Object.entries(unheld)) assert.equal(box.read(path), content);
    assert.equal(box.read('gone.env'), 'g');
    await box.undo();
    assert.deepEqual(box.tree(), before);
  });

  onPosix('replaces a link that took the place of a folder or file, and writes nothing through it', async () => {
    const box = snapshotBox();
    const outside = dirname(writeFile(join(box.base, 'outside', 'a'), 'theirs'));
    box.writeAll({ 'src/a': 'ours', 'lib/a': 'ours', file: 'ours' });
    const id = await box.take();
    ['src', 'lib', 'file'].forEach(box.remove);
    for (const name of ['src', 'lib']) fs.symlinkSync(outside, box.at(name));
    fs.symlinkSync(join(outside, 'a'), box.at('file'));
    box.write('.gitignore', '/lib\n');
    const { left } = await box.restore(id);
    assert.deepEqual(left, [{ path: 'lib/a', reason: 'lib is in the way' }]);
    assert.deepEqual(box.tree(), { 'src/a': 'file ours', file: 'file ours', lib: `link ${outside}` });
    assert.deepEqual(treeOf(outside), { a: 'file theirs' });
  });

  it('empties a repository that came later, but leaves its history, and leaves a new worktree whole', async () => {
    const box = snapshotBox();
    box.writeAll({ a: 'a', 'fix/old': 'old' });
    box.git('init', '--quiet');
    box.git('add', 'a');
    box.git('commit', '--quiet', '--message', 'Start');
    const id = await box.take();
    box.remove('fix');
    box.git('worktree', 'add', '--quiet', 'fix');
    box.git('clone', '--quiet', '.', 'copy');
    const history = treeOf(box.at('copy/.git'));
    await box.restore(id);
    assert.deepEqual(Object.keys(box.tree()), ['a', 'fix/a']);
    assert.deepEqual(treeOf(box.at('copy/.git')), history);
  });

  it('changes nothing once a file differs from its preview, and nothing that the preview did not list', async () => {
    const box = snapshotBox();
    box.writeAll({ a: 'a', b: 'b' });
    const id = await box.take();
    box.writeAll({ a: 'A', b: 'B' });
    const plan = await planRestore(box.snapshots, box.root, id);
    box.writeAll({ b: 'newer', c: 'c' });
    await assert.rejects(box.apply(plan), /Nothing was changed.*b \(it has changed since\)/);
    assert.equal(box.read('a'), 'A');
    box.write('b', 'B');
    await box.apply(plan);
    assert.deepEqual(box.tree(), { a: 'file a', b: 'file b', c: 'file c' });
  });

  onPosix('keeps a private file private, through a restore and its undo', async () => {
    const box = snapshotBox();
    box.write('key', 'old');
    const id = await box.take();
    for (const name of ['key', 'added']) fs.chmodSync(box.write(name, 'new'), 0o600);
    await box.restore(id);
    assert.equal(fs.statSync(box.at('key')).mode & 0o777, 0o600);
    await box.undo();
    for (const name of ['key', 'added']) assert.equal(fs.statSync(box.at(name)).mode & 0o777, 0o600);
  });
});

describe('undoing a restore', () => {
  it('leaves newer edits alone, and finishes once they are moved away', async () => {
    const box = snapshotBox();
    box.writeAll({ a: 'a1', b: 'b1', c: 'c1' });
    const id = await box.take();
    box.writeAll({ a: 'a2', b: 'b2', d: 'd2' });
    box.remove('c');
    await box.restore(id);
    box.writeAll({ b: 'newer', c: 'newer', d: 'newer' });
    assert.deepEqual(paths((await box.undo()).left), ['b', 'c', 'd']);
    assert.deepEqual(box.tree(), { a: 'file a2', b: 'file newer', c: 'file newer', d: 'file newer' });
    ['b', 'c', 'd'].forEach(box.remove);
    assert.deepEqual((await box.undo()).left, []);
    assert.deepEqual(box.tree(), { a: 'file a2', b: 'file b2', d: 'file d2' });
  });

  it('goes back through several, newest first', async () => {
    const box = snapshotBox();
    const version = (text) => (box.write('a', text), box.take());
    const [first, second] = [await version('1'), await version('2'), await version('3')];
    await box.restore(second);
    await box.restore(first);
    await box.undo();
    assert.equal(box.read('a'), '2');
    await box.undo();
    assert.equal(box.read('a'), '3');
  });
});

describe('reverting', () => {
  const lines = (...edits) => `${Object.assign([...'abcdefghi'], ...edits).join('\r\n')}\r\n`;

  it('takes out one turn and keeps later edits, in the same file too', async () => {
    const box = snapshotBox();
    box.writeAll({ shared: lines(), deleted: 'd', same: 's', other: 'o' });
    const base = await box.take();
    box.writeAll({ shared: lines({ 1: 'agent' }), created: 'c', same: 'S' });
    box.remove('deleted');
    const turn = await box.take();
    box.writeAll({ shared: lines({ 1: 'agent', 7: 'mine' }), same: 's', other: 'mine' });
    const before = box.tree();
    const plan = await box.apply(await box.planRevert(base, turn));
    assert.deepEqual(
      plan.changes.map(({ path, added, removed }) => `${path} +${added} -${removed}`),
      ['created +0 -1', 'deleted +1 -0', 'shared +1 -1'],
    );
    const shared = `file ${lines({ 7: 'mine' })}`;
    assert.deepEqual(box.tree(), { shared, deleted: 'file d', same: 'file s', other: 'file mine' });
    await box.undo();
    assert.deepEqual(box.tree(), before);
  });

  onPosix('merges the executable bit apart from the text', async () => {
    const box = snapshotBox();
    box.write('run', 'a');
    const base = await box.take();
    fs.chmodSync(box.at('run'), 0o755);
    const turn = await box.take();
    box.write('run', 'mine');
    await box.apply(await box.planRevert(base, turn));
    assert.deepEqual(box.tree(), { run: 'file mine' });
  });

  it('names each kind of conflict', async () => {
    const box = snapshotBox();
    box.writeAll({ text: lines(), binary: '\x001', recreated: '1', removed: '1', grows: '1' });
    const base = await box.take();
    box.writeAll({ text: lines({ 1: 'agent' }), binary: '\x002', created: '2', removed: '2', grows: '2' });
    box.remove('recreated');
    const turn = await box.take();
    box.writeAll({ text: lines({ 1: 'mine' }), binary: '\x003', created: '3', recreated: '3', grows: BIG });
    box.remove('removed');
    const { changes, conflicts, left } = await box.planRevert(base, turn);
    assert.deepEqual(changes, []);
    assert.deepEqual(paths(conflicts), ['binary', 'created', 'recreated', 'removed', 'text']);
    assert.deepEqual(paths(left), ['grows']);
  });
});

// These need links and modes, which Windows lacks.
describeOnPosix('for random trees and edits', () => {
  // Few names, so that files, folders and links keep trading places.
  const path = fc.array(fc.constantFrom('a', 'b', 'c d', '-é*', 'x.log'), { minLength: 1, maxLength: 3 });
  const content = fc.oneof(
    fc.uint8Array({ maxLength: 20 }),
    fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r\n') }),
  );
  const edit = (kinds) => fc.record({ kind: fc.constantFrom(...kinds), path, content });
  const KINDS = ['file', 'file', 'program', 'link', 'delete', 'repository'];

  function perform(box, { kind, path: parts, content }) {
    if (kind === 'rules') return box.write('.gitignore', `${parts.join('\n')}\n`);
    for (let depth = 1; depth <= parts.length; depth++) {
      const step = box.at(parts.slice(0, depth).join('/'));
      const stats = fs.lstatSync(step, { throwIfNoEntry: false });
      const inPlace = depth < parts.length ? stats?.isDirectory() : stats?.isFile() && kind === 'file';
      if (!inPlace) fs.rmSync(step, { recursive: true, force: true });
    }
    const name = parts.join('/');
    if (kind === 'delete') return;
    fs.mkdirSync(dirname(box.at(name)), { recursive: true });
    if (kind === 'link') return fs.symlinkSync(content.length % 2 ? box.home : 'a', box.at(name));
    fs.chmodSync(box.write(name, kind === 'big' ? BIG + content : content), kind === 'program' ? 0o755 : 0o644);
    if (kind === 'repository') box.git('init', '--quiet', '--template=', dirname(box.at(name)));
  }

  const holdsFor = (title, kinds, check) => {
    const edits = fc.array(edit(kinds), { minLength: 2, maxLength: 8 });
    const property = fc.asyncProperty(edits, edits, edits, async (first, second, third) => {
      const box = snapshotBox();
      first.forEach((step) => perform(box, step));
      const [then, id] = [box.tree(), await box.take()];
      const heldThen = await box.held();
      second.forEach((step) => perform(box, step));
      await box.take();
      third.forEach((step) => perform(box, step));
      const [now, heldNow] = [box.tree(), await box.held()];

      const { left } = await box.restore(id);
      check({ then, now, restored: box.tree(), heldThen, heldNow, left });
      assert.deepEqual((await box.undo()).left, []);
      assert.deepEqual(box.tree(), now);
      assert.deepEqual(fs.readdirSync(box.home), []);
    });
    describeSlowProperty(title, property, { seed: 5, numRuns: 25 });
  };

  holdsFor('restore is exact, and undo returns every byte', KINDS, ({ then, restored, left }) => {
    // A later repository's history is never deleted, so a file cannot take its folder's place.
    for (const { path, reason } of left) {
      assert.match(reason, /\.git\/.* is in the way/);
      delete then[path];
    }
    assert.deepEqual(restored, then);
  });

  holdsFor(
    'no file is lost that was ignored or too large at either time',
    [...KINDS, 'big', 'big', 'rules', 'rules'],
    ({ then, now, restored, heldThen, heldNow, left }) => {
      for (const path of Object.keys(now)) {
        if (!heldNow.includes(path) || (path in then && !heldThen.includes(path))) {
          assert.equal(restored[path], now[path], path);
        }
      }
      for (const path of heldThen) if (!paths(left).includes(path)) assert.equal(restored[path], then[path], path);
    },
  );
});
