import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonAsync, batonJson } from '../support/cli';
import { killedAt } from '../support/kills';
import { addWorktree, inFolder, installStore, repositoryBox } from '../support/repositories';
import { FIXTURES, sandbox, writeFile } from '../support/sandbox';
import { contentsOf } from '../support/trace';
import { onPosix } from '../support/trees';

const IN_CHECKOUT = '.agent-trace/baton';
const leftIn = (box) => fs.readdirSync(join(box.root, IN_CHECKOUT)).filter((name) => !/^\.|^lock/.test(name));

/** The first release wrote one store in each checkout, with Notes, a cleared checkpoint and a restore to undo. */
function released(names = ['shop', 'shop-vat']) {
  const main = repositoryBox();
  const places = { shop: main, 'shop-vat': addWorktree(main) };
  for (const name of names) {
    installStore(main, `store-v1-worktrees/${name}`, join(places[name].root, IN_CHECKOUT));
    places[name].write(`${IN_CHECKOUT}/.gitignore`, '*\n');
    places[name].write('cart.ts', `saved in ${name}\n`);
  }
  return places;
}

function assertWhole(box, name) {
  const session = batonJson(box, 'list').find(({ agent }) => agent === `agent-${name}`);
  assert.deepEqual([session.title, session.checkout], [`Work in ${name}`, box.root]);
  const { text } = batonJson(box, 'resume', session.id, '--print');
  assert.equal(text.split(`Written by hand in ${name}.`).length, 2);
  assert.equal(text.split(`Decided in ${name}`).length, 2);
  batonJson(box, 'restore', '--undo');
  assert.equal(box.read('cart.ts'), `replaced in ${name}\n`);
  assert.match(baton(box, 'restore', '--undo').stderr, /no restore or revert to undo/);
  batonJson(box, 'clear', '--undo');
  const checkpoints = batonJson(box, 'checkpoints', session.id);
  assert.deepEqual(
    checkpoints.map(({ label }) => label),
    ['kept', 'cleared', null],
  );
  batonJson(box, 'restore', checkpoints[1].id, '--yes');
  assert.equal(box.read('cart.ts'), `cleared in ${name}\n`);
}

function assertBothWhole(places) {
  assertWhole(places['shop-vat'], 'shop-vat');
  assertWhole(places.shop, 'shop');
  assert.deepEqual(
    batonJson(places.shop, 'checkpoints', 'unattributed').map(({ label }) => label),
    ['loose in shop', 'loose in shop-vat'],
  );
  assert.deepEqual(Object.values(places).flatMap(leftIn), []);
  assert.deepEqual(batonJson(places.shop, 'doctor').problems, []);
}

describe('a store that lies in a checkout', () => {
  it('is read where it is, and moves into the git directory with the first write', () => {
    const { shop } = released(['shop']);
    const before = contentsOf(shop.root);
    assert.equal(batonJson(shop, 'list').length, 2);
    assert.equal(batonJson(shop, 'checkpoints', 'unattributed').length, 1);
    assert.deepEqual(contentsOf(shop.root), before);

    batonJson(shop, 'init');
    assert.deepEqual(JSON.parse(shop.read('.git/baton/format.json')), { version: 2 });
    assert.deepEqual(leftIn(shop), []);
    shop.git('clean', '-xffd');
    assertWhole(shop, 'shop');
  });

  it('is merged whole with a worktree’s own store, and each keeps its agents’ receipts', () => {
    const places = released();
    assertBothWhole(places);
    assert.ok(places.shop.exists('.git/baton/connections/claude.json'));
    assert.ok(places.shop.exists('.git/baton/connections/shop-vat/claude.json'));
  });

  it('is merged once where several processes meet it', async () => {
    const places = released();
    const runs = [...Object.values(places), ...Object.values(places)].map((box) => batonAsync(box, ['init']));
    for (const { status, stderr } of await Promise.all(runs)) assert.deepEqual([status, stderr], [0, '']);
    assertBothWhole(places);
  });

  for (const [name, steps] of Object.entries({
    '': [95],
    ' at any moment @long': [3, 30, 60, 110, 125, 140, 200, 235],
  })) {
    it(`arrives whole after a merge that was killed${name}`, async function () {
      this.timeout(600_000);
      for (const at of steps) {
        const places = released();
        assert.ok(await killedAt(places.shop, ['init'], at), `killed at ${at}`);
        assertBothWhole(places);
      }
    });
  }

  it('does not bring back a checkpoint that was cleared, when an old copy of the store returns', () => {
    const { shop } = released(['shop']);
    batonJson(shop, 'clear', batonJson(shop, 'checkpoints', 'unattributed')[0].id);
    installStore(shop, 'store-v1-worktrees/shop', join(shop.root, IN_CHECKOUT));
    const [notes] = Object.keys(contentsOf(join(shop.root, IN_CHECKOUT))).filter(
      (path) => /Written by hand/.test(shop.read(join(IN_CHECKOUT, path))) && path.startsWith('sessions'),
    );
    fs.appendFileSync(join(shop.root, IN_CHECKOUT, notes), 'Added in the old copy.\n');
    fs.appendFileSync(join(shop.root, '.git/baton', notes), 'Added in the new store.\n');
    const [session] = batonJson(shop, 'list').filter(({ id }) => id !== 'unattributed');
    assert.equal(batonJson(shop, 'list').length, 1);
    assert.match(
      baton(shop, 'resume', session.id, '--print').stdout,
      /Added in the new store[^]*Added in the old copy/,
    );
  });

  it('opens whole in a project that was renamed before the upgrade', () => {
    const { shop } = released(['shop']);
    fs.renameSync(shop.root, `${shop.root}-renamed`);
    assertWhole({ ...inFolder(shop, `${shop.root}-renamed`) }, 'shop');
  });

  it('joins the repository that its folder has become', () => {
    const box = sandbox();
    fs.cpSync(join(FIXTURES, 'store-v1', 'dot-agent-trace'), join(box.root, '.agent-trace'), { recursive: true });
    box.write('cart.ts', 'before git\n');
    const { id } = batonJson(box, 'checkpoint', 'unattributed');
    assert.deepEqual(JSON.parse(box.read(`${IN_CHECKOUT}/format.json`)), { version: 2 });
    box.git('init', '-q');
    batonJson(box, 'note', 'todo', 'Commit it', '--session', 'unattributed');
    box.git('clean', '-xffd');
    assert.equal(batonJson(box, 'list').length, 3);
    batonJson(box, 'restore', id, '--yes');
    assert.equal(box.read('cart.ts'), 'before git\n');
  });

  it('is found in a sub-folder when the repository above it is enabled', () => {
    const box = sandbox();
    box.write('apps/web/draft.txt', 'draft');
    const { id } = batonJson(inFolder(box, join(box.root, 'apps', 'web')), 'checkpoint', 'unattributed');
    box.git('init', '-q');
    batonJson(box, 'init');
    box.git('clean', '-xffd');
    fs.mkdirSync(join(box.root, 'apps', 'web'), { recursive: true });
    batonJson(box, 'restore', id, '--yes');
    assert.equal(box.read('apps/web/draft.txt'), 'draft');
  });

  it('is left untouched where a newer Baton wrote it, and the repository’s store goes on', () => {
    const { shop, 'shop-vat': vat } = released();
    vat.write(`${IN_CHECKOUT}/format.json`, '{"version":3}');
    const before = contentsOf(join(vat.root, IN_CHECKOUT));
    const { status, stderr } = baton(shop, 'checkpoint', 'unattributed');
    assert.equal(status, 0);
    assert.match(stderr, /was not merged: .*format\.json: a newer Baton/);
    assert.deepEqual(contentsOf(join(vat.root, IN_CHECKOUT)), before);
  });

  onPosix('takes the notes of a shell that may not write to the git directory, and hands them on later', () => {
    const box = repositoryBox();
    batonJson(box, 'note', 'decision', 'Made outside', '--session', 'unattributed');
    // The tests may run as root, whom no permission stops, so this refuses each new entry as a sandbox would.
    const refusal = `const fs = require('node:fs');
      for (const name of ['mkdirSync', 'mkdtempSync', 'writeFileSync', 'renameSync']) {
        const real = fs[name];
        fs[name] = (path, ...rest) => {
          if (String(path).includes('/.git/')) throw Object.assign(new Error('refused'), { code: 'EROFS' });
          return real(path, ...rest);
        };
      }`;
    const env = { ...box.env, NODE_OPTIONS: `--require ${writeFile(join(box.base, 'sandbox.cjs'), refusal)}` };
    for (const text of ['Made in the sandbox', 'Made there too']) {
      batonJson({ ...box, env }, 'note', 'decision', text, '--session', 'unattributed');
    }
    assert.notDeepEqual(leftIn(box), []);
    assert.equal(box.git('status', '--porcelain'), '');
    assert.deepEqual(
      batonJson(box, 'show', 'unattributed').decisions.map(({ summary }) => summary),
      ['Made outside', 'Made in the sandbox', 'Made there too'],
    );
    assert.deepEqual(leftIn(box), []);
  });
});

describe('a store of format 2', () => {
  it('opens whole, in a project that lies elsewhere now', () => {
    const box = repositoryBox();
    fs.cpSync(join(FIXTURES, 'store-v2'), join(box.root, '.git', 'baton'), { recursive: true });
    box.write('cart.ts', 'saved in shop\n');
    assert.deepEqual(batonJson(box, 'doctor').problems, []);
    assert.match(baton(box, 'resume', batonJson(box, 'checkpoints')[0].id, '--print').stdout, /Finding 3/);
    assertWhole(box, 'shop');
  });
});
