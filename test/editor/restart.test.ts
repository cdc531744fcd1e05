import assert from 'node:assert/strict';
import { join } from 'node:path';
import { sandbox, writeFile } from '../support/sandbox';
import { claudeSession } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

/** An extension that starts before Baton, and ends the host's worker threads by a command. */
function writeWorkerKiller() {
  const folder = sandbox('killer').root;
  const manifest = {
    name: 'killer',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.101.0' },
    main: 'killer.js',
    activationEvents: ['*'],
    contributes: { commands: [{ command: 'test.endWorkers', title: 'End the Worker Threads' }] },
  };
  writeFile(join(folder, 'package.json'), JSON.stringify(manifest));
  writeFile(
    join(folder, 'killer.js'),
    `const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    exports.activate = () => require('vscode').commands.registerCommand('test.endWorkers', () => {
      for (const worker of workers.splice(0)) worker.terminate();
    });`,
  );
  return folder;
}

describe('an engine that dies in the editor @long', () => {
  const editor = useEditor();

  it('comes back by itself, with the status bar and the open timeline', async () => {
    const box = editor.sandbox();
    const session = claudeSession(box, 'one', { live: true });
    session.add(session.prompt('Add discounts'), session.reply('Done.'));
    const window = await editor.open(box.root);
    const url = new URL(window.page.url());
    const killer = `vscode-remote://${url.host}${writeWorkerKiller()}`;
    url.searchParams.set('payload', JSON.stringify([['extensionDevelopmentPath', killer]]));
    await window.load(url.href);
    await window.statusBar.filter({ hasText: 'idle' }).waitFor();
    await window.command('Baton: Show Timeline');
    const row = (text) => window.timeline.getByRole('article').filter({ hasText: text }).first();
    await row('Add discounts').waitFor();

    await window.command('End the Worker Threads');
    await eventually(() => editor.log().includes('worker died'), 'the death in the log');
    session.add(session.prompt('Now add taxes'));
    await window.statusBar.filter({ hasText: 'working' }).waitFor();
    await row('Now add taxes').waitFor();
    assert.equal(await window.timeline.getByText('stopped unexpectedly').count(), 0);
  });
});
