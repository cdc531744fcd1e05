import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { WorkspaceWatcher } from '../../src/catalog/watcher';
import { Workspace } from '../../src/catalog/workspace';
import { realPath } from '../../src/disk/paths';
import { liveClaudeSession } from '../support/agents';
import { claudeProjectFolder } from '../support/claudeRows';
import { batonAsync } from '../support/cli';
import * as codex from '../support/codexRollouts';
import { openDatabase } from '../support/opencodeSessions';
import { jsonLines, until } from '../support/sandbox';
import * as chat from '../support/vscodeChats';
import { watchEach } from '../support/watched';
import { editorUri, windowsBox } from './support';

describe('the watcher on Windows', () => {
  let box, workspace;
  watchEach((watched) => ({ box, workspace } = watched), windowsBox);

  const only = () => workspace.sessions()[0];

  it('follows Claude Code from its first run, and a note that another process saves', async () => {
    const session = liveClaudeSession(box, 'one', 'Go');
    await until(() => only()?.status === 'working', 'the session');
    session.append(session.rows.reply('Done.'));
    await until(() => only().stop?.reason === 'completed', 'the end of the turn');
    await batonAsync(box, ['note', 'decision', 'Round once', '--session', 'one']);
    await until(async () => JSON.stringify((await workspace.log(only())).state()).includes('Round once'), 'the note');
  });

  it('does not keep a session’s records from going to the trash and coming back', async () => {
    const run = async (...args) => assert.equal((await batonAsync(box, args)).status, 0);
    liveClaudeSession(box, 'one', 'Go');
    await run('checkpoint', 'one');
    await until(() => workspace.checkpoints(only()).length === 1, 'the checkpoint');
    await run('clear', 'one');
    await until(() => workspace.checkpoints(only()).length === 0, 'the checkpoint to go');
    await run('clear', '--undo');
    await until(() => workspace.checkpoints(only()).length === 1, 'the checkpoint to come back');
  });

  it('follows a rollout that Codex keeps open', async () => {
    const now = (records) => records.map((record) => ({ ...record, timestamp: new Date().toISOString() }));
    const file = fs.openSync(codex.writeRollout(box, 1, now(codex.asked('Go'))), 'a');
    try {
      await until(() => only()?.status === 'working', 'the session');
      fs.writeSync(file, jsonLines(now(codex.answered('Done.'))));
      await until(() => only().stop?.reason === 'completed', 'the end of the turn');
    } finally {
      fs.closeSync(file);
    }
  });

  it('follows a database that OpenCode keeps open', async () => {
    const { session, connection, path } = openDatabase(box);
    try {
      const { ask, answer } = session('one');
      ask('Go');
      await until(() => only()?.status === 'working', 'the session');
      assert.equal(realPath(`${path}-shm`), `${path}-shm`);
      answer().end();
      await until(() => only().stop?.reason === 'completed', 'the end of the turn');
    } finally {
      connection.close();
    }
  });

  it('sees the editor’s first chat, and its removal', async () => {
    const user = join(box.env.APPDATA, 'Code', 'User');
    const folder = chat.chatFolder(box, { user, workspace: { folder: editorUri(box.root) } });
    const file = chat.writeLog(folder, [chat.whole([chat.request(1, 'Go')])]);
    await until(() => only()?.title === 'Go', 'the chat');
    fs.rmSync(file);
    await until(() => !only(), 'the chat to go');
  });
});

describe('the watcher’s filters on Windows', () => {
  it('leave other projects unwatched', async () => {
    const box = windowsBox();
    liveClaudeSession(box, 'ours', 'Go');
    const other = join(box.base, 'Other Project');
    liveClaudeSession(box, 'theirs', 'Go', { cwd: other });
    const workspace = await Workspace.open(box);
    const changed = [];
    const watcher = new WorkspaceWatcher(
      {
        catalog: workspace.catalog,
        listings: () => workspace.listings(),
        watchTargets: () => workspace.watchTargets(),
        onDidRefresh: (listener) => workspace.onDidRefresh(listener),
        refresh(paths) {
          changed.push(...paths);
          return workspace.refresh(paths);
        },
      },
      { tick: () => undefined, failed: assert.ifError },
    );
    try {
      await workspace.refresh();
      const theirs = claudeProjectFolder(box.home, other);
      await until(() => changed.includes(dirname(theirs)), 'the watch to start');
      liveClaudeSession(box, 'theirs-too', 'Go', { cwd: other });
      liveClaudeSession(box, 'ours-too', 'Go');
      await until(() => workspace.sessions().length === 2, 'our second session');
      assert.deepEqual(
        changed.filter((path) => path.startsWith(theirs)),
        [],
      );
    } finally {
      await watcher.close();
    }
  });
});
