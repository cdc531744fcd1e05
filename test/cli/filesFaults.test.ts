import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { baton, batonAsync, batonJson, CLI } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { onPosix, treeOf } from '../support/trees';

const FILES = 400;
const moments = (count, max) => fc.sample(fc.noBias(fc.nat({ max })), { seed: 7, numRuns: count });

function project() {
  const box = sandbox();
  const store = (...parts) => join(box.root, '.agent-trace', 'baton', 'snapshots', ...parts);
  batonJson(box, 'connect', 'aider');
  return { ...box, store, entries: (name) => (fs.existsSync(store(name)) ? fs.readdirSync(store(name)) : []) };
}

/** Kills Baton alone, `delayMs` after `started` first holds. A git that it started runs on, as after a real kill. */
async function killed(box, args, started, delayMs) {
  const run = batonAsync(box, args);
  while (run.child.exitCode === null && !started()) await setImmediate();
  if (delayMs > 0) await sleep(delayMs);
  run.child.kill('SIGKILL');
  await run;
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

  it('takes a true snapshot after one was killed at any moment', async () => {
    const box = project();
    for (const delayMs of moments(6, 120)) {
      for (let file = 0; file < 100; file++) box.write(`f${file}`, `${file} ${delayMs}`);
      await killed(box, ['checkpoint'], () => box.entries('scratch').length > 0, delayMs);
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
    const has = (tree) => JSON.stringify(treeOf(box.root)) === JSON.stringify(tree);
    let halfway = 0;
    for (const delayMs of [0, ...moments(4, 30)]) {
      await killed(box, ['restore', id, '--yes'], () => box.entries('undo').includes('1.json'), delayMs);
      if (!has(then) && !has(now)) halfway++;
      for (const [path, content] of Object.entries(treeOf(box.root)))
        assert.ok([then[path], now[path]].includes(content));
      const changedAt = fs.statSync(box.root).mtimeMs;
      await killed(box, ['restore', '--undo'], () => fs.statSync(box.root).mtimeMs !== changedAt, delayMs);
      if (box.entries('undo').includes('1.json')) batonJson(box, 'restore', '--undo');
      assert.deepEqual(treeOf(box.root), now);
    }
    assert.ok(halfway > 0, 'no kill came in the middle of a restore');
  });

  it('keeps every snapshot through a collection that was killed', async () => {
    const box = project();
    for (const delayMs of moments(4, 80)) {
      box.write('a', `${delayMs}`);
      const { id } = batonJson(box, 'checkpoint');
      await killed(box, ['trash', '--empty', '--yes'], () => box.entries('scratch').length > 0, delayMs);
      box.write('a', 'later');
      batonJson(box, 'restore', id, '--yes');
      assert.equal(box.read('a'), `${delayMs}`);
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
