import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { StoreLocation } from '../../src/store/location';
import { FIXTURES, sandbox, writeFile } from './sandbox';

/** A sandbox whose project is a repository with one commit on `main`. */
export function repositoryBox(files = { 'cart.ts': 'one\n' }) {
  const box = sandbox();
  box.git('init', '-q', '-b', 'main');
  commit(box, files);
  return box;
}

export function commit(box, files, message = 'Change files') {
  for (const [path, content] of Object.entries(files)) box.write(path, content);
  box.git('add', '--', ...Object.keys(files));
  box.git('commit', '-qm', message);
}

/** The same sandbox, seen from another folder. */
export const inFolder = (box, root) => ({
  ...box,
  root,
  write: (path, content) => writeFile(join(root, path), content),
  read: (path) => fs.readFileSync(join(root, path), 'utf8'),
  exists: (path) => fs.existsSync(join(root, path)),
  git: (...args) => box.git('-C', root, ...args),
});

export function addWorktree(box, root = `${box.root}-vat`, branch = 'vat') {
  box.git('worktree', 'add', '-q', root, '-b', branch);
  return inFolder(box, root);
}

export const storeOf = ({ root, home }, ...parts) => join(new StoreLocation(root, home).current.folder, ...parts);

/** Copies a store that was recorded under /home/dev into the sandbox. Git's objects are copied as they are. */
export function installStore(box, fixture, target) {
  const from = join(FIXTURES, fixture);
  for (const path of fs.readdirSync(from, { recursive: true, encoding: 'utf8' })) {
    if (!fs.statSync(join(from, path)).isFile()) continue;
    const bytes = fs.readFileSync(join(from, path));
    const here = JSON.stringify(dirname(box.root)).slice(1, -1);
    writeFile(join(target, path), path.includes('objects') ? bytes : bytes.toString().replaceAll('/home/dev', here));
  }
}
