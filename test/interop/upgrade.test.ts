import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { Editor, vsix } from '../editor/support/editor';
import { eventually } from '../editor/support/patience';
import { liveClaudeSession } from '../support/agents';
import { output } from '../support/installed';
import { REPOSITORY } from '../support/sandbox';

const RELEASE = '671c66760351d626c21231b962fed61f7766c223';

/** Packages the released version from this repository's history, once. */
function releasedVsix() {
  const cwd = join(REPOSITORY, '.cache', 'interop', `baton-${RELEASE.slice(0, 7)}`);
  const file = join(cwd, 'baton.vsix');
  if (fs.existsSync(file)) return file;
  fs.mkdirSync(cwd, { recursive: true });
  const archive = execFileSync('git', ['archive', RELEASE], { cwd: REPOSITORY, maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd, input: archive });
  output('npm', ['run', 'package'], { cwd });
  return file;
}

describe('installing over the released version', function () {
  this.timeout(900_000);
  let editor;
  before(() => (editor = new Editor({ vsix: releasedVsix() })).start());
  after(() => editor?.stop());

  it('keeps the settings, a connected agent, and all that was saved', async () => {
    const box = editor.sandbox();
    const options = { cwd: box.root, env: box.env };
    const launched = (...args) => output(join(editor.home, '.baton', 'bin', 'baton'), args, options);
    const json = (...args) => JSON.parse(launched(...args, '--json'));
    box.git('init', '--quiet');
    box.write('cart.js', 'before\n');
    const session = liveClaudeSession(box, 'vat', 'Add VAT to the cart');

    let window = await editor.open(box.root);
    await window.command('Baton: Connect Agent');
    await window.quickInput.pick('Claude Code');
    await window.quickInput.pick('Connect Claude Code');
    await window.dialog.click('OK');
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.pick('Ollama');
    await window.quickInput.answer('name of the model', 'small');
    json('note', 'decision', 'Round half up', '--session', 'vat');
    const saved = json('checkpoint', 'vat', '--label', 'Before VAT');
    fs.appendFileSync(saved.path, 'Mind the index.\n');
    await window.tree.show();
    await window.tree.contextMenu('Add VAT to the cart', 'Rename Session');
    await window.quickInput.answer('', 'VAT work');
    await window.tree.row('VAT work').waitFor();
    assert.equal(launched('--version').trim(), '0.1.0');
    const agentSettings = box.read('.claude/settings.local.json');
    await window.close();

    await editor.server.install(await vsix());
    window = await editor.open(box.root);
    await eventually(() => launched('--version').trim() === manifest.version, 'the launcher to run the new version');
    await window.tree.show();
    await window.tree.expand('VAT work');
    await window.tree.row('Before VAT').waitFor();
    await window.command('Baton: Choose Summary Model');
    await window.quickInput.row(/Ollama.*In use: small/).waitFor();
    await window.quickInput.cancel();

    const { hooks } = JSON.parse(agentSettings);
    const runHook = (name) => {
      const event = { hook_event_name: name, session_id: 'vat', cwd: box.root, transcript_path: session.file };
      output('sh', ['-c', hooks[name][0].hooks[0].command], { ...options, input: JSON.stringify(event) });
    };
    runHook('UserPromptSubmit');
    box.write('cart.js', 'after\n');
    session.append(session.rows.reply('Done.'));
    runHook('Stop');
    await eventually(() => json('checkpoints', 'vat').length === 2, 'a checkpoint of the turn');
    assert.match(launched('resume', 'vat', '--print'), /Mind the index\.[^]*Round half up/);
    json('restore', saved.id, '--all', '--yes');
    assert.equal(box.read('cart.js'), 'before\n');
    const { connected, problems } = json('doctor').connections[0];
    assert.deepEqual([connected, problems, box.read('.claude/settings.local.json')], [true, [], agentSettings]);
    assert.deepEqual([box.exists('.git/baton/sessions'), box.exists('.agent-trace/baton/sessions')], [true, false]);
  });
});
