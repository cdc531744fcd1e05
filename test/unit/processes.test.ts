import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Workspace } from '../../src/catalog/workspace';
import { isSameProcess } from '../../src/disk/processes';
import { startOwnSession } from '../../src/engine/sessions/ownSession';
import { readSignal, signalFile, writeSignal } from '../../src/store/signals';
import { sandbox } from '../support/sandbox';

const deadPid = () => spawnSync(process.execPath, ['--version'], { env: {} }).pid;

describe('a process id as proof of life', () => {
  it('counts for an MCP session only with its start time and namespace', async function () {
    if (process.platform !== 'linux') this.skip();
    const { root, home, env } = sandbox();
    const open = () => Workspace.open({ root, home, env });
    const workspace = await open();
    const session = await startOwnSession(workspace, { id: 'one', agent: 'Cline', checkout: root });
    const signal = readSignal(signalFile(workspace.store.current, session));
    const presenceWith = async (changes) => {
      writeSignal(workspace.store.current, session, { ...signal, ...changes });
      return (await open()).listing(session.key).liveness().presence;
    };
    assert.equal(await presenceWith({}), 'running');
    assert.equal(await presenceWith({ pid: deadPid() }), 'gone');
    assert.equal(await presenceWith({ pid: 1 }), 'gone');
    // A session that is only held goes stale by the clock.
    assert.equal(await presenceWith({ pid: deadPid(), pidSpace: 'container' }), 'held');
    assert.equal(await presenceWith({ pid: 1, pidSpace: undefined, startTick: undefined }), 'held');
  });

  it('does not count, where ps tells the start time, for a process that began after the record', function () {
    if (!existsSync('/bin/ps')) this.skip();
    const seenAt = (seenAtMs) => isSameProcess({ pid: process.pid, startTick: undefined, seenAtMs }, 'darwin');
    assert.deepEqual([seenAt(Date.now() + 2000), seenAt(performance.timeOrigin - 5000)], [true, false]);
  });

  it('proves nothing on Windows, unless the record is older than the boot', () => {
    const seenAt = (seenAtMs) => isSameProcess({ pid: process.pid, startTick: undefined, seenAtMs }, 'win32');
    assert.deepEqual([seenAt(Date.now()), seenAt(0)], [undefined, false]);
  });
});
