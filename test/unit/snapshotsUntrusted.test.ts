import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { collect } from '../../src/store/snapshots/housekeeping';
import { EMPTY_MANIFEST } from '../../src/store/snapshots/manifest';
import { objectId } from '../../src/disk/gitObjects';
import { writeFile } from '../support/sandbox';
import { onPosix, snapshotBox, treeOf } from '../support/trees';

/** Writes an object as git would, with none of its checks. */
function plant(box, type, bytes, id = objectId(bytes, type)) {
  const file = join(box.folder, 'objects', id.slice(0, 2), id.slice(2));
  fs.rmSync(file, { force: true });
  writeFile(file, deflateSync(Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes])));
  return id;
}
const plantBlob = (box, text) => plant(box, 'blob', Buffer.from(text));
const plantTree = (box, ...entries) =>
  plant(
    box,
    'tree',
    Buffer.concat(entries.flatMap(([name, id]) => [Buffer.from(`${name}\0`), Buffer.from(id, 'hex')])),
  );
const plantSnapshot = (box, tree) =>
  plant(
    box,
    'commit',
    Buffer.from(
      `tree ${tree}\nauthor A <> 0 +0000\ncommitter A <> 0 +0000\n\nSnapshot\n\n${JSON.stringify(EMPTY_MANIFEST)}\n`,
    ),
  );

describe('a snapshot store that came with a clone', () => {
  onPosix('runs no program that any config or attributes file names', async () => {
    const box = snapshotBox();
    const marker = join(box.base, 'ran');
    const program = writeFile(join(box.base, 'hooks', 'post-index-change'), `#!/bin/sh\necho "$0 $*" >> ${marker}\n`);
    fs.chmodSync(program, 0o755);
    const lines = (...edits) => Object.assign([...'abcdefg'], ...edits).join('\n');
    box.writeAll({ a: lines(), '.gitignore': '*.log', 'x.log': '' });
    box.git('init', '--quiet');
    box.git('add', '--force', '.');
    box.write('.gitattributes', '* filter=x diff=x merge=x\n');
    const config = `[core]\nfsmonitor=${program}\nhooksPath=${join(box.base, 'hooks')}\npager=${program}
      [filter "x"]\nclean=${program}\nsmudge=${program}\n[merge "x"]\ndriver=${program}
      [diff "x"]\ntextconv=${program}\ncommand=${program}\n[diff]\nexternal=${program}\n`;
    for (const file of [join(box.folder, 'config'), box.at('.git/config'), join(box.home, '.gitconfig')]) {
      writeFile(file, config);
    }
    writeFile(join(box.folder, 'info', 'attributes'), '* filter=x\n');
    writeFile(join(box.folder, 'commondir'), box.at('.git'));
    fs.cpSync(join(box.base, 'hooks'), join(box.folder, 'hooks'), { recursive: true });

    const base = await box.take();
    box.write('a', lines({ 0: 'agent' }));
    const turn = await box.take();
    box.write('a', lines({ 0: 'agent', 6: 'mine' }));
    await box.apply(await box.planRevert(base, turn));
    await collect(box.snapshots.repository, () => [base]);
    assert.equal(box.read('a'), lines({ 6: 'mine' }));
    assert.equal(fs.existsSync(marker), false);
  });

  it('borrows no objects from another repository', async () => {
    const [box, other] = [snapshotBox(), snapshotBox()];
    other.write('secret', 'theirs');
    const theirs = await other.take();
    writeFile(join(box.folder, 'objects', 'info', 'alternates'), `${join(other.folder, 'objects')}\n`);
    await assert.rejects(box.restore(theirs), /no longer holds/);
    assert.deepEqual(box.tree(), {});
  });

  for (const name of ['', 'config', 'objects', 'objects/ab', 'objects/ab/cd', 'refs/snapshots', 'scratch', 'undo']) {
    onPosix(`refuses a link at snapshots/${name}`, async () => {
      const box = snapshotBox();
      writeFile(join(box.home, 'precious'), 'p');
      fs.mkdirSync(join(box.folder, name, '..'), { recursive: true });
      fs.symlinkSync(box.home, join(box.folder, name));
      await assert.rejects(box.take(), /symbolic link/);
      await assert.rejects(
        collect(box.snapshots.repository, () => []),
        /symbolic link/,
      );
      assert.deepEqual(treeOf(box.home), { precious: 'file p' });
    });
  }

  for (const name of ['..', '.git', '.GIT', 'git~1', '.g\u200cit', '.agent-trace', '../x', 'a\\.git']) {
    it(`refuses a tree with a folder named ${JSON.stringify(name)}`, async () => {
      const box = snapshotBox();
      const inner = plantTree(box, ['100755 planted', plantBlob(box, 'x')]);
      await assert.rejects(
        box.restore(plantSnapshot(box, plantTree(box, [`40000 ${name}`, inner]))),
        /did not take it/,
      );
      assert.deepEqual(treeOf(box.base, ['baton']), {});
    });
  }

  onPosix('does not write through a link that the same tree makes', async () => {
    const box = snapshotBox();
    const inner = plantTree(box, ['100644 planted', plantBlob(box, 'x')]);
    const tree = plantTree(box, ['120000 door', plantBlob(box, box.home)], ['40000 door', inner]);
    await assert.rejects(box.restore(plantSnapshot(box, tree)), /symbolic link/);
    assert.deepEqual(treeOf(box.home), {});
  });

  it('does not take a forged object for its copy of the present', async () => {
    const box = snapshotBox();
    box.write('a', 'old');
    const id = await box.take();
    plant(box, 'blob', Buffer.from('forged'), objectId(Buffer.from('my work')));
    box.write('a', 'my work');
    await box.restore(id);
    await box.undo();
    assert.equal(box.read('a'), 'my work');
  });

  it('takes nothing but an object id for a snapshot', async () => {
    const box = snapshotBox();
    const id = await box.take();
    await assert.rejects(box.snapshots.compare(`--output=${box.at('x')}`, id), /not the id of a snapshot/);
    await assert.rejects(box.snapshots.read('HEAD', 'a'), /not the id of a snapshot/);
  });
});
