import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { upkeep, joinTurnsUnderWay } from '../../src/engine/checkpoints/upkeep';
import { engineOf } from '../../src/engine/engine';
import { repositoryBox } from '../support/repositories';
import { openWorkspace, SESSION_IDS, workingAgent } from '../support/turns';

const KEY = `claude-code:${SESSION_IDS[0]}`;

/** An agent with no hooks, and the looks that an open window takes at it. */
async function project({ enabled = true } = {}) {
  const box = repositoryBox({ 'cart.ts': 'one\n', 'mine.txt': 'one\n' });
  const engine = async () => engineOf(await openWorkspace(box, assert.fail));
  if (enabled) await (await engine()).enable();
  const look = async () => {
    const workspace = await openWorkspace(box, assert.fail);
    await upkeep(workspace, workspace.session(KEY));
  };
  const checkpoints = async () => (await engine()).checkpoints(KEY);
  const ids = ({ id }) => ({ session: KEY, checkpoint: id });
  /** Each checkpoint's files as Revert lists them, with a question mark on those that it does not tick. */
  async function reverts() {
    const lists = [];
    for (const checkpoint of await checkpoints()) {
      const { files, conflicts } = await (await engine()).previewChanges(ids(checkpoint), 'revert');
      lists.push(
        [...files, ...conflicts]
          .map(({ path, ticked }) => (ticked ? path : `${path}?`))
          .sort()
          .join(' '),
      );
    }
    return lists;
  }
  return { box, engine, look, checkpoints, reverts, ids, agent: workingAgent(box, SESSION_IDS[0]) };
}

describe('turns that follow each other at once', () => {
  async function twoTurns(first, second) {
    const made = await project();
    const { agent, look } = made;
    agent.prompt('First');
    await look();
    first(agent);
    agent.reply();
    await sleep(2);
    agent.prompt('Second, round the total to whole cents');
    second(agent);
    await look();
    agent.write('last.ts', '2\n');
    agent.reply();
    await look();
    return made;
  }

  it('get a checkpoint each, which knows only its own turn', async () => {
    const { checkpoints, reverts, engine, ids } = await twoTurns(
      (agent) => agent.shell('first.ts', '1\n'),
      () => undefined,
    );
    assert.deepEqual(await reverts(), ['first.ts', 'last.ts']);
    const [first, second] = await checkpoints();
    assert.deepEqual(
      [first.title, second.title, first.filesNote],
      ['First', 'Second, round the total to whole cents', null],
    );
    assert.doesNotMatch(JSON.stringify(await (await engine()).compareCheckpoint(ids(first), 'base')), /Second/);
  });

  it('are told apart by the files that each names, where the second has begun to edit', async () => {
    const { reverts } = await twoTurns(
      (agent) => agent.write('first.ts', '1\n'),
      (agent) => agent.write('cart.ts', '2\n'),
    );
    assert.deepEqual(await reverts(), ['first.ts', 'cart.ts last.ts']);
  });

  it('give a file that neither names to the one that ran a command', async () => {
    const { reverts } = await twoTurns(
      (agent) => agent.write('first.ts', '1\n'),
      (agent) => agent.shell('built.js', '2\n'),
    );
    assert.deepEqual(await reverts(), ['first.ts', 'built.js last.ts']);
  });

  it('say so where their files cannot be told apart', async () => {
    const { reverts, checkpoints } = await twoTurns(
      (agent) => [agent.write('first.ts', '1\n'), agent.write('cart.ts', '1\n'), agent.shell('a.js', '1\n')],
      (agent) => [agent.write('cart.ts', '2\n'), agent.shell('b.js', '2\n')],
    );
    assert.deepEqual(await reverts(), ['a.js? b.js? cart.ts? first.ts', 'last.ts']);
    const [first, second] = await checkpoints();
    assert.match(first.filesNote, /Doubtful: a\.js, b\.js and cart\.ts/);
    assert.equal(second.base.late, true);
  });

  it('get a checkpoint each even where no look came between three', async () => {
    const { agent, look, reverts, engine } = await project();
    await (await engine()).takeFirstSnapshot({});
    for (const name of ['a', 'b', 'c']) {
      await sleep(2);
      agent.prompt(`Write ${name}`);
      await sleep(2);
      agent.write(`${name}.ts`, name);
      agent.reply();
    }
    await look();
    await look();
    assert.deepEqual(await reverts(), ['a.ts', 'b.ts', 'c.ts']);
  });
});

describe('a turn whose start no snapshot saw', () => {
  async function afterHandEdit() {
    const made = await project();
    await made.agent.turn('Earlier', { 'earlier.ts': '0\n' });
    made.box.write('mine.txt', 'by hand\n');
    made.agent.prompt('Add VAT');
    made.agent.write('vat.ts', '1\n');
    return made;
  }

  it('ticks only what the session names or did while it was watched', async () => {
    const { box, agent, look, reverts, engine, checkpoints, ids } = await afterHandEdit();
    await joinTurnsUnderWay(await openWorkspace(box));
    agent.shell('built.js', '1\n');
    agent.reply();
    await look();
    assert.deepEqual(await reverts(), ['earlier.ts', 'built.js mine.txt? vat.ts']);
    const { files } = await (await engine()).compareCheckpoint(ids((await checkpoints())[1]), 'base');
    assert.match(files.find(({ path }) => path === 'mine.txt').owner.label, /doubtful/);
    assert.ok(!(await (await engine()).detail(KEY)).detail.files.some(({ path }) => path === 'mine.txt'));
  });

  it('ticks only what the session names where the first look comes after its end', async () => {
    const { agent, look, reverts } = await afterHandEdit();
    agent.shell('built.js', '1\n');
    agent.reply();
    await look();
    assert.deepEqual(await reverts(), ['earlier.ts', 'built.js? mine.txt? vat.ts']);
  });

  it('gets a snapshot as soon as checkpoints are turned on', async () => {
    const { agent, engine, look, reverts } = await project({ enabled: false });
    agent.prompt('Add VAT');
    agent.write('before.ts', '1\n');
    await (await engine()).enable();
    agent.write('after.ts', '1\n');
    agent.reply();
    await look();
    assert.deepEqual(await reverts(), ['after.ts']);
  });
});

describe('two agents in one checkout', () => {
  it('have their files told apart in a checkpoint’s changes, as in its revert', async () => {
    const { box, agent, engine, ids } = await project();
    const other = workingAgent(box, SESSION_IDS[1]);
    await agent.begin('Add tax');
    await other.begin('Write the docs');
    agent.write('tax.js', '1\n');
    other.write('README.md', '# Shop\n');
    const checkpoint = await agent.end();
    const { files } = await (await engine()).compareCheckpoint(ids(checkpoint), 'base');
    assert.deepEqual(
      files.map(({ path, owner }) => [path, owner.label]),
      [
        ['README.md', 'claude (Write the docs)'],
        ['tax.js', 'this session'],
      ],
    );
  });
});
