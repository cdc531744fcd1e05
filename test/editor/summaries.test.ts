import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { API_KEY, modelServer } from '../support/modelServer';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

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

  /** Each test has a server of its own, so its address in the settings shows that this choice was saved. */
  async function chooseServer() {
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.pick('Another OpenAI-compatible endpoint');
    await window.quickInput.answer('base address', server.endpoint);
    await window.quickInput.answer('name of the model', 'small');
    await window.quickInput.answer('API key', API_KEY);
    const saved = [server.endpoint, 'baton.summaries.backend'];
    await eventually(() => saved.every((text) => settings().includes(text)), 'the choice to be saved');
  }

  it('uses the endpoint that the user chooses, and keeps its key out of the settings', async () => {
    await chooseServer();
    assert.ok(!settings().includes(API_KEY));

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
});
