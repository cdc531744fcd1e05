import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { createCheckpoint } from '../../src/engine/checkpoints/create';
import { clearCheckpoints, undoClear } from '../../src/engine/tidy/clear';
import { checkpointChanges } from '../../src/engine/files/diff';
import { collectSnapshots } from '../../src/engine/files/space';
import { enable } from '../../src/engine/transaction';
import { emptyTrash } from '../../src/engine/tidy/trash';
import { sandbox } from '../support/sandbox';
import { openWorkspace, SESSION_IDS, workingAgent } from '../support/turns';

const NOISE = 100_000;

async function project(maxStoreBytes = 1e9) {
  const warnings = [];
  const box = { ...sandbox(), warn: (message) => warnings.push(message) };
  const workspace = await openWorkspace(box);
  await enable(workspace);
  workspace.store.setLimits({ maxFileBytes: 1e7, maxStoreBytes });
  const agent = workingAgent(box, SESSION_IDS[0]);
  const session = async () => (await workspace.refresh(), workspace.session(`claude-code:${SESSION_IDS[0]}`));
  return {
    box,
    agent,
    workspace,
    warnings,
    session,
    noisyTurn: () => agent.turn('Generate', { noise: randomBytes(NOISE) }),
    ids: async () => workspace.checkpoints(await session()).map(({ id }) => id),
    size: () => workspace.store.snapshots().size(),
  };
}

describe('the size of the snapshot store', () => {
  it('stays under the cap by thinning the oldest automatic checkpoints, and no others', async () => {
    const cap = 7.5 * NOISE;
    const { workspace, warnings, session, noisyTurn, ids, size } = await project(cap);
    const annotated = await noisyTurn();
    fs.appendFileSync(annotated.path, '\nThis one was good.\n');
    const automatic = [await noisyTurn()];
    const labelled = await createCheckpoint(workspace, await session(), 'green');
    for (let turn = 0; turn < 8; turn++) {
      automatic.push(await noisyTurn());
      assert.ok((await size()) <= cap);
    }
    const remaining = await ids();
    const recent = automatic.slice(2 - remaining.length).map(({ id }) => id);
    assert.deepEqual(remaining, [annotated.id, labelled.id, ...recent]);
    assert.ok(recent.length >= 3 && recent.length < automatic.length);
    for (const checkpoint of workspace.checkpoints(await session()).filter(({ id }) => id !== labelled.id)) {
      assert.equal((await checkpointChanges(workspace, checkpoint)).length, 1, 'its base is still there');
    }
    assert.deepEqual(warnings, []);
  });

  it('warns once where what must be kept is over the cap, and spares checkpoints that cost little', async () => {
    const { agent, warnings, noisyTurn, ids } = await project(NOISE * 0.8);
    await noisyTurn();
    for (const text of ['1', '2', '3']) await agent.turn('Edit', { small: text });
    assert.equal((await ids()).length, 4);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /over the cap of 78\.1 KB/);
  });

  it('keeps the snapshots of cleared checkpoints until the trash is emptied', async () => {
    const { workspace, session, noisyTurn, size } = await project();
    const checkpoint = await noisyTurn();
    await clearCheckpoints(workspace, { session: await session() });
    await collectSnapshots(workspace);
    await undoClear(workspace);
    assert.equal((await checkpointChanges(workspace, checkpoint)).length, 1);

    await clearCheckpoints(workspace, { session: await session() });
    assert.ok((await emptyTrash(workspace)) > NOISE);
    assert.ok((await size()) < NOISE / 10);
  });

  it('keeps the start of a turn under way, and a snapshot that is not recorded yet', async () => {
    const { box, agent, workspace } = await project();
    box.write('a', 'before');
    await agent.begin('Edit');
    agent.write('a', 'after');
    const { id } = await workspace.store.snapshots().take(box.root);
    await collectSnapshots(workspace);
    assert.ok(await workspace.store.snapshots().has(id));
    assert.equal((await checkpointChanges(workspace, await agent.end())).length, 1);
  });

  it('keeps a snapshot that only a damaged record may name', async () => {
    const { workspace, session, noisyTurn } = await project();
    const { snapshot } = await noisyTurn();
    const ledger = workspace.store.session(await session()).path('ledger.jsonl');
    fs.writeFileSync(ledger, fs.readFileSync(ledger, 'utf8').replace('"checkpoint"', '"checkpoint'));
    fs.utimesSync(workspace.store.path('snapshots', 'refs', 'snapshots', snapshot), 1, 1);
    await collectSnapshots(workspace);
    assert.ok(await workspace.store.snapshots().has(snapshot));
  });
});
