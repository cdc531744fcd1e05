import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { sandbox, writeFile } from '../support/sandbox';
import { claudeSession } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const ADDED = 'Use the staging database.';

/** An extension that treats new terminals as the Python extensions do, and notes each that it sees in `seen`. */
function writeActivator(seen) {
  const folder = sandbox('activator').root;
  const manifest = {
    name: 'activator',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.101.0' },
    main: 'main.js',
    activationEvents: ['*'],
  };
  writeFile(join(folder, 'package.json'), JSON.stringify(manifest));
  writeFile(
    join(folder, 'main.js'),
    `const { window } = require('vscode');
    const activate = (terminal) => {
      const isHidden = terminal.creationOptions.hideFromUser;
      if (!isHidden) terminal.sendText('source .venv/bin/activate');
      require('fs').appendFileSync(${JSON.stringify(seen)}, isHidden ? 'skipped\\n' : 'typed\\n');
    };
    exports.activate = () => window.onDidOpenTerminal(activate);`,
  );
  return { identifier: { id: 'test.activator' }, version: '1.0.0', location: { scheme: 'file', path: folder } };
}

describe('the terminal of a resumed agent', () => {
  const editor = useEditor({ settings: { 'terminal.integrated.enablePersistentSessions': true } });
  let box, window, seen, extensions, installed;

  before(async () => {
    box = editor.sandbox('it’s $HOME & `more`');
    const session = claudeSession(box, 'first');
    session.add(session.prompt('Add discount codes'), session.reply('The codes are in.'));
    const program = (name, script) => {
      const path = writeFile(join(sandbox().base, name), `#!/usr/bin/env node\n${script}`);
      fs.chmodSync(path, 0o755);
      return path;
    };
    editor.profile.configure({
      'baton.agents.gemini': program('gemini', `console.log('Not logged in'); process.exit(1);`),
      'baton.agents.g3': program(
        'g3',
        `console.log('Ready as', process.pid);
        process.on('SIGINT', () => console.log('Interrupted', process.pid));
        process.stdin.on('data', (text) => console.log(process.pid, 'heard', String(text)));`,
      ),
    });
    seen = writeFile(join(box.base, 'seen'), '');
    extensions = join(editor.profile.folder, 'extensions', 'extensions.json');
    installed = fs.readFileSync(extensions, 'utf8');
    fs.writeFileSync(extensions, JSON.stringify([...JSON.parse(installed), writeActivator(seen)]));
    window = await editor.open(box.root);
  });
  after(() => fs.writeFileSync(extensions, installed));

  async function resume() {
    await window.command('Baton: Resume Session');
    await window.quickInput.focused.filter({ hasText: 'Add discount codes' }).waitFor();
    await window.quickInput.accept();
    await window.quickInput.row('Clipboard').waitFor();
  }

  /** The editor tells its server of a new terminal half a second late, and a reload before that loses any terminal. */
  async function watchLayout() {
    let layout = '';
    const devTools = await window.page.context().newCDPSession(window.page);
    devTools.on('Network.webSocketFrameSent', ({ response }) => {
      const message = Buffer.from(response.payloadData, 'base64').toString();
      if (message.includes('setTerminalLayoutInfo')) layout = message;
    });
    await devTools.send('Network.enable');
    return () => /"terminal":[1-9]/.test(layout);
  }

  async function pressInBriefing(...keys) {
    // The list of agents covers the top of the editor.
    await window.page.mouse.click(1200, 450);
    for (const key of keys) await window.page.keyboard.press(key);
  }

  it('is not opened for an emptied briefing, which can be written again', async () => {
    await resume();
    await pressInBriefing('Control+A', 'Delete');
    await eventually(async () => (await window.editorText()) === '', 'an empty briefing');
    await window.quickInput.pick(/Codex.*briefing/);
    await window.notifications.click('The briefing is empty, so nothing was sent', 'Write It Again');
    await window.quickInput.row('Clipboard').waitFor();
    await window.waitForEditorText('# Briefing');
    await window.quickInput.cancel();
    assert.deepEqual(editor.launches(), []);
  });

  it('keeps the message of an agent that fails, and offers the edited briefing to another', async () => {
    await resume();
    await pressInBriefing('Control+End');
    await window.page.keyboard.insertText(ADDED);
    await window.waitForEditorText(ADDED);
    await window.quickInput.pick(/Gemini.*briefing/);
    await window.terminal.waitFor(/Not logged in[^]*Gemini CLI has ended/);
    await window.notifications.with('Gemini CLI ended with exit code 1').waitFor();
    await window.screenshot('resume-failed');
    await window.notifications.click('Gemini CLI ended with exit code 1', 'Try Another Agent');
    await window.quickInput.row('Clipboard').waitFor();
    assert.equal(await window.quickInput.row('Gemini').count(), 0);
    const { briefing, cwd } = await editor.launchedBy(() => window.quickInput.pick(/Codex.*briefing/));
    assert.ok(briefing.includes(ADDED));
    assert.equal(cwd, box.root);

    await window.terminal.waitFor('Press Enter to end it');
    await window.terminal.run('');
    await window.terminal.waitFor('Codex has ended');
    await eventually(() => editor.log().includes('Codex ended with exit code 0'), 'the end in the log');
    assert.equal(await window.notifications.with('Codex ended').count(), 0);
    await window.terminal.run('');
    await window.terminal.waitFor('Not logged in');
    await window.terminal.run('');
    await window.terminal.screen.waitFor({ state: 'hidden' });
  });

  it('is skipped by an extension that types, comes back after a reload, and does not start the agent twice @long', async () => {
    fs.writeFileSync(seen, '');
    await resume();
    const isLayoutSaved = await watchLayout();
    await window.quickInput.pick(/g3.*briefing/);
    const [, pid] = /Ready as (\d+)/.exec(await window.terminal.waitFor(/Ready as \d+/));
    await window.terminal.run('before');
    await window.terminal.waitFor(`${pid} heard before`);
    await window.page.keyboard.press('Control+C');
    await window.terminal.waitFor(`Interrupted ${pid}`);

    await eventually(() => fs.readFileSync(seen, 'utf8') !== '', 'the other extension to see the terminal');
    assert.equal(fs.readFileSync(seen, 'utf8'), 'skipped\n');

    await eventually(isLayoutSaved, 'the editor to note its new terminal');
    await window.reload();
    await window.terminal.waitFor(`${pid} heard before`);
    await window.terminal.run('after');
    await window.terminal.waitFor(`${pid} heard after`);

    await window.command('Terminal: Kill All Terminals');
    await eventually(() => !fs.existsSync(`/proc/${pid}`), 'the agent to end with its terminal');
    await resume();
    await window.quickInput.pick(/g3.*briefing/);
    await window.terminal.waitFor('Ready as');
    // A restart of the editor runs a terminal's process again, and so does this command.
    await window.command('Terminal: Relaunch Active Terminal');
    await window.terminal.waitFor('was not started a second time');
  });
});
