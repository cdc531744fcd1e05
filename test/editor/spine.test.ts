import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';
import { startOver } from './support/startOver';

const TASK = 'Add discount codes';
const MY_NOTE = 'Leave the tax rules alone.';

describe('a session, from its start in the terminal to its resume', () => {
  const editor = useEditor();
  let box, window;
  const checkpoints = () => batonJson(box, 'checkpoints');
  const labelled = (label) => checkpoints().find((checkpoint) => checkpoint.label === label);

  before(async () => {
    box = editor.sandbox();
    window = await editor.open(box.root);
    await window.tree.show();
  });

  afterEach(async () => {
    assert.doesNotMatch(editor.log(), /\[error\]/);
    await startOver(window, [join(box.root, '.agent-trace')]);
  });

  async function startSession() {
    batonJson(box, 'connect', 'aider');
    batonJson(box, 'note', 'task', TASK);
    batonJson(box, 'note', 'todo', 'Round to cents');
    batonJson(box, 'record', 'create', 'src/discount.js');
    await window.tree.expand(TASK);
  }

  /** Resolves with the path of a checkpoint that holds a note of the user's. */
  async function startSessionWithCheckpoint() {
    await startSession();
    const { path } = batonJson(box, 'checkpoint', '--label', 'First steps');
    fs.appendFileSync(path, `\n${MY_NOTE}\n`);
    await window.tree.row('First steps').waitFor();
    return path;
  }

  async function showTimeline() {
    await window.tree.click(TASK);
    await window.timeline.getByRole('heading', { name: TASK }).waitFor();
  }

  it('runs from a package that holds only what runs', () => {
    const extensions = join(editor.profile.folder, 'extensions');
    const installed = fs.readdirSync(extensions).find((name) => name.startsWith('baton.baton-'));
    const needed = /^(\.vsixmanifest|package\.json|readme\.md|changelog\.md|LICENSE\.txt|dist|media)$/;
    const unexpected = fs.readdirSync(join(extensions, installed)).filter((name) => !needed.test(name));
    assert.deepEqual(unexpected, []);
    const read = (...path) => fs.readFileSync(join(extensions, installed, ...path), 'utf8');
    for (const page of ['readme.md', 'changelog.md']) assert.doesNotMatch(read(page), /\]\((?!https:|#)|npm /);
    const notices = read('dist', 'THIRD-PARTY-NOTICES.txt');
    for (const work of ['@vscode/codicons (CC-BY-4.0)', '@modelcontextprotocol/server (Apache-2.0)', 'ajv (MIT)'])
      assert.ok(notices.includes(`\n${work}\n`), work);
  });

  it('offers no command in the palette that needs a session or a store', async () => {
    await eventually(async () => {
      await window.quickInput.open('>Baton: Re');
      await window.quickInput.row('Refresh').waitFor();
      const labels = (await window.quickInput.rows()).map(({ label }) => label).join();
      await window.quickInput.cancel();
      return labels.includes('Resume Session') && !/Restore|Rename|Repair/.test(labels);
    }, 'a short palette');
  });

  it('starts with a welcome, no status item and nothing written', async () => {
    await window.tree.welcome.getByText('Enable Checkpoints').waitFor();
    assert.equal(await window.statusBar.count(), 0);
    assert.deepEqual(fs.readdirSync(box.root), []);
  });

  it('appears in the tree, the status bar and the timeline with no refresh', async () => {
    await window.terminal.open();
    await window.terminal.run(`baton connect aider && baton note task '${TASK}' && baton note todo 'Round to cents'`);
    await window.tree.row(TASK).filter({ hasText: 'aider' }).waitFor();
    await window.statusBar.getByText(/aider (working|idle)/).waitFor();
    assert.match(await window.tooltip(window.statusBar), new RegExp(TASK.replaceAll(' ', '\\s')));

    await showTimeline();
    await window.terminal.run(`baton record create src/discount.js --summary 'Began the module'`);
    await window.timeline.getByRole('feed').getByText('discount.js').waitFor();
    await window.command('View: Toggle Panel Visibility');
  });

  it('gets a checkpoint from the palette', async () => {
    await startSession();
    await showTimeline();
    await window.command('Baton: Create Checkpoint');
    await window.quickInput.answer('Label', 'First steps');
    await window.tree.row('First steps').waitFor();
    await window.timeline.getByRole('feed').getByText('First steps').waitFor();
    assert.match(fs.readFileSync(labelled('First steps').path, 'utf8'), /src\/discount\.js/);
  });

  it('regenerates the checkpoint, and keeps the notes in it', async () => {
    const path = await startSessionWithCheckpoint();
    const text = fs.readFileSync(path, 'utf8');
    fs.writeFileSync(path, text.replaceAll('Round to cents', 'Spoiled'));

    await window.tree.contextMenu('First steps', 'Regenerate Checkpoint');
    await window.notifications.with('Regenerated').waitFor();
    const regenerated = fs.readFileSync(path, 'utf8');
    assert.match(regenerated, /Round to cents/);
    assert.doesNotMatch(regenerated, /Spoiled/);
    assert.ok(regenerated.split('## Notes')[1].includes(MY_NOTE));
  });

  it('clears the checkpoint, and brings it back with Undo', async () => {
    const path = await startSessionWithCheckpoint();
    await showTimeline();
    await window.timeline.getByRole('feed').getByText('First steps').waitFor();
    const text = fs.readFileSync(path, 'utf8');
    await window.command('Baton: Clear Checkpoints');
    await window.tree.row('First steps').waitFor({ state: 'detached' });
    await window.timeline.getByRole('feed').getByText('First steps').waitFor({ state: 'detached' });
    await window.notifications.with('trash').hover();
    assert.deepEqual(checkpoints(), []);

    await window.notifications.click('trash', 'Undo');
    await window.tree.row('First steps').waitFor();
    assert.equal(fs.readFileSync(path, 'utf8'), text);
  });

  async function resumeFromPalette() {
    await window.command('Baton: Resume Session');
    await window.quickInput.focused.filter({ hasText: TASK }).filter({ hasText: '1 open todo' }).waitFor();
    await window.quickInput.accept();
    await window.quickInput.title.getByText('Resume In').waitFor();
  }

  it('resumes with Enter, Enter in a program that receives the briefing', async () => {
    await startSessionWithCheckpoint();
    await resumeFromPalette();
    await window.waitForEditorText(TASK);
    await window.page.getByPlaceholder('aider still seems to be running').waitFor();
    const { name, args, cwd, briefing } = await editor.launchedBy(() => window.quickInput.accept());

    assert.deepEqual([name, cwd], ['claude', box.root]);
    for (const fact of [TASK, MY_NOTE, 'Round to cents', 'src/discount.js']) {
      assert.ok(briefing.includes(fact), `the briefing holds "${fact}"`);
      assert.ok(!args.join(' ').includes(fact), `the command line is free of "${fact}"`);
    }
    await window.terminal.waitFor('received the briefing');
  });

  it('hands over the briefing as the user changed it', async () => {
    await startSessionWithCheckpoint();
    await resumeFromPalette();
    await window.page.locator('.editor-group-container.active .view-lines').click({ position: { x: 20, y: 250 } });
    await window.page.keyboard.insertText('Use the staging database.');
    await window.waitForEditorText('staging');
    const { name, briefing } = await editor.launchedBy(() => window.quickInput.pick('Codex'));
    assert.equal(name, 'codex');
    assert.match(briefing, /Use the staging database\./);
  });

  it('remembers the last target, and can copy the briefing instead', async () => {
    await startSession();
    await resumeFromPalette();
    await editor.launchedBy(() => window.quickInput.pick('Gemini'));
    await resumeFromPalette();
    await window.quickInput.focused.filter({ hasText: 'Gemini' }).waitFor();
    await window.quickInput.pick('Clipboard');
    await eventually(async () => (await window.clipboard()).includes(TASK), 'the briefing on the clipboard');
  });
});
