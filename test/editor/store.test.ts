import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { batonJson } from '../support/cli';
import { addWorktree, commit, storeOf } from '../support/repositories';
import { SESSION_IDS, workingAgent } from '../support/turns';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const [ID, OTHER_ID] = SESSION_IDS;

describe('the store in the editor', () => {
  const editor = useEditor();

  function project({ enabled = true } = {}) {
    const box = editor.sandbox();
    box.git('init', '-q', '-b', 'main');
    commit(box, { 'cart.js': 'export const cart = [];\n', 'mine.txt': 'one\n' });
    if (enabled) batonJson(box, 'init');
    return box;
  }

  const checkpointsOf = (box, count) =>
    eventually(() => {
      const all = batonJson(box, 'checkpoints', ID);
      return all.length === count && all;
    }, `${count} checkpoints`);
  const ledgerOf = (box) => storeOf(box, `sessions/claude-code--${ID}/ledger.jsonl`);
  const baselineOf = (box) =>
    eventually(() => /"baseline".*\n$/.test(fs.readFileSync(ledgerOf(box), 'utf8')), 'the baseline');

  it('brings back a file after git clean, reads a removed worktree’s notes, and repairs damage', async () => {
    const box = project();
    const { title } = await workingAgent(box, ID).turn('Draft the spring offer', { 'offer.md': '# Spring\n' });
    const worktree = addWorktree(box);
    await workingAgent(worktree, OTHER_ID).turn('Add VAT to the cart', { 'vat.js': 'export const VAT = 20;\n' });
    batonJson(worktree, 'note', 'decision', 'Prices are in cents', '--session', OTHER_ID);
    const window = await editor.open(box.root);
    await window.tree.show();
    await window.tree.row('Add VAT to the cart').waitFor();

    box.git('clean', '-xffd');
    box.git('worktree', 'remove', '--force', worktree.root);
    await window.tree.click('Add VAT to the cart');
    await window.timeline.getByText('Prices are in cents').first().waitFor();
    await window.screenshot('store-removed-worktree');

    for (const row of ['Draft the spring offer', 'Checkpoints']) await window.tree.expand(row);
    await window.tree.contextMenu(new RegExp(`${title}.*end of turn`), 'Restore Files…');
    await window.quickInput.row('offer.md').waitFor();
    await window.quickInput.accept();
    await window.notifications.with('Restored 1 file').waitFor();
    assert.equal(box.read('offer.md'), '# Spring\n');
    await window.screenshot('store-after-clean');

    fs.truncateSync(ledgerOf(box), 40);
    await window.command('Baton: Why Is a Session Missing?');
    await window.notifications.with('is damaged').waitFor();
    await window.tree.row('The store is damaged').waitFor();
    await window.screenshot('store-damaged');
    await window.notifications.click('is damaged', 'Repair Store');
    await window.notifications.with('nothing is lost').waitFor();
    assert.deepEqual(batonJson(box, 'doctor').problems, []);
  });

  it('marks my own edit as doubtful when the window opens during a turn, and keeps a queued prompt apart @long', async () => {
    const box = project();
    const agent = workingAgent(box, ID);
    await agent.turn('Look at the cart first', {});
    box.write('mine.txt', 'by hand\n');
    agent.prompt('Add VAT to the cart');
    agent.write('vat.js', '1\n');
    const window = await editor.open(box.root);
    await baselineOf(box);
    agent.reply();
    agent.prompt('Round the total to whole cents');
    agent.write('round.js', '1\n');
    await checkpointsOf(box, 2);
    agent.reply();
    const [, first, second] = await checkpointsOf(box, 3);
    assert.deepEqual(
      batonJson(box, 'diff', second.id).files.map(({ path }) => path),
      ['round.js'],
    );

    await window.command('Baton: Open Changes');
    await window.quickInput.pick(first.title);
    await window.page.locator('.view-line', { hasText: 'doubtful' }).first().waitFor();
    await window.screenshot('store-doubtful-changes');
    await window.command('Baton: Revert Changes…');
    await window.quickInput.pick(first.title);
    await window.quickInput.row(/mine\.txt.*doubtful/).waitFor();
    await window.screenshot('store-doubtful-revert');
    await window.quickInput.accept();
    await window.notifications.with(/Reverted 1 file.*left 1 as it was/).waitFor();
    assert.deepEqual([box.read('mine.txt'), box.exists('vat.js'), box.exists('round.js')], ['by hand\n', false, true]);
  });

  it('takes a snapshot at once when it is enabled during a turn, and warns on another branch @long', async () => {
    const box = project({ enabled: false });
    const agent = workingAgent(box, ID);
    agent.prompt('Add VAT to the cart');
    agent.write('before.js', '1\n');
    const window = await editor.open(box.root);
    await window.tree.show();
    await window.tree.click('Checkpoints are off');
    await window.notifications.with('.git/baton').waitFor();
    agent.write('after.js', '1\n');
    agent.reply();
    const [{ id, title }] = await checkpointsOf(box, 1);
    assert.deepEqual(
      batonJson(box, 'diff', id).files.map(({ path }) => path),
      ['after.js'],
    );

    box.git('checkout', '-qb', 'other');
    await window.command('Baton: Revert Changes…');
    await window.quickInput.pick(title);
    assert.match(await window.dialog.text(), /made on the branch main, and its checkout is on the branch other/);
    await window.screenshot('store-other-branch');
  });
});
