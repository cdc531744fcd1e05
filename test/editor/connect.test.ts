import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

describe('connecting agents in the editor', () => {
  const editor = useEditor({ settings: { 'chat.disableAIFeatures': false } });
  const launcher = () => join(editor.home, '.baton', 'bin');
  const diffShows = (window, text) =>
    window.page.locator('.multiDiffEntry .view-line', { hasText: text }).first().waitFor();

  async function choose(window, command, agent, where) {
    await window.command(`Baton: ${command}`);
    await window.quickInput.pick(agent);
    if (where) await window.quickInput.pick(where);
  }

  it('puts baton on the terminal’s PATH and offers the MCP server, touching neither home nor workspace', async () => {
    const box = editor.sandbox();
    const window = await editor.open(box.root);
    await eventually(() => editor.log().includes('Offered the MCP server'), 'activation');
    await window.terminal.open();
    // The test's own PATH has a baton too, which comes first.
    await window.terminal.run('"$(type -ap baton | grep globalStorage | sed q)" --version');
    await window.terminal.waitFor(/^\d+\.\d+\.\d+\s*$/m);

    await window.command('MCP: List Servers');
    await window.quickInput.pick('Baton');
    await window.quickInput.pick('Start Server');
    await window.page.locator('.view-line', { hasText: /Discovered.7.tools/ }).waitFor();
    assert.deepEqual(fs.readdirSync(box.root), []);
    assert.ok(!fs.existsSync(launcher()));
  });

  it('takes a new user from the walkthrough to a connected agent, showing the change first', async () => {
    const box = editor.sandbox();
    const mine = '{\n  // mine\n  "model": "opus"\n}\n';
    box.write('.claude/settings.local.json', mine);
    const window = await editor.open(box.root);
    await window.command('Welcome: Open Walkthrough...');
    await window.quickInput.pick('Baton');
    await window.page.locator('.getting-started-step', { hasText: 'Connect an agent' }).click();
    await window.page.locator('.getting-started-step .monaco-button', { hasText: 'Connect Agent' }).click();
    await window.quickInput.row('Claude Code').waitFor();
    await window.screenshot('connect-choose');
    await window.quickInput.pick('Claude Code');
    await window.quickInput.pick('This project only');
    await diffShows(window, /hook.claude/);
    await window.quickInput.row('Cancel').waitFor();
    await window.screenshot('connect-preview');
    await window.quickInput.pick('Cancel');
    await window.page.locator('.multiDiffEntry').first().waitFor({ state: 'hidden' });
    assert.deepEqual([fs.readdirSync(box.root), box.read('.claude/settings.local.json')], [['.claude'], mine]);

    await choose(window, 'Connect Agent', 'Claude Code', 'This project only');
    await window.quickInput.pick('Connect Claude Code');
    assert.match(await window.dialog.text(), /Claude Code is connected[^]*trust the folder/);
    await window.screenshot('connect-done');
    await window.dialog.click('OK');
    const { connected, problems } = batonJson(box, 'doctor').connections[0];
    assert.deepEqual([connected, problems], [true, []]);
    assert.deepEqual(batonJson(box, 'setup', 'claude', '--dry-run').files, []);

    await choose(window, 'Disconnect Agent', 'Claude Code');
    await window.quickInput.pick('Disconnect Claude Code');
    await window.notifications.with('Claude Code is disconnected').waitFor();
    assert.deepEqual([box.read('.claude/settings.local.json'), box.exists('.mcp.json')], [mine, false]);
  });

  it('connects for all projects by default, warns before it changes a tracked file, and shows both kinds', async () => {
    const box = editor.sandbox();
    box.write('.mcp.json', '{}\n');
    box.git('init');
    box.git('add', '.');
    const window = await editor.open(box.root);
    await choose(window, 'Connect Agent', 'Claude Code');
    await window.quickInput.row('All projects').waitFor();
    await window.screenshot('connect-where');
    await window.quickInput.accept();
    await diffShows(window, /hook.claude.--user/);
    await window.quickInput.row('and turn checkpoints on').waitFor();
    await window.screenshot('connect-user-preview');
    await window.quickInput.pick('Connect Claude Code');
    assert.match(await window.dialog.text(), /connected for all projects[^]*Checkpoints are now on/);
    await window.screenshot('connect-user-done');
    await window.dialog.click('OK');
    const { enabled, connections } = batonJson(box, 'doctor');
    assert.deepEqual([enabled, connections[0].reaches, connections[0].problems], [true, ['user'], []]);

    await choose(window, 'Connect Agent', 'Claude Code', 'This project only');
    await window.quickInput.pick('Connect Claude Code');
    assert.match(await window.dialog.text(), /Git tracks \.mcp\.json/);
    await window.screenshot('connect-tracked');
    assert.equal(box.read('.mcp.json'), '{}\n');
    await window.dialog.click('Connect Anyway');
    await window.page.getByText('Claude Code is connected for this project').waitFor();
    await window.dialog.click('OK');

    await window.command('Baton: Disconnect Agent');
    await window.quickInput.row('for this project').waitFor();
    await window.screenshot('connect-both');
    await window.quickInput.pick('for all projects');
    await window.quickInput.pick('Disconnect Claude Code');
    await window.notifications.with('stays connected for this project').waitFor();
    assert.deepEqual(batonJson(box, 'doctor').connections[0].reaches, ['project']);
  });

  it('leaves alone a file that cannot be parsed, or that changes during the preview', async () => {
    const box = editor.sandbox();
    box.write('.gemini/settings.json', '{ "theme": ');
    const window = await editor.open(box.root);
    await choose(window, 'Connect Agent', 'Gemini CLI', 'This project only');
    await window.notifications.with('it is not valid JSON').waitFor();

    box.write('.gemini/settings.json', '{}');
    await choose(window, 'Connect Agent', 'Gemini CLI', 'This project only');
    await window.quickInput.row('Connect Gemini CLI').waitFor();
    box.write('.gemini/settings.json', '{ "theme": "dark" }');
    await window.quickInput.pick('Connect Gemini CLI');
    await window.notifications.with('has changed in the meantime').waitFor();
    assert.equal(box.read('.gemini/settings.json'), '{ "theme": "dark" }');
  });

  it('offers settings and instructions for any other client', async () => {
    const box = editor.sandbox();
    const window = await editor.open(box.root);
    await choose(window, 'Connect Agent', 'Another MCP client');
    await window.waitForEditorText('get_resume_context');
    await window.screenshot('connect-other');
    await window.notifications.click('shows up only when it calls', 'Copy Settings');
    const { args } = await eventually(
      async () => JSON.parse(await window.clipboard()).mcpServers.baton,
      'the settings',
    );
    assert.deepEqual(args, ['mcp', '--root', box.root]);
  });

  it('brings the agents’ copy of the command up to date when it starts', async () => {
    const box = editor.sandbox();
    baton(box, 'setup', 'codex');
    const copy = join(launcher(), 'cli.js');
    fs.writeFileSync(copy, 'an older version');
    await editor.open(box.root);
    await eventually(() => fs.readFileSync(copy, 'utf8').startsWith('#!'), 'the copy to be replaced');
    assert.deepEqual(batonJson(box, 'doctor').connections.find(({ agent }) => agent === 'codex').problems, []);
  });
});
