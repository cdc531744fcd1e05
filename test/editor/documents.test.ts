import assert from 'node:assert/strict';
import { mask } from '../../src/analysis/secrets/mask';
import { jsonLines } from '../support/sandbox';
import { LOCK, lockText, LOG, minutesAgo, TOKEN, traceEvent } from '../support/trace';
import { REASON, traceHistory } from '../support/traceHistory';
import { useEditor } from './support/editor';

describe('agent-trace’s documents in a folder that is not trusted @long', () => {
  const editor = useEditor({ trust: true });
  let history, window;

  before(async () => {
    const box = editor.sandbox();
    box.write(LOCK, lockText());
    const events = ['plan.md', 'notes.md'].map((path, index) => ({ path, timestamp: minutesAgo(9 - index) }));
    box.write(LOG, jsonLines(events.map((event, index) => traceEvent(index, event))));
    history = traceHistory(box).write({ 'plan.md': '# Plan\n\n- [ ] Parse\n', 'docs/api.md': 'The rules\n' });
    history.write({ 'plan.md': '# Plan\n\n- [x] Parse\n- [ ] Predict\n' }, 's1');
    history.write({ 'notes.md': 'Tides lag.\n' }, 's1').save();
    window = await editor.open(box.root);
    await window.tree.show();
    await window.tree.click('Work on plan.md');
    await window.tree.expand('Work on plan.md');
    await window.timeline.getByRole('feed').getByText('notes.md').waitFor();
  });

  it('shows a write as it is reverted, with its reason and its text as masked text', async () => {
    history.violation('docs/api.md', { copy: `# No rules\n<img src=x> ${TOKEN}\n` }).save();
    const row = window.timeline.getByRole('article', { name: `Write reverted in docs/api.md: ${REASON}` });
    await row.waitFor();
    await window.tree.click(REASON);
    const text = await row.locator('pre').innerText();
    assert.ok(text.endsWith(`Rejected text:\n# No rules\n<img src=x> ${mask(TOKEN)}`), text);
    assert.equal(await row.count(), 1);
    await window.tree.expand('Document changes');
    await window.screenshot('documents-timeline');
  });

  it('opens one change as a diff, and all of them together', async () => {
    await window.tree.expand('Document changes');
    await window.tree.click(/plan\.md.*1 write/);
    await window.activeTab.filter({ hasText: 'plan.md (changed by aider)' }).waitFor();
    await window.waitForEditorText('- [ ] Predict');
    await window.waitForEditorText('- [ ] Parse');
    await window.screenshot('documents-diff');

    await window.tree.inlineAction('Document changes', 'Open Document Changes');
    await window.activeTab.filter({ hasText: 'Documents of Work on plan.md' }).waitFor();
    await window.waitForEditorText('Tides lag.');
    await window.screenshot('documents-all');
  });
});
