import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { FileError } from '../../src/disk/fileError';
import { withLock } from '../../src/disk/lock';
import { openEngine } from '../../src/engine';
import { EngineWorker } from '../../src/engine/worker/engineWorker';
import { UsageError } from '../../src/base/problem';
import { REPOSITORY, sandbox, until, writeFile } from '../support/sandbox';
import { claudeSession } from '../support/trace';

const WORKER = join(REPOSITORY, 'dist', 'worker.js');
const KEY = 'claude-code:one';
const POLICY = { trusted: true, snapshotLimits: { maxFileBytes: 1e6, maxStoreBytes: 1e9 } };

describe('the engine in a worker', () => {
  let threads, worker, logged, gaveUp;
  const noteThread = (thread) => threads.push(thread);

  beforeEach(() => {
    [threads, logged, gaveUp] = [[], [], []];
    process.on('worker', noteThread);
  });
  afterEach(async () => {
    process.off('worker', noteThread);
    await worker.close();
  });

  function start(file = WORKER) {
    const log = { info: () => undefined, error: (message) => logged.push(message) };
    worker = new EngineWorker(file, { log, gaveUp: (message) => gaveUp.push(message) });
  }

  function boxWithSession() {
    const box = sandbox();
    const session = claudeSession(box, 'one');
    session.add(session.prompt('Add discounts'), session.edit('cart.js'), session.reply('Done.'));
    return box;
  }

  /** Opens and watches a folder as the editor does, and resolves after the first list. */
  async function watched({ root, home, env }, file) {
    const { signal } = new AbortController();
    const seen = { changes: [], batches: [], warnings: [], watches: [] };
    const listener = {
      onSessions: (sessions) => void seen.batches.push(sessions),
      onDidChange: (change) => void seen.changes.push(change),
      onDidBlock: () => undefined,
    };
    const watch = () => seen.watches.push(engine.watch(POLICY, listener, signal).catch((error) => error));
    start(file);
    const engine = worker.open({ root, home, env, warn: (message) => seen.warnings.push(message) }, signal, watch);
    watch();
    await until(() => seen.changes.length > 0, 'the first list');
    return { engine, ...seen };
  }

  /** Takes a lock in this thread, and resolves with the function that lets go. */
  const holdLock = (path) => new Promise((held) => void withLock(path, () => new Promise(held)));

  it('gives the same data as in one thread', async () => {
    const box = boxWithSession();
    const { engine } = await watched(box);
    const local = await openEngine(box);
    for (const [method, ...args] of [['sessions'], ['detail', KEY], ['contents', KEY], ['viewOf', KEY, 'markdown']]) {
      assert.deepEqual(await engine[method](...args), await local[method](...args), method);
    }
  });

  it('sends a long list in parts, and then only what changed', async () => {
    const box = sandbox();
    const sessions = Array.from({ length: 450 }, (_, index) => claudeSession(box, `s${index}`));
    for (const session of sessions) session.add(session.prompt('Work'));
    const { engine, changes, batches } = await watched(box);
    assert.deepEqual(
      [...batches, changes[0].sessions].map(({ length }) => length),
      [200, 200, 50],
    );
    assert.equal(changes[0].order.length, 450);

    await engine.renameSession('claude-code:s7', 'Renamed');
    const later = () => changes.slice(1).flatMap((change) => change.sessions);
    await until(() => later().some(({ title }) => title === 'Renamed'), 'the new title');
    assert.deepEqual(new Set(later().map(({ id }) => id)), new Set(['s7']));
  });

  it('shows the end of a long session before it has read the rest', async () => {
    const box = sandbox();
    const session = claudeSession(box, 'one');
    const padding = '.'.repeat(1000);
    const turns = Array.from({ length: 5000 }, (_, turn) => [session.prompt(`Step ${turn}`), session.reply(padding)]);
    session.add(...turns.flat(), session.prompt('The last step'));
    const { engine } = await watched(box);
    const windows = [];
    const view = { update: ({ window }) => void (window && windows.push(window)), post() {}, failed: assert.fail };
    const closing = new AbortController();
    const open = engine.openTimeline(KEY, view, closing.signal);
    await engine.listRows(KEY, { serial: 1, filter: { text: '', kinds: [] }, unfolded: [], anchor: 'end' });
    await until(() => windows.length === 2, 'the preview and the whole session');
    const [preview, whole] = windows;
    const withoutIds = ({ rows }) => rows.map((row) => ({ ...row, id: undefined }));
    assert.deepEqual([preview.total, whole.total], [300, 10_001]);
    assert.deepEqual(withoutIds(preview), withoutIds(whole));
    closing.abort();
    await open;
  });

  it('keeps the kind and the message of an error', async () => {
    const { engine } = await watched(boxWithSession());
    await assert.rejects(
      engine.turnInFull(KEY, 9),
      (error) => error instanceof UsageError && /no turn 9/.test(error.message),
    );
    await assert.rejects(
      engine.sessionFile(KEY, 'gone.js'),
      (error) =>
        error instanceof FileError && error.file === 'gone.js' && error.message === 'gone.js: it no longer exists',
    );
    await assert.rejects(engine.viewOf(KEY, 'markdown', AbortSignal.abort()), { name: 'AbortError' });
    await assert.rejects(engine.checkpoints('codex:none'), /no longer in this workspace/);
  });

  it('streams to a callback, and calls a model in this thread, which a cancellation reaches', async () => {
    const { engine } = await watched(boxWithSession());
    const hits = [];
    await engine.searchSessions('discounts', { onHit: (hit) => hits.push(hit.sessionKey) });
    assert.ok(hits.includes(KEY));

    const summarizer = { label: 'a model', complete: async () => 'It added discounts.' };
    const { path } = await engine.regenerate({ session: KEY }, { summarizer });
    assert.match(fs.readFileSync(path, 'utf8'), /It added discounts\./);

    const cancel = new AbortController();
    let modelSignal;
    const complete = (_request, signal) => {
      modelSignal = signal;
      cancel.abort();
      return new Promise(() => undefined);
    };
    const cancelled = engine.regenerate(
      { session: KEY },
      { summarizer: { label: 'slow', complete }, signal: cancel.signal },
    );
    await assert.rejects(cancelled, { name: 'AbortError' });
    await until(() => modelSignal.aborted, 'the model’s signal');
  });

  it('rejects the calls of a worker that died, and carries on in a new one', async () => {
    const box = boxWithSession();
    const { engine, changes, watches } = await watched(box);
    const { ref } = await engine.prepareHandoff({ session: KEY }, {});
    await threads[0].terminate();
    assert.match((await watches[0]).message, /stopped unexpectedly \(exit code 1\)\. It has been restarted/);
    assert.match(logged.join('\n'), /worker died/);

    const later = claudeSession(box, 'two');
    later.add(later.prompt('Add taxes'));
    await until(() => changes.some(({ order }) => order?.length === 2), 'the new session');
    assert.match(fs.readFileSync(await engine.saveBriefing(ref), 'utf8'), /Add discounts/);

    const parts = {};
    const view = { update: (update) => Object.assign(parts, update), post: () => undefined, failed: assert.fail };
    void engine.openTimeline(KEY, view, new AbortController().signal);
    await engine.listRows(KEY, { serial: 1, filter: { text: '', kinds: [] }, unfolded: [], anchor: 'end' });
    await until(() => parts.window?.rows.some(({ text }) => text === 'Add discounts'), 'the timeline’s rows');
  });

  it('frees the lock that a dead worker held', async () => {
    const box = boxWithSession();
    const lockFile = join(box.base, 'lock-taken');
    // This worker dies once, just after it has taken a lock, and notes which.
    const diesInLock = `
      const fs = require('node:fs');
      const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        renameSync(from, to);
        if (!to.endsWith('lock') || fs.existsSync(${JSON.stringify(lockFile)})) return;
        fs.writeFileSync(${JSON.stringify(lockFile)}, to);
        process.exit(7);
      };
      require(${JSON.stringify(WORKER)});`;
    const { engine } = await watched(box, writeFile(join(box.base, 'diesInLock.js'), diesInLock));
    const lock = () => fs.readFileSync(lockFile, 'utf8');
    let holders;
    threads[0].once('exit', () => (holders = fs.readdirSync(lock())));

    await assert.rejects(engine.enable(), /stopped unexpectedly \(exit code 7\)/);
    assert.match(holders[0], new RegExp(`^${process.pid}-`));
    assert.equal(fs.existsSync(join(lock(), holders[0])), false);
    await engine.enable();
  });

  it('finishes a write under way before it closes', async () => {
    const box = boxWithSession();
    const { engine, changes } = await watched(box);
    await engine.enable();
    const release = await holdLock(join(changes[0].state.storeFolder, 'lock'));
    const renaming = engine.renameSession(KEY, 'Kept');
    const closing = worker.close();
    await assert.rejects(engine.sessions(), { name: 'AbortError' });
    release();
    await Promise.all([renaming, closing]);
    assert.equal((await (await openEngine(box)).sessions())[0].title, 'Kept');
    assert.deepEqual(logged, []);
  });

  it('gives up on a worker that keeps dying, and says so', async () => {
    const box = sandbox();
    start(writeFile(join(box.base, 'broken.js'), 'throw new Error("no good");'));
    const engine = worker.open(
      { root: box.root, home: box.home, env: box.env },
      new AbortController().signal,
      () => undefined,
    );
    await until(() => gaveUp.length > 0, 'the last death');
    assert.equal(threads.length, 4);
    await assert.rejects(engine.sessions(), /stopped unexpectedly \(no good\)\. Reload the window/);
  });
});
