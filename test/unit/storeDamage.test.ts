import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createCheckpoint } from '../../src/engine/checkpoints/create';
import { compareCheckpoint, patchOf } from '../../src/engine/files/diff';
import { previewChanges } from '../../src/engine/files/preview';
import { applyPreview, readVersion } from '../../src/engine/files/restore';
import { collectSnapshots } from '../../src/engine/files/space';
import { lastRestore, undoRestore } from '../../src/engine/files/undo';
import { unattributed } from '../../src/engine/sessions/find';
import { diagnose } from '../../src/engine/look/doctor';
import { clearCheckpoints, undoClear } from '../../src/engine/tidy/clear';
import { emptyTrash } from '../../src/engine/tidy/trash';
import { findDamage } from '../../src/store/damage/findDamage';
import { sandbox } from '../support/sandbox';
import { treeOf } from '../support/trees';
import { openWorkspace } from '../support/turns';

const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;

async function project() {
  const warnings = [];
  const box = sandbox();
  const workspace = await openWorkspace(box, (message) => warnings.push(message));
  async function save(text) {
    box.write('a.txt', text);
    const checkpoint = await createCheckpoint(workspace, unattributed(workspace));
    return { session: unattributed(workspace), checkpoint };
  }
  const restore = async (target) => applyPreview(workspace, await previewChanges(workspace, 'restore', target));
  return { box, workspace, warnings, save, restore, inStore: (...parts) => join(workspace.store.folder, ...parts) };
}

function cutShort(file) {
  const whole = fs.readFileSync(file);
  fs.writeFileSync(file, whole.subarray(0, whole.length / 2));
  return () => fs.writeFileSync(file, whole);
}

/** Makes every snapshot look too old to be spared as a new one. */
function age({ inStore }) {
  for (const name of fs.readdirSync(inStore('snapshots/refs/snapshots'))) {
    fs.utimesSync(inStore('snapshots/refs/snapshots', name), 1, 1);
  }
}

describe('a damaged file in the store that belongs to no session', () => {
  const FILES = {
    limits: () => 'limits.json',
    'undo record': () => 'snapshots/undo/1.json',
    'trash manifest': (batch) => `trash/${batch.id}/manifest.json`,
  };
  for (const [name, pathOf] of Object.entries(FILES)) {
    it(`costs only itself and is named by doctor: ${name}`, async () => {
      const { box, workspace, save, restore, inStore } = await project();
      const first = await save('one');
      const batch = await clearCheckpoints(workspace, await save('two'));
      workspace.store.setLimits({ maxFileBytes: 1e6, maxStoreBytes: 1e9 });
      await restore(first);
      const file = inStore(pathOf(batch));
      cutShort(file);

      const { problems } = await diagnose(workspace, { trusted: false });
      assert.equal(problems.length, 1);
      assert.ok(problems[0].startsWith(file), problems[0]);
      assert.ok((await save('three')).checkpoint.hasSnapshot);
      assert.equal((await compareCheckpoint(workspace, first, 'now')).files.length, 1);
      await restore(first);
      await undoRestore(workspace, await lastRestore(workspace));
      assert.equal(box.read('a.txt'), 'three');
      await assert.rejects(emptyTrash(workspace), /stays as it is while the store is damaged/);
    });
  }

  it('keeps the files that a damaged undo record or trash batch needs', async () => {
    const made = await project();
    const { box, workspace, save, restore, inStore } = made;
    const [first, second] = [await save('one'), await save('two')];
    const batch = await clearCheckpoints(workspace, second);
    box.write('a.txt', 'never saved');
    await restore(first);
    const repairs = ['snapshots/undo/1.json', `trash/${batch.id}/manifest.json`].map((path) => cutShort(inStore(path)));
    age(made);
    await collectSnapshots(workspace);

    repairs.forEach((repair) => repair());
    await undoRestore(workspace, await lastRestore(workspace));
    assert.equal(box.read('a.txt'), 'never saved');
    await undoClear(workspace);
    await restore(second);
    assert.equal(box.read('a.txt'), 'two');
  });

  it('warns of damaged limits, and lets the editor write them again', async () => {
    const { workspace, warnings, save, inStore } = await project();
    await save('one');
    const defaults = workspace.store.limits();
    fs.writeFileSync(inStore('limits.json'), '{"maxFileBytes": "ten"}');
    await save('two');
    assert.match(warnings.join(), /limits\.json.*no cap/);
    workspace.store.setLimits(defaults);
    assert.deepEqual(await findDamage(workspace.store), []);
  });
});

describe('a collection between two steps', () => {
  it('does not fail a comparison with the present, which stores nothing', async () => {
    const { box, workspace, save } = await project();
    const first = await save('one\n');
    box.write('a.txt', 'two\n');
    const before = treeOf(workspace.store.folder);
    const comparison = await compareCheckpoint(workspace, first, 'now');
    await patchOf(workspace, comparison);
    assert.deepEqual(treeOf(workspace.store.folder), before);
    await collectSnapshots(workspace);
    assert.match(await patchOf(workspace, comparison), /-one\n\+two/);
  });

  it('does not fail a previewed revert, whose merged file is in no checkpoint', async () => {
    const { box, workspace, save } = await project();
    await save(lines('one', 'eight'));
    const second = await save(lines('ONE', 'eight'));
    box.write('a.txt', lines('ONE', 'EIGHT'));
    const preview = await previewChanges(workspace, 'revert', second);
    await collectSnapshots(workspace);
    const [{ from, to }] = preview.plan.changes;
    assert.equal(String(await readVersion(workspace, to.blob)), lines('one', 'EIGHT'));
    assert.equal(String(await readVersion(workspace, from.blob)), lines('ONE', 'EIGHT'));
    await applyPreview(workspace, preview);
    assert.equal(box.read('a.txt'), lines('one', 'EIGHT'));
  });
});
