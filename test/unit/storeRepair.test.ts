import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { engineOf } from '../../src/engine/engine';
import { collectSnapshots } from '../../src/engine/files/space';
import { objectId } from '../../src/disk/gitObjects';
import { repositoryBox, storeOf } from '../support/repositories';
import { writeFile } from '../support/sandbox';
import { openWorkspace, SESSION_IDS, workingAgent } from '../support/turns';

const KEY = `claude-code:${SESSION_IDS[0]}`;
const SESSION = `sessions/claude-code--${SESSION_IDS[0]}`;
const engineIn = async (box) => engineOf(await openWorkspace(box));
const ids = ({ id }) => ({ session: KEY, checkpoint: id });
const looseFile = (id) => `snapshots/objects/${id.slice(0, 2)}/${id.slice(2)}`;
const blobFile = (text) => looseFile(objectId(Buffer.from(text)));
const noise = (length) =>
  Buffer.concat(Array.from({ length: length / 32 + 1 }, (_, n) => createHash('sha256').update(`${n}`).digest()));

const DAMAGES = {
  emptied: () => Buffer.alloc(0),
  cut: (bytes) => bytes.subarray(0, bytes.length / 2 - 1),
  garbled: (bytes) => Buffer.concat([bytes.subarray(0, bytes.length / 3), noise(bytes.length)], bytes.length),
};

function damage(file, how = DAMAGES.cut) {
  const bytes = how(fs.readFileSync(file));
  fs.rmSync(file);
  fs.writeFileSync(file, bytes);
}

async function restore(box, checkpoint) {
  const engine = await engineIn(box);
  const preview = await engine.previewChanges(ids(checkpoint), 'restore');
  return engine.applyPreview(preview, new Set(preview.files.map(({ path }) => path)));
}

/** A store with a file of every kind: packed and single objects, notes, a pin, a cleared checkpoint and a restore. */
async function fullStore() {
  const box = repositoryBox();
  const agent = workingAgent(box, SESSION_IDS[0]);
  await (await engineIn(box)).enable();
  const made = [];
  for (const turn of [1, 2, 3, 4]) {
    made.push(await agent.turn(`Turn ${turn}. ${'Some more words. '.repeat(20)}`, { 'src/a.ts': `version ${turn}\n` }));
    if (turn === 1) await collectSnapshots(await openWorkspace(box));
  }
  const workspace = await openWorkspace(box);
  const engine = engineOf(workspace);
  await engine.addNote(KEY, { kind: 'decision', text: 'Prices are in cents' }, 'user');
  await engine.pinSession(KEY, true);
  const batch = await engine.clearCheckpoints(ids(made[2]));
  workspace.store.setLimits({ maxFileBytes: 1e6, maxStoreBytes: 1e9 });
  box.write('src/a.ts', 'by hand\n');
  await restore(box, made[3]);
  const at = new Date().toISOString();
  writeFile(storeOf(box, SESSION, 'signal.json'), JSON.stringify({ turn: 'finished', presence: 'unknown', at }));
  writeFile(storeOf(box, 'problems.jsonl'), `${JSON.stringify({ at, during: 'A hook', message: 'It was slow.' })}\n`);
  writeFile(storeOf(box, 'connections', 'claude.json'), JSON.stringify({ '.mcp.json': [] }));
  return { box, agent, made, batch };
}

describe('each kind of file in the store', () => {
  let store, backup;
  const inFolder = (folder, ending) =>
    `${folder}/${fs.readdirSync(storeOf(store.box, folder)).find((name) => name.endsWith(ending))}`;
  const cacheOf = (ending) => inFolder(inFolder('snapshots/checkouts', ''), ending);
  const NAMED = {
    format: () => 'format.json',
    limits: () => 'limits.json',
    places: () => 'places.jsonl',
    failures: () => 'problems.jsonl',
    receipt: () => 'connections/claude.json',
    'session record': () => `${SESSION}/session.json`,
    signal: () => `${SESSION}/signal.json`,
    journal: () => `${SESSION}/journal.jsonl`,
    ledger: () => `${SESSION}/ledger.jsonl`,
    parts: () => `${SESSION}/parts.jsonl`,
    'pinned copy': () => `${SESSION}/transcript.jsonl`,
    'checkpoint data': () => `${SESSION}/checkpoints/${store.made[1].id}.json`,
    'checkpoint text': () => `${SESSION}/checkpoints/${store.made[1].id}.md`,
    'trash manifest': () => `trash/${store.batch.id}/manifest.json`,
    'undo record': () => 'snapshots/undo/1.json',
    ref: () => `snapshots/refs/snapshots/${store.made[1].snapshot}`,
    'blob of a working file': () => blobFile('version 4\n'),
    'blob of an old version': () => blobFile('version 2\n'),
    tree: () =>
      looseFile(
        store.box
          .git('--git-dir', storeOf(store.box, 'snapshots'), 'rev-parse', `${store.made[3].snapshot}:src`)
          .trim(),
      ),
    commit: () => looseFile(store.made[3].snapshot),
    pack: () => inFolder('snapshots/objects/pack', '.pack'),
    'pack index': () => inFolder('snapshots/objects/pack', '.idx'),
  };
  /** Baton writes these again by itself, so their damage costs nothing and is not worth a word. */
  const REBUILT = {
    'git settings': () => 'snapshots/config',
    HEAD: () => 'snapshots/HEAD',
    attributes: () => 'snapshots/info/attributes',
    'list of checked objects': () => 'snapshots/checked',
    'checkout index': () => cacheOf('.index'),
    'checkout memory': () => cacheOf('memory.json'),
  };

  before(async () => {
    store = await fullStore();
    backup = `${store.box.base}/backup`;
    for (const name of ['shop', 'home']) fs.cpSync(join(store.box.base, name), join(backup, name), { recursive: true });
  });
  afterEach(() => {
    for (const name of ['shop', 'home']) {
      for (const entry of fs.readdirSync(join(store.box.base, name)))
        fs.rmSync(join(store.box.base, name, entry), { recursive: true });
      fs.cpSync(join(backup, name), join(store.box.base, name), { recursive: true });
    }
  });

  for (const [how, change] of Object.entries(DAMAGES)) {
    for (const [kind, pathOf] of Object.entries({ ...NAMED, ...REBUILT })) {
      it(`${how}, costs only itself and is mended: ${kind}${how === 'cut' ? '' : ' @long'}`, async () => {
        const { box, made } = store;
        // The cache's name depends on the folder's inode, which putting the backup back has changed.
        if (kind.startsWith('checkout')) {
          fs.rmSync(storeOf(box, 'snapshots/checkouts'), { recursive: true });
          await (await openWorkspace(box)).store.snapshots().take(box.root);
        }
        const file = storeOf(box, pathOf());
        damage(file, change);
        const { problems } = (await (await engineIn(box)).diagnose()).diagnosis;
        if (kind in NAMED)
          assert.ok(
            problems.some((problem) => problem.startsWith(file)),
            `${basename(file)} in ${problems.join()}`,
          );
        else assert.deepEqual(problems, []);

        const later = await workingAgent(box, SESSION_IDS[1]).turn('Go on', { 'b.ts': 'new\n' });
        for (const path of ['src', 'b.ts', 'cart.ts']) fs.rmSync(join(box.root, path), { recursive: true });
        const engine = await engineIn(box);
        await engine.applyPreview(
          await engine.previewChanges({ session: `claude-code:${SESSION_IDS[1]}`, checkpoint: later.id }, 'restore'),
        );
        assert.deepEqual(['src/a.ts', 'b.ts', 'cart.ts'].map(box.read), ['version 4\n', 'new\n', 'one\n']);
        assert.equal((await engine.checkpoints(KEY)).length, 3);

        const { repair } = await engine.repairStore();
        assert.deepEqual(repair.failed, []);
        assert.deepEqual((await (await engineIn(box)).diagnose()).diagnosis.problems, []);
        box.write('src/a.ts', 'later\n');
        await restore(box, made[3]);
        assert.equal(box.read('src/a.ts'), 'version 4\n');
      });
    }
  }
});

describe('a repair', () => {
  it('says which file is gone for good, and the rest of that checkpoint can be restored', async () => {
    const { box, made } = await fullStore();
    damage(storeOf(box, blobFile('version 2\n')));
    fs.rmSync(join(box.root, 'cart.ts'));
    await assert.rejects(restore(box, made[1]), /doctor --repair/);
    const { repair, text } = await (await engineIn(box)).repairStore();
    assert.match(text, new RegExp(`Gone\\n  ${made[1].id} .*left out: src/a\\.ts`));
    assert.equal(fs.readdirSync(repair.keptIn).length, 1);
    await restore(box, made[1]);
    assert.deepEqual(['cart.ts', 'src/a.ts'].map(box.read), ['one\n', 'version 4\n']);
  });

  it('brings back a checkpoint whose data file is missing, with its Notes and its snapshot', async () => {
    const { box, made } = await fullStore();
    fs.appendFileSync(made[1].path, 'Mind the rounding.\n');
    fs.rmSync(made[1].path.replace(/md$/, 'json'));
    const engine = await engineIn(box);
    await assert.rejects(engine.emptyTrash(), /damaged: .*json: it does not exist/);
    assert.deepEqual((await engine.repairStore()).repair.gone, []);
    await restore(box, made[1]);
    assert.equal(box.read('src/a.ts'), 'version 2\n');
    assert.match(fs.readFileSync(made[1].path, 'utf8'), /Mind the rounding/);
  });

  it('is not needed for a session with an empty record to get its next checkpoint', async () => {
    const { box, agent } = await fullStore();
    damage(storeOf(box, SESSION, 'session.json'), DAMAGES.emptied);
    const { base, snapshot } = await agent.turn('Go on', { 'b.ts': 'new\n' });
    assert.ok(base && base.snapshot !== snapshot);
  });

  it('gets a lost file back from the user’s own repository', async () => {
    const { box, made } = await fullStore();
    box.git('hash-object', '-w', box.write('old.txt', 'version 2\n'));
    fs.rmSync(join(box.root, 'old.txt'));
    fs.rmSync(storeOf(box, blobFile('version 2\n')));
    assert.match((await (await engineIn(box)).diagnose()).text, /lost a copy of src\/a\.ts/);
    assert.deepEqual((await (await engineIn(box)).repairStore()).repair.gone, []);
    await restore(box, made[1]);
    assert.equal(box.read('src/a.ts'), 'version 2\n');
  });

  it('saves all but the garbled object of a pack', async () => {
    const box = repositoryBox();
    await (await engineIn(box)).enable();
    const files = Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [`f${n}`, noise(64 * 40).subarray(64 * n, 64 * n + 64)]),
    );
    const checkpoint = await workingAgent(box, SESSION_IDS[0]).turn('Make files', files);
    await collectSnapshots(await openWorkspace(box));
    for (const path of Object.keys(files)) fs.rmSync(join(box.root, path));
    const pack = fs.readdirSync(storeOf(box, 'snapshots/objects/pack')).find((name) => name.endsWith('.pack'));
    damage(storeOf(box, 'snapshots/objects/pack', pack), (bytes) =>
      bytes.fill(7, bytes.indexOf(files.f2), bytes.indexOf(files.f2) + 8),
    );
    assert.match((await (await engineIn(box)).repairStore()).text, /left out: f2\./);
    assert.equal((await restore(box, checkpoint)).changed.length, 39);
  });

  it('is not needed for the checkpoints of a shortened ledger to stay listed and keep their snapshots', async () => {
    const { box, made } = await fullStore();
    const ledger = storeOf(box, SESSION, 'ledger.jsonl');
    fs.writeFileSync(ledger, `${fs.readFileSync(ledger, 'utf8').split('\n').slice(0, 2).join('\n')}\n`);
    const refs = storeOf(box, 'snapshots/refs/snapshots');
    for (const name of fs.readdirSync(refs)) fs.utimesSync(join(refs, name), 1, 1);
    await collectSnapshots(await openWorkspace(box));
    const engine = await engineIn(box);
    assert.match((await engine.diagnose()).text, /ledger\.jsonl: it has lost the record of 2 checkpoints/);
    await engine.undoClear();
    for (const [index, checkpoint] of made.entries()) {
      await restore(box, checkpoint);
      assert.equal(box.read('src/a.ts'), `version ${index + 1}\n`);
    }
  });
});
