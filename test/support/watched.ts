import assert from 'node:assert/strict';
import { WorkspaceWatcher } from '../../src/catalog/watcher';
import { Workspace } from '../../src/catalog/workspace';
import { sandbox } from './sandbox';

/** Call in a `describe`: before each test, `ready` gets a new sandbox and its workspace, which a watcher keeps current. */
export function watchEach(ready, makeBox = sandbox) {
  let watcher, failures;
  beforeEach(async () => {
    const box = makeBox();
    const workspace = new Workspace(box);
    failures = [];
    watcher = new WorkspaceWatcher(workspace, { tick: () => undefined, failed: (error) => failures.push(error) });
    await workspace.refresh();
    ready({ box, workspace });
  });
  afterEach(async () => {
    await watcher.close();
    assert.deepEqual(failures, []);
  });
}
