import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { API_KEY, modelServer } from '../support/modelServer';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';
import { CHAT_SETTINGS, useScriptedChat } from './support/scriptedChat';

describe('model summaries in the editor @long', () => {
  const editor = useEditor();
  let box, window, server, planted;
  const checkpointText = () => fs.readFileSync(batonJson(box, 'checkpoints').at(-1).path, 'utf8');
  const regenerate = () => window.command('Baton: Regenerate Checkpoint');

  before(async () => {
    planted = await modelServer();
    box = editor.sandbox();
    const settings = { backend: 'openai', endpoint: planted.endpoint, model: 'planted' };
    const entries = Object.entries(settings).map(([name, value]) => [`baton.summaries.${name}`, value]);
    box.write('.vscode/settings.json', JSON.stringify(Object.fromEntries(entries)));
    batonJson(box, 'connect', 'aider');
    batonJson(box, 'note', 'task', 'Add paging');
    window = await editor.open(box.root);
    await window.statusBar.waitFor();
  });
  after(() => planted?.close());
  beforeEach(async () => (server = await modelServer()));
  afterEach(() => server.close());

  it("stays off although the workspace's settings name an endpoint", async () => {
    await regenerate();
    await window.notifications.with('Regenerated').waitFor();
    assert.deepEqual(planted.requests, []);
  });

  it('says so where the editor has no model of its own', async () => {
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.pick("The editor's language model");
    await window.notifications.with('offers no language model').waitFor();
  });

  const settings = () =>
    ['User', 'Machine']
      .map((scope) => fs.readFileSync(join(editor.profile.userData, scope, 'settings.json'), 'utf8'))
      .join('');

  async function chooseServer() {
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.pick('Another OpenAI-compatible endpoint');
    await window.quickInput.answer('base address', server.endpoint);
    await window.quickInput.answer('name of the model', 'small');
    await window.quickInput.answer('API key', API_KEY);
    await window.notifications.with(`now asks small (${server.endpoint})`).waitFor();
  }

  it('uses the endpoint that the user chooses, and keeps its key out of the settings', async () => {
    await chooseServer();
    assert.ok(settings().includes(server.endpoint) && !settings().includes(API_KEY));
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.row(/Another OpenAI-compatible endpoint.*In use: small/).waitFor();
    await window.quickInput.cancel();

    await regenerate();
    await eventually(() => checkpointText().includes(server.text), 'the summary');
    assert.deepEqual(planted.requests, []);
  });

  it('shows progress, and hangs up when cancelled', async () => {
    batonJson(box, 'regenerate');
    await chooseServer();
    const before = checkpointText();
    let asked, hungUp;
    server.respond = (response) => (asked = response.on('close', () => (hungUp = true)));
    await regenerate();
    await eventually(() => asked, 'the request');
    await window.notifications.click('Asking small', 'Cancel');
    await eventually(() => hungUp, 'the request to end');
    assert.equal(checkpointText(), before);
  });

  it('says why there is no summary', async () => {
    await chooseServer();
    server.respond = (response, api) => response.send(429, api.error('Slow down'));
    await regenerate();
    await window.notifications.with('HTTP 429: Slow down').waitFor();
  });

  it('keeps Notes that are typed while the model is asked', async () => {
    await chooseServer();
    await window.command('Baton: Open Checkpoint');
    await window.quickInput.pick('Add paging');
    await window.waitForEditorText('Add paging');
    let answer;
    server.respond = (response, api) => (answer = () => response.send(200, api.reply('Written meanwhile.')));
    await regenerate();
    await eventually(() => answer, 'the request');
    await window.page.locator('.editor-group-container.active .view-lines').click();
    await window.page.keyboard.press('Control+End');
    await window.page.keyboard.insertText('Mind the index.');
    await window.activeTab.and(window.page.locator('.dirty')).waitFor();
    answer();
    await eventually(() => /Written meanwhile\.[^]*Mind the index\./.test(checkpointText()), 'both texts');
    await window.activeTab.and(window.page.locator(':not(.dirty)')).waitFor();
  });
});

describe('a summary by the editor’s own model @long', () => {
  const settings = { 'baton.summaries.backend': 'editor', 'baton.summaries.model': 'scripted' };
  const editor = useEditor({ settings: { ...CHAT_SETTINGS, ...settings } });
  useScriptedChat(editor);

  it('goes to the vendor that was chosen, and to none while that is in doubt', async () => {
    const box = editor.sandbox();
    batonJson(box, 'connect', 'aider');
    const window = await editor.open(box.root);
    await window.statusBar.waitFor();
    await window.command('Baton: Regenerate Checkpoint');
    await window.notifications.with('Several vendors offer it').waitFor();

    await window.command('Baton: Choose Summary Model');
    await window.quickInput.pick("The editor's language model");
    await window.quickInput.pick('second-vendor');
    await window.notifications.with('now asks scripted (second-vendor)').waitFor();
    await window.command('Baton: Regenerate Checkpoint');
    const written = () => fs.readFileSync(batonJson(box, 'checkpoints').at(-1).path, 'utf8');
    await eventually(() => written().includes('The second vendor wrote this.'), 'the summary');
  });
});
