import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { jsonLines } from '../support/sandbox';
import { claudeSession, LOCK } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const STALE_AFTER_MS = 30 * 60_000;

function startTask(box, task, agent = 'aider') {
  const session = batonJson(box, 'connect', agent);
  batonJson(box, 'note', 'task', task);
  return session;
}

/** Appends events as the agent-trace program would, so that only an editor can checkpoint them. */
function logEvents(box, sessionId, paths) {
  const event = { timestamp: new Date().toISOString(), session_id: sessionId, actor: 'agent:aider', action: 'modify' };
  const events = paths.map((path) => ({ ...event, path, summary: `Changed ${path}` }));
  fs.appendFileSync(join(box.root, '.agent-trace/summary_events.jsonl'), jsonLines(events));
}

const tenPaths = Array.from({ length: 10 }, (_, index) => `src/${index}.js`);

async function openTree(editor, folders) {
  const window = await editor.open(folders);
  await window.tree.show();
  return window;
}

describe('workspace folders @long', () => {
  const editor = useEditor();

  it('copes with .agent-trace being deleted and coming back', async () => {
    const box = editor.sandbox();
    startTask(box, 'First life');
    const window = await openTree(editor, box.root);
    await window.tree.row('First life').waitFor();

    fs.rmSync(join(box.root, '.agent-trace'), { recursive: true, maxRetries: 5 });
    await window.tree.welcome.getByText('Enable Checkpoints').waitFor();
    await window.statusBar.waitFor({ state: 'detached' });
    assert.deepEqual(fs.readdirSync(box.root), []);

    startTask(box, 'Second life', 'cline');
    await window.tree.row('Second life').waitFor();
    await window.statusBar.getByText('cline').waitFor();
    assert.equal(await window.tree.row('First life').count(), 0);
  });

  it('follows folders that are added and removed', async () => {
    const [shop, docs, site] = ['shop', 'docs', 'site'].map((name) => editor.sandbox(name));
    startTask(shop, 'Fix the cart');
    startTask(site, 'Redraw the logo', 'cline');
    const window = await openTree(editor, [shop.root, docs.root]);
    await window.tree.row('Fix the cart').waitFor();

    window.setFolders([shop.root, docs.root, site.root]);
    await window.tree.row('Redraw the logo').waitFor();
    await window.statusBar.getByText('2 agents').waitFor();
    batonJson(site, 'note', 'task', 'Redraw the icon');
    await window.tree.row('Redraw the icon').waitFor();

    window.setFolders([shop.root, docs.root]);
    await window.tree.row('Redraw the icon').waitFor({ state: 'detached' });
    await window.statusBar.getByText('aider').waitFor();
  });

  it('counts a session once where two folders list it, and opens its file under a linked folder’s name', async () => {
    const box = editor.sandbox();
    box.write('pkg/cart.txt', 'one\n');
    const link = join(box.base, 'linked');
    fs.symlinkSync(box.root, link);
    const claude = claudeSession(box, 'nested', { live: true, cwd: join(box.root, 'pkg') });
    claude.add(claude.prompt('Add VAT'), claude.edit('cart.txt'));
    const window = await openTree(editor, [link, join(link, 'pkg')]);
    await eventually(
      async () => (await window.tree.rows()).filter(({ label }) => label === 'Add VAT').length === 2,
      'both rows',
    );
    await window.statusBar.getByText('claude working').waitFor();

    await window.tree.expand('Add VAT');
    await window.tree.click('cart.txt');
    await window.page.locator('.monaco-editor[data-uri$="linked/pkg/cart.txt"]').waitFor();
  });

  it('keeps the selection and expansion through updates, even when the session ends', async () => {
    const box = editor.sandbox();
    startTask(box, 'Fix the cart');
    batonJson(box, 'checkpoint', '--label', 'First steps');
    const { tree, statusBar } = await openTree(editor, box.root);
    await tree.expand('Fix the cart');
    await tree.click('First steps');

    batonJson(box, 'checkpoint', '--label', 'Second thoughts');
    await tree.row('Second thoughts').waitFor();
    assert.match(await tree.selected.innerText(), /First steps/);

    batonJson(box, 'disconnect');
    await statusBar.waitFor({ state: 'detached' });
    await tree.row(/^Live/).waitFor({ state: 'detached' });
    await tree.row('Second thoughts').waitFor();
    await tree.selected.filter({ hasText: 'First steps' }).waitFor();

    // The button in the title is not about the selected checkpoint.
    await tree.titleAction('Resume Session');
    await tree.page.getByPlaceholder('Choose a session').waitFor();
  });

  it('turns a session stale by the clock alone, and checkpoints it', async () => {
    const box = editor.sandbox();
    const window = await openTree(editor, box.root);
    await window.tree.welcome.getByText('Enable Checkpoints').click();
    await window.tree.welcome.getByText('Checkpoints are on').waitFor();

    // Long enough for a busy machine to show it live first.
    const then = new Date(Date.now() - STALE_AFTER_MS + 15_000).toISOString();
    const fields = { name: 'aider', session_id: 'quiet', transport: 'cli', started_at: then, last_heartbeat: then };
    const event = { timestamp: then, session_id: 'quiet', action: 'modify', path: 'a.js' };
    box.write('.agent-trace/summary_events.jsonl', jsonLines([event]));
    box.write(LOCK, ['[agent]', ...Object.entries(fields).map(([key, value]) => `${key} = "${value}"`)].join('\n'));

    await window.statusBar.getByText('aider idle').waitFor();
    await window.statusBar.getByText('aider stale').waitFor();
    await window.tree.expand(/aider · stale/);
    await window.tree.row('went stale').waitFor();
  });

  it('makes each automatic checkpoint once, with two windows open', async () => {
    const box = editor.sandbox();
    const { id } = startTask(box, 'Shared work');
    const windows = [await openTree(editor, box.root), await openTree(editor, box.root)];
    for (const window of windows) await window.tree.expand('Shared work');

    for (const round of [1, 2]) {
      logEvents(box, id, tenPaths);
      for (const window of windows) await window.tree.row(new RegExp(`^Checkpoints\\s*${round}$`)).waitFor();
    }
    // Queues behind whatever either window still meant to write.
    batonJson(box, 'checkpoint', '--label', 'Last');
    for (const window of windows) await window.tree.row('Last').waitFor();
    const reasons = batonJson(box, 'checkpoints').map((checkpoint) => checkpoint.reason);
    assert.deepEqual(reasons, ['events', 'events', 'manual']);
  });
});

describe('an untrusted workspace', () => {
  const editor = useEditor({ trust: true });

  const contents = (root) =>
    fs
      .readdirSync(root, { recursive: true, encoding: 'utf8' })
      .filter((path) => fs.statSync(join(root, path)).isFile())
      .map((path) => [path, fs.readFileSync(join(root, path), 'latin1')]);

  it('only shows, until it is trusted', async () => {
    const box = editor.sandbox();
    const { id } = startTask(box, 'Cloned work');
    const window = await openTree(editor, box.root);
    await window.tree.row('trust this folder').waitFor();
    await window.tree.click('Cloned work');
    await window.timeline.getByRole('heading', { name: 'Cloned work' }).waitFor();

    logEvents(box, id, tenPaths);
    const before = contents(box.root);
    await window.timeline.getByRole('feed').getByText('9.js').first().waitFor();
    const menu = await window.tree.openMenu('Cloned work');
    await window.page.keyboard.press('Escape');
    assert.ok(menu.includes('Show Timeline'));
    assert.doesNotMatch(menu.join(), /Resume|Checkpoint/);
    await window.tree.click('Checkpoints are off');
    await window.notifications.with('until you trust').waitFor();
    assert.deepEqual(contents(box.root), before);

    await window.notifications.click('until you trust', 'Manage Trust');
    await window.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await window.tree.row('Checkpoints are off').waitFor({ state: 'detached' });
    logEvents(box, id, tenPaths);
    await eventually(() => batonJson(box, 'checkpoints').length > 0, 'an automatic checkpoint');
  });
});
