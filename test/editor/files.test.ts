import assert from 'node:assert/strict';
import { batonJson } from '../support/cli';
import { treeOf } from '../support/trees';
import { SESSION_IDS, workingAgent } from '../support/turns';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const cart = ({ rounding = 'sum', empty = 'false' } = {}) => `export function total(items) {
  const sum = items.reduce((all, item) => all + item.price, 0);
  return ${rounding};
}

export function isEmpty(items) {
  return ${empty};
}
`;

describe('files in the editor', () => {
  const editor = useEditor();

  function project() {
    const box = editor.sandbox();
    box.write('src/cart.js', cart());
    box.write('legacy.js', 'export const legacy = true;\n');
    batonJson(box, 'init');
    return { box, agent: workingAgent(box, SESSION_IDS[0]) };
  }

  /** Two finished turns, of which the second is a bad one. */
  async function story() {
    const { box, agent } = project();
    await agent.begin('Add tax to the total');
    agent.plan([{ content: 'Round the total', status: 'pending' }]);
    agent.write('src/tax.js', 'export const TAX = 0.2;\n');
    const good = await agent.end();
    const afterGood = treeOf(box.root);
    await agent.begin('Round the total');
    agent.write('src/cart.js', cart({ rounding: 'Math.floor(sum)' }));
    agent.write('src/round.js', 'export const round = Math.floor;\n');
    agent.shell('legacy.js', null);
    agent.plan([{ content: 'Round the total', status: 'completed' }]);
    const bad = await agent.end();
    return { box, good, bad, afterGood, window: await editor.open(box.root) };
  }

  async function run(window, command, checkpoint) {
    await window.command(`Baton: ${command}`);
    await window.quickInput.pick(checkpoint.title);
  }

  const shown = (window, text) => window.page.locator('.editor-group-container .view-line', { hasText: text }).first();
  const filesBecome = (box, tree) => eventually(() => (assert.deepEqual(treeOf(box.root), tree), true), 'the files');

  it('reviews a turn, reverts it around an unsaved edit, restores an earlier checkpoint and undoes that', async () => {
    const { box, good, bad, afterGood, window } = await story();
    await run(window, 'Open Changes', bad);
    await window.activeTab.filter({ hasText: /Changes in .*3 files/ }).waitFor();
    for (const text of ['Math.floor(sum)', 'legacy = true', 'round = Math.floor']) await shown(window, text).waitFor();
    await window.screenshot('files-changes');

    await window.openFile('src/cart.js');
    await window.waitForEditorText('isEmpty');
    await window.page.keyboard.press('ControlOrMeta+End');
    await window.page.keyboard.insertText('// mine\n');
    await run(window, 'Revert Changes…', bad);
    assert.match(await window.dialog.text(), /Save 1 edited file first[^]*src\/cart\.js/);
    await window.dialog.click('Save and Continue');
    await window.quickInput.row('src/cart.js').hover();
    await window.quickInput.row('src/cart.js').getByLabel('Show What Will Change').click();
    await window.activeTab.filter({ hasText: 'after the revert' }).waitFor();
    await shown(window, '// mine').waitFor();
    await window.screenshot('files-revert-preview');
    await window.quickInput.accept();
    const reverted = { ...afterGood, 'src/cart.js': `file ${cart()}// mine\n` };
    await filesBecome(box, reverted);
    await window.notifications.with('Reverted 3 files').waitFor();

    await run(window, 'Restore Files…', good);
    await window.quickInput.row('src/cart.js').waitFor();
    await window.quickInput.accept();
    await filesBecome(box, afterGood);
    await window.notifications.with('Restored 1 file').waitFor();
    await window.screenshot('files-restored');
    await window.notifications.click('Restored 1 file', 'Undo');
    await filesBecome(box, reverted);

    await window.command('Baton: Undo Restore or Revert');
    assert.match(await window.dialog.text(), /Undo the revert of “Round the total”/);
    await window.dialog.click('Undo');
    await eventually(() => box.read('src/cart.js') === `${cart({ rounding: 'Math.floor(sum)' })}// mine\n`, 'the undo');
  });

  it('restores only the ticked files, then resumes knowing only what was known then @long', async () => {
    const { box, good, window } = await story();
    await run(window, 'Restore Files…', good);
    await window.quickInput.pick('src/round.js');
    await window.quickInput.accept();
    await window.notifications.click('Restored 2 files', 'Resume from There');
    assert.deepEqual([box.read('src/cart.js'), box.exists('src/round.js')], [cart(), true]);
    await window.waitForEditorText('Add tax to the total');
    assert.match(await window.editorText(), /Open todos\n- Round the total/);
  });

  it('opens one file from the tree, and compares in files and in meaning @long', async () => {
    const { box, good, bad, window } = await story();
    await window.tree.show();
    for (const row of ['Add tax to the total', 'Checkpoints', bad.title]) await window.tree.expand(row);
    await window.tree.click(/legacy\.js.*\+0 −1/);
    await window.activeTab.filter({ hasText: 'legacy.js (' }).waitFor();
    await shown(window, 'legacy = true').waitFor();

    await run(window, 'Compare Checkpoint With…', bad);
    await window.quickInput.pick('The checkpoint before');
    await shown(window, 'Todo closed: Round the total').waitFor();
    await window.screenshot('files-compare');

    box.write('src/tax.js', 'export const TAX = 0.25;\n');
    await run(window, 'Compare Checkpoint With…', bad);
    await window.quickInput.pick('The workspace now');
    await shown(window, 'TAX = 0.25').waitFor();
    await shown(window, 'TAX = 0.2;').waitFor();
    const header = window.page.locator('.multiDiffEntry .header', { hasText: 'tax.js' });
    assert.equal(await header.locator('.status').innerText(), '', 'a modified file has no letter');
    await window.screenshot('files-compare-now');

    await run(window, 'Compare Checkpoint With…', bad);
    await window.quickInput.row('The workspace now').waitFor();
    await window.quickInput.pick(good.title);
    await window.activeTab.filter({ hasText: /” ↔ “/ }).waitFor();
  });

  it('names a conflict and changes nothing @long', async () => {
    const { box, bad, window } = await story();
    box.write('src/cart.js', cart({ rounding: 'Math.ceil(sum)' }));
    const before = treeOf(box.root);
    await run(window, 'Revert Changes…', bad);
    assert.match(
      await window.dialog.text(),
      /Nothing was changed[^]*src\/cart\.js \(later edits touch the same lines\)/,
    );
    await window.screenshot('files-conflict');
    await window.dialog.click('Cancel');
    assert.deepEqual(treeOf(box.root), before);
  });

  it("warns while another agent works, and leaves that agent's files unticked @long", async () => {
    const { box, agent } = project();
    const other = workingAgent(box, SESSION_IDS[1]);
    await agent.begin('Add tax to the total');
    await other.begin('Write the docs');
    agent.write('src/tax.js', 'export const TAX = 0.2;\n');
    other.write('README.md', '# Shop\n');
    other.shell('api.md', '# API\n');
    const checkpoint = await agent.end();
    const window = await editor.open(box.root);
    await run(window, 'Revert Changes…', checkpoint);
    assert.match(await window.dialog.text(), /claude \(Write the docs\) may still be changing files/);
    await window.dialog.click('Continue Anyway');
    await window.quickInput.row(/README\.md.*Changed by claude \(Write the docs\)/).waitFor();
    await window.screenshot('files-two-agents');
    await window.quickInput.accept();
    await window.notifications.with('Reverted 1 file').waitFor();
    assert.deepEqual(['src/tax.js', 'README.md', 'api.md'].map(box.exists), [false, true, true]);
  });
});
