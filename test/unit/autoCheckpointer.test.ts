import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { AutoCheckpointer } from '../../src/engine/checkpoints/autoCheckpointer';
import { pinSession } from '../../src/engine/sessions/label';
import { enable } from '../../src/engine/transaction';
import { endTurn } from '../../src/engine/checkpoints/upkeep';
import { agentTrace } from '../../src/sources/tools/agent-trace';
import { writeSignal } from '../../src/store/signals';
import { WorkspaceWatcher } from '../../src/catalog/watcher';
import { Workspace } from '../../src/catalog/workspace';
import { batonJson } from '../support/cli';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox, until } from '../support/sandbox';
import { claudeSession, LOCK, lockText, LOG, minutesAgo, traceEvents } from '../support/trace';

describeReaderProperties('agent-trace', agentTrace, (box) => box.write(LOG, traceEvents(0, 12)));

describe('a watched workspace', () => {
  const closers = [];
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

  /** What an editor window runs for a folder. */
  async function watched(box) {
    const told = { blocked: [], warnings: [] };
    const workspace = new Workspace({ ...box, warn: (message) => told.warnings.push(message) });
    const checkpointer = new AutoCheckpointer(workspace, () => true, {
      blocked: ({ id }) => told.blocked.push(id),
    });
    const watcher = new WorkspaceWatcher(workspace, {
      tick: () => checkpointer.observe(),
      failed: (error) => told.warnings.push(error),
    });
    workspace.onDidRefresh((keys) => checkpointer.observe(keys));
    const close = () => Promise.all([watcher.close(), checkpointer.stop()]);
    closers.push(close);
    await workspace.refresh();
    const find = (id) => workspace.sessions().find((session) => session.id === id);
    const reasons = (id) => workspace.checkpoints(find(id)).map(({ reason }) => reason);
    return { workspace, told, find, reasons, close };
  }

  async function enabledBox() {
    const box = sandbox();
    await enable(await Workspace.open(box));
    return box;
  }

  it('hears of every kind of write that another process makes to an old session', async () => {
    const box = await enabledBox();
    const claude = claudeSession(box, 'old');
    claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
    const { workspace, find } = await watched(box);
    const heard = [];
    workspace.onDidRefresh(async (keys) => {
      if (!keys.has('claude-code:old')) return;
      const { length } = workspace.checkpoints(find('old'));
      heard.push(`${length} ${(await workspace.log(find('old'))).state().todos.length}`);
    });
    const steps = [
      [['note', 'todo', 'Round it'], '0 1'],
      [['checkpoint'], '1 1'],
      [['clear'], '0 1'],
      [['clear', '--undo'], '1 1'],
    ];
    for (const [args, checkpointsAndTodos] of steps) {
      heard.length = 0;
      batonJson(box, ...args);
      await until(() => heard.at(-1) === checkpointsAndTodos, args.join(' '));
    }
  });

  it('follows .agent-trace as it appears, is deleted and comes back', async () => {
    const box = sandbox();
    const { find } = await watched(box);
    box.write(LOCK, lockText());
    await until(() => find('s1')?.status === 'working', 'the session');
    fs.rmSync(join(box.root, '.agent-trace'), { recursive: true });
    await until(() => !find('s1'), 'the session to go');
    box.write(LOG, traceEvents(0, 1, { session_id: 's2' }));
    await until(() => find('s2'), 'the next session');
    assert.deepEqual(fs.readdirSync(join(box.root, '.agent-trace')), ['summary_events.jsonl']);
  });

  it('sees what other processes store, in a workspace that was enabled after the watch began', async () => {
    const box = sandbox();
    const { find, workspace } = await watched(box);
    await enable(await Workspace.open(box));
    await until(() => workspace.store.isEnabled(), 'the store');
    for (const id of ['first', 'second']) {
      const claude = claudeSession(box, id);
      claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
      await until(() => find(id), 'the session');
      for (const pinned of [true, false]) {
        const other = await Workspace.open(box);
        await pinSession(other, other.session(`claude-code:${id}`), pinned);
        await until(() => find(id).pinned === pinned, 'the pin');
      }
    }
  });

  it('follows transcripts in a folder that the user has linked elsewhere', async () => {
    const box = sandbox();
    for (const folder of [join(box.base, 'synced'), join(box.home, '.claude')]) fs.mkdirSync(folder);
    fs.symlinkSync(join(box.base, 'synced'), join(box.home, '.claude', 'projects'), 'junction');
    const { find } = await watched(box);
    const claude = claudeSession(box, 'linked', { live: true });
    claude.add(claude.prompt('Add VAT'));
    await until(() => find('linked')?.status === 'working', 'the session');
    claude.add(claude.reply('Done.'));
    await until(() => find('linked').status === 'idle', 'the end of its turn');
  });

  it('holds still while the program rewrites its files in place', async () => {
    const box = sandbox();
    box.write(LOCK, lockText());
    box.write(LOG, traceEvents(0, 5));
    const workspace = await Workspace.open(box);
    box.write(LOCK, '');
    box.write(LOG, traceEvents(0, 5).slice(0, 400));
    await workspace.refresh();
    const [session] = workspace.sessions();
    assert.deepEqual(
      [session.status, (await workspace.log(session)).state().eventCount, workspace.problems()],
      ['working', 5, []],
    );
  });

  it('checkpoints each turn once, however many windows watch, and nothing old', async () => {
    const box = await enabledBox();
    const old = claudeSession(box, 'old');
    old.add(old.prompt('Long ago'), old.limit());
    const windows = [await watched(box), await watched(box)];
    const [{ workspace, reasons, told }] = windows;
    const claude = claudeSession(box, 'new', { live: true });
    claude.add(claude.prompt('Add VAT'));
    const ledger = () =>
      workspace.store.session({ source: 'claude-code', id: 'new' }).checkpoints.ledger.read().records;
    await until(() => ledger().length > 0, 'the snapshot at the start of the turn');
    box.write('cart.ts', 'vat');
    claude.add(claude.edit('cart.ts'), claude.reply('Done.'));
    await until(() => reasons('new').length > 0, 'the turn’s checkpoint');
    claude.add(claude.prompt('And tests'));
    await until(() => windows.every(({ find }) => find('new').status === 'working'), 'the next turn');
    claude.add(claude.limit());
    await until(() => reasons('new').includes('limit'), 'the checkpoint at the limit');
    await Promise.all(windows.map(({ close }) => close()));

    assert.deepEqual([reasons('new'), reasons('old')], [['turn', 'limit'], []]);
    assert.deepEqual(told, { blocked: ['new'], warnings: [] });
    const [{ base, snapshot }] = workspace.checkpoints(windows[0].find('new'));
    assert.deepEqual(
      (await workspace.store.snapshots().compare(base.snapshot, snapshot)).map(({ path }) => path),
      ['cart.ts'],
    );
  });

  it('checkpoints again where a turn went on editing after it seemed to end', async () => {
    const box = await enabledBox();
    const { reasons } = await watched(box);
    const claude = claudeSession(box, 'long', { live: true });
    claude.add(claude.prompt('Add VAT'), claude.call('edit', 'Write', { file_path: join(box.root, 'a.ts') }));
    const hook = await Workspace.open(box);
    await endTurn(hook, hook.session('claude-code:long'));
    claude.add(claude.result('edit', 'Written.'), claude.reply('Done.'));
    await until(() => reasons('long').length === 2, 'the real end');
  });

  it('marks a turn’s first snapshot where the agent had already begun', async () => {
    const box = await enabledBox();
    const { workspace } = await watched(box);
    const claude = claudeSession(box, 'quick', { live: true });
    claude.add(claude.prompt('Add VAT'), claude.edit('cart.ts'));
    const { ledger } = workspace.store.session({ source: 'claude-code', id: 'quick' }).checkpoints;
    assert.equal((await until(() => ledger.read().records[0], 'the snapshot')).late, true);
  });

  it('checkpoints once as the context passes 80%', async () => {
    const box = await enabledBox();
    const { reasons, find, workspace, close } = await watched(box);
    const claude = claudeSession(box, 'full', { live: true });
    writeSignal(
      workspace.store.current,
      { source: 'claude-code', id: 'full' },
      { turn: 'open', presence: 'unknown', at: new Date().toISOString(), contextWindow: 15_000 },
    );
    claude.add(claude.prompt('Add VAT'), claude.edit('a.ts'));
    await until(() => find('full') && reasons('full').length > 0, 'the checkpoint');
    claude.add(claude.edit('b.ts'), claude.reply('Done.'));
    await until(() => reasons('full').includes('turn'), 'the end of the turn');
    await close();
    assert.deepEqual(reasons('full'), ['context', 'turn']);
    assert.equal((await workspace.log(find('full'))).state().context.percent, 82.7);
  });

  it('gives a lock that goes stale by the clock its checkpoint and recap, and leaves the lock', async () => {
    const box = await enabledBox();
    const { reasons, find } = await watched(box);
    box.write(LOCK, lockText());
    await until(() => find('s1'), 'the session');
    box.write(LOCK, lockText({ heartbeat: minutesAgo(29.99) }));
    await until(() => box.exists('.agent-trace/session_recaps/s1.md'), 'the recap');
    assert.deepEqual([find('s1').status, reasons('s1'), box.exists(LOCK)], ['stale', ['stale'], true]);
  });
});
