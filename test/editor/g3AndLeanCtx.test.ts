import assert from 'node:assert/strict';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { editJson, G3_SAMPLES as IDS, g3Path, installG3 } from '../support/g3Sessions';
import { LOCK } from '../support/trace';
import { useEditor } from './support/editor';

describe('g3 and lean-ctx sessions in the editor', () => {
  const editor = useEditor();
  let box, window;

  before(async () => {
    box = installG3(editor.sandbox());
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    window = await editor.open(box.root);
    await window.tree.show();
    await window.tree.row('Add a discount code field').waitFor();
    // Older sessions start out in closed groups.
    for (const { label, level } of await window.tree.rows()) {
      if (level === 1 && !label.startsWith('Checkpoints')) await window.tree.expand(label);
    }
  });

  const SHOWN = {
    'Add a discount code field': 'Server-side validation is still open',
    'Add paging to the order history': 'Use a cursor, not an offset',
    'Fix VAT rounding': 'rounds each line',
    'Split the cart module': 'The first step is done',
    'Why does checkout return 500': 'prompt is too long',
    'Migrate the orders table': '007_uuid.sql',
    'Remove dead helpers': 'I will track the steps',
  };
  for (const [title, text] of Object.entries(SHOWN)) {
    it(`shows "${title}" in the tree and the timeline`, async () => {
      await window.tree.click(title);
      await window.timeline.getByRole('heading', { name: title }).waitFor();
      await window.timeline.getByRole('feed').getByText(text).first().waitFor();
    });
  }

  it('follows a g3 session as it is saved, with no entry twice', async () => {
    await window.tree.click('Add a discount code field');
    editJson(g3Path(box, IDS.current, 'session.json'), (json) => {
      Object.assign(json, { status: 'running', timestamp: Math.floor(Date.now() / 1000) });
      json.context_window.used_tokens = 170_000;
      json.context_window.conversation_history.push({ role: 'user', content: 'Now the server' });
    });
    const feed = window.timeline.getByRole('feed');
    await feed.getByText('Now the server').waitFor();
    await window.timeline.getByText('85%').first().waitFor();
    await window.statusBar.getByText('g3 working').waitFor();
    assert.equal(await feed.getByText('I will look at the form first').count(), 1);
  });

  it('clears g3’s current session from its row, and leaves another agent’s lock alone', async () => {
    batonJson(box, 'connect', 'aider');
    await window.tree.row('aider').waitFor();
    await window.tree.contextMenu('Add a discount code field', 'Clear Current Session');
    await window.notifications.with('Moved the link').waitFor();
    assert.deepEqual([box.exists('.g3/session'), box.exists(LOCK)], [false, true]);
  });
});
