import * as fs from 'node:fs';
import { join } from 'node:path';
import { applyChanges, undoChanges } from '../../src/store/snapshots/apply';
import { planRestore, planRevert } from '../../src/store/snapshots/plan';
import { Snapshots } from '../../src/store/snapshots/snapshots';
import { UndoLog } from '../../src/store/snapshots/undoLog';
import { sandbox } from './sandbox';

/** Every file and link under `root` with its exact bytes, but for the folders named in `except`. */
export function treeOf(root, except = ['.agent-trace', '.git'], prefix = '') {
  const tree = {};
  for (const entry of fs.readdirSync(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name;
    const file = join(root, path);
    if (except.includes(entry.name)) continue;
    if (entry.isDirectory()) Object.assign(tree, treeOf(root, except, `${path}/`));
    else if (entry.isSymbolicLink()) tree[path] = `link ${fs.readlinkSync(file)}`;
    else tree[path] = `${fs.statSync(file).mode & 0o100 ? 'program' : 'file'} ${fs.readFileSync(file, 'latin1')}`;
  }
  return tree;
}

/** A sandbox with a snapshot store, and its operations from start to end. */
export function snapshotBox({ maxFileBytes = 1000, folderName = '' } = {}) {
  const box = sandbox();
  const checkout = join(box.root, folderName);
  const folder = join(checkout, '.agent-trace', 'baton', 'snapshots');
  const snapshots = new Snapshots({ folder, env: box.env, maxFileBytes });
  const apply = async (plan) => {
    await applyChanges(snapshots, { what: 'restore', checkout, changes: plan.changes, folders: plan.folders });
    return plan;
  };
  return {
    ...box,
    folder,
    snapshots,
    apply,
    at: (path) => join(box.root, path),
    writeAll: (files) => Object.entries(files).forEach(([path, content]) => box.write(path, content)),
    remove: (path) => fs.rmSync(join(box.root, path), { recursive: true }),
    tree: () => treeOf(checkout),
    take: async () => (await snapshots.take(checkout)).id,
    /** The paths in a new snapshot, as git itself lists them. */
    async held() {
      const { id } = await snapshots.take(checkout);
      return box.git('--git-dir', folder, 'ls-tree', '-rz', '--name-only', id).split('\0').slice(0, -1);
    },
    restore: async (target) => apply(await planRestore(snapshots, checkout, target)),
    planRevert: (base, snapshot) => planRevert(snapshots, checkout, base, snapshot),
    undo: () => undoChanges(snapshots, new UndoLog(snapshots.repository).read().records.at(-1)),
  };
}

const unlessWindows = (define) => (process.platform === 'win32' ? define.skip : define);

// Mocha gives each file its own `it`. One that was kept from an earlier file of the same worker would drop the test.
export const onPosix = (title, test) => unlessWindows(it)(title, test);
export const describeOnPosix = (title, tests) => unlessWindows(describe)(title, tests);
