import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson, CLI } from '../support/cli';
import { killedAt } from '../support/kills';
import { sandbox } from '../support/sandbox';
import { onPosix, treeOf } from '../support/trees';

const FILES = 400;
/** The folder that each writer of snapshots makes first. */
const SCRATCH = join('scratch', 'run-');

function project() {
  const box = sandbox();
  batonJson(box, 'connect', 'aider');
  return box;
}

/** No file can grow past about 100 KB, which is as near to a full disk as a test gets without mounting one. */
const withLittleRoom = (box, ...args) =>
  spawnSync('/bin/sh', ['-c', 'ulimit -f 200; exec "$@"', 'sh', process.execPath, CLI, ...args], {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
  });

describe('snapshots and restores under faults', function () {
  this.timeout(300_000);

  it('takes a true snapshot after one was killed at any moment @long', async () => {
    const box = project();
    for (const at of [2, 3, 4, 5, 6, 8, 11, 15]) {
      for (let file = 0; file < 100; file++) box.write(`f${file}`, `${file} ${at}`);
      assert.ok(await killedAt(box, ['checkpoint'], at, SCRATCH), `killed at ${at}`);
      const then = treeOf(box.root);
      const { id, filesNote } = batonJson(box, 'checkpoint');
      assert.equal(filesNote, null);
      for (let file = 0; file < 100; file++) fs.rmSync(join(box.root, `f${file}`));
      batonJson(box, 'restore', id, '--yes');
      assert.deepEqual(treeOf(box.root), then);
    }
  });

  it('undoes a restore that was killed halfway, also where the undo is killed too', async () => {
    const box = project();
    for (let file = 0; file < FILES; file++) box.write(file % 4 === 0 ? `f${file}/inner` : `f${file}`, `old ${file}`);
    const [then, { id }] = [treeOf(box.root), batonJson(box, 'checkpoint')];
    for (let file = 0; file < FILES; file++) {
      fs.rmSync(join(box.root, `f${file}`), { recursive: true });
      if (file % 7 !== 0) box.write(file % 3 === 0 ? `f${file}/inner` : `f${file}`, `new ${file}`);
    }
    const now = treeOf(box.root);
    const workingFiles = join(box.root, 'f');
    for (const at of [10, 60, 150, 300, 500]) {
      assert.ok(await killedAt(box, ['restore', id, '--yes'], at, workingFiles), `killed at ${at}`);
      const halfway = treeOf(box.root);
      assert.notDeepEqual(halfway, then);
      assert.notDeepEqual(halfway, now);
      for (const [path, content] of Object.entries(halfway)) assert.ok([then[path], now[path]].includes(content));

      assert.ok(await killedAt(box, ['restore', '--undo'], at / 5, workingFiles), `undo killed at ${at / 5}`);
      assert.notDeepEqual(treeOf(box.root), halfway);
      batonJson(box, 'restore', '--undo');
      assert.deepEqual(treeOf(box.root), now);
    }
  });

  it('keeps every snapshot through a collection that was killed @long', async () => {
    const box = project();
    for (const at of [2, 3, 4, 6, 8, 10]) {
      box.write('a', `${at}`);
      const { id } = batonJson(box, 'checkpoint');
      assert.ok(await killedAt(box, ['trash', '--empty', '--yes'], at, SCRATCH), `killed at ${at}`);
      box.write('a', 'later');
      batonJson(box, 'restore', id, '--yes');
      assert.equal(box.read('a'), `${at}`);
    }
    batonJson(box, 'trash', '--empty', '--yes');
  });

  onPosix('shows a snapshot that ran out of room, keeps the checkpoint, and takes the next', () => {
    const box = project();
    box.write('noise', randomBytes(500_000));
    const { status, stdout, stderr } = withLittleRoom(box, 'checkpoint', '--json');
    assert.equal(status, 0);
    assert.equal(JSON.parse(stdout).hasSnapshot, false);
    assert.match(stderr, /Taking a snapshot failed: .*size limit/);
    assert.equal(batonJson(box, 'checkpoint').hasSnapshot, true);
  });

  onPosix('changes nothing where a restore runs out of room', () => {
    const box = project();
    box.write('a', 'old');
    box.write('noise', randomBytes(500_000));
    const { id } = batonJson(box, 'checkpoint');
    box.write('a', 'new');
    box.write('noise', 'small');
    const { status, stderr } = withLittleRoom(box, 'restore', id, '--yes');
    assert.equal(status, 1);
    assert.match(stderr, /noise: .*size limit/);
    assert.deepEqual(treeOf(box.root), { a: 'file new', noise: 'file small' });
    assert.match(baton(box, 'restore', '--undo').stderr, /no restore or revert to undo/);
  });
});
