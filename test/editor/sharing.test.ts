import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { allObjectsOf, CART, PASSWORD, sharedProject, stoppedMidTask, TOKEN } from '../support/sharing';
import { writeClaude, writeCodexQuota } from '../support/spending';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

describe('sharing a session', () => {
  const editor = useEditor();
  let desk, laptop, remote, window;
  const read = (box, name) => fs.readFileSync(join(box.root, name), 'utf8');
  const sharedRefs = () => desk.git('ls-remote', remote, 'refs/baton/*').trim();

  async function startSharing(place) {
    await window.command('Baton: Share Session…');
    await window.quickInput.pick('codex');
    await window.quickInput.pick(place);
  }

  before(async () => {
    const project = sharedProject();
    ({ desk, remote } = project);
    laptop = project.clone('Laptop', editor.sandbox('on the road'));
    stoppedMidTask(desk);
    batonJson(desk, 'push', 'vat', '--files', '--yes');
    window = await editor.open(laptop.root);
  });

  it('gets a session, brings its files in, resumes it in another agent, and sends the work back', async () => {
    laptop.write('cart.js', CART.replace('line 19\n', 'mine\n'));
    await window.command('Baton: Get Shared Sessions');
    await window.quickInput.pick('origin');
    await window.notifications.click('from Desk, with 3 uncommitted files', 'Resume');
    assert.equal(fs.existsSync(join(laptop.root, 'src')), false);
    await window.quickInput.pick('Bring the Files In');
    await window.quickInput.row('round.js').waitFor();
    await window.quickInput.accept();
    await window.notifications.with('Brought in 3 files').getByRole('button', { name: 'Undo' }).waitFor();
    assert.equal(read(laptop, 'cart.js'), CART.replace('line 2\n', 'vat\n').replace('line 19\n', 'mine\n'));
    assert.doesNotMatch(editor.log(), /is blocked/);
    const { briefing, args } = await editor.launchedBy(() => window.quickInput.pick('Codex'));
    assert.match(briefing, /Shared from elsewhere by "Desk"[^]*Now round to cents/);

    writeCodexQuota(laptop, 1, [], { prompt: args.at(-1), atMs: Date.now() });
    laptop.write('src/round.js', 'round 2\n');
    laptop.write('key.js', `export const key = '${TOKEN}';\n`);
    await window.statusBar.filter({ hasText: 'codex' }).waitFor();
    const before = sharedRefs();
    await startSharing('origin');
    await window.quickInput.pick('With uncommitted files');
    await window.waitForEditorText('key.js: it looks as if it holds a secret');
    await window.quickInput.row('Everyone who can read').waitFor();
    assert.equal(sharedRefs(), before);
    await window.quickInput.pick('Push to origin');
    await window.notifications.with('Pushed to origin').waitFor();

    const [{ id }] = batonJson(desk, 'pull').arrivals;
    assert.equal(batonJson(desk, 'show', id).continues, 'claude-code:vat');
    batonJson(desk, 'restore', id, '--yes');
    assert.equal(read(desk, 'src/round.js'), 'round 2\n');
    for (const secret of [TOKEN, PASSWORD, laptop.home])
      assert.ok(!allObjectsOf(desk, remote).includes(secret), secret);

    await startSharing('Withdraw from origin');
    await window.dialog.click('Withdraw');
    await window.notifications.with('Withdrew 1 record').waitFor();
    assert.equal(sharedRefs(), before);
  });

  it('imports a file, says whose the session is, and saves it as a file again', async () => {
    const file = join(desk.base, 'tags.json');
    writeClaude(desk, 'tags', (rows) => [rows.prompt('Tag the products'), rows.reply('Now round to cents')]);
    batonJson(desk, 'export', 'tags', '--out', file);
    const chooseFile = async (path) => {
      // The dialog puts its first folder in the box once it has listed it, whatever was typed before.
      await window.quickInput.row('..').waitFor();
      await eventually(async () => (await window.quickInput.input.inputValue()).startsWith('/'), 'the file dialog');
      await window.quickInput.input.fill(path);
      await window.quickInput.row('tags.json').waitFor();
      await window.quickInput.accept();
    };
    await window.command('Baton: Get Shared Sessions');
    await window.quickInput.pick('A file');
    await chooseFile(file);
    await window.notifications.click('Tag the products', 'Show Timeline');
    await window.timeline.getByText('Desk shared this session, through tags.json').waitFor();
    await window.timeline.getByRole('article').filter({ hasText: 'Now round to cents' }).waitFor();

    await window.command('Baton: Share Session…');
    await window.quickInput.pick('Tag the products');
    await window.quickInput.pick('A file');
    await window.quickInput.pick('The session alone');
    await window.quickInput.pick('Save…');
    await chooseFile(join(desk.base, 'again.json'));
    await window.notifications.with('Saved').waitFor();
    const { sharedBy, session } = JSON.parse(fs.readFileSync(join(desk.base, 'again.json'), 'utf8'));
    assert.deepEqual([sharedBy, session.by], ['Laptop', 'Desk']);
  });
});
