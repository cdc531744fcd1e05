import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { UserRepository } from '../../disk/gitFolders';
import { withLock } from '../../disk/lock';
import { pacer } from '../../disk/pace';
import type { Env } from '../../disk/processes';
import { quickWrite } from '../../disk/quickWrite';
import { filesBelow, listFolder } from '../../disk/read';
import { move, remove } from '../../disk/write';
import { FORMAT_FILE, type StoreFolder } from '../layout';
import { connectionsFolder, contentsOf } from '../location';
import { PLACES_FILE } from '../places';
import { CHANGE_MARKS } from '../signals';
import { Repository } from '../snapshots/repository';
import { FileMerger } from './fileMerger';
import { mergeSession } from './mergeSession';
import { mergeSnapshots } from './mergeSnapshots';

/** A merged store's contents are moved here in a few steps, so that a kill never leaves half of a session behind. */
const MERGED = 'merged';
/** These are caches, or are merged by rules of their own. */
const NOT_COPIED = [FORMAT_FILE, PLACES_FILE, CHANGE_MARKS, MERGED, 'trash-emptying', 'sessions', 'snapshots', 'trash'];

interface MergeOptions {
  from: StoreFolder;
  into: StoreFolder;
  repository: UserRepository | undefined;
  env: Env;
  /** This is called once `into` holds everything, and before anything is deleted. */
  publish(): void;
}

/**
 * Moves a store that lies in a checkout into the repository's. Nothing is deleted until all has arrived, and whatever
 * has arrived is recognised, so a merge that was cut off is simply run again.
 */
export function mergeStore(options: MergeOptions): Promise<void> {
  const { from, into, env } = options;
  return withLock(into.path('lock'), () =>
    withLock(from.path('lock'), async () => {
      // Another process may have been first.
      if (contentsOf(from).length === 0) return;
      from.checkFormat();
      const theirs = new Repository(from.path('snapshots'), env);
      const work = (): Promise<void> => mergeLocked(options, theirs);
      await (theirs.exists() ? withLock(theirs.path('baton.lock'), work) : work());
      remove(from.path(MERGED));
    }),
  );
}

async function mergeLocked(options: MergeOptions, theirs: Repository): Promise<void> {
  const { from, into, env } = options;
  const files = new FileMerger(from, into);
  const checkoutsOf = await mergeSnapshots(files, theirs, new Repository(into.path('snapshots'), env));
  const sessions = listFolder(from.path('sessions')).map(({ name }) => name);
  const pace = pacer();
  for (const name of sessions) {
    await mergeSession(files, `sessions/${name}`, checkoutsOf);
    await pace();
  }
  mergeTrash(files);
  mergeOtherFiles(files, options.repository);
  options.publish();
  for (const name of sessions) quickWrite(into.path(CHANGE_MARKS, name), '');
  remove(from.path(MERGED));
  for (const name of contentsOf(from)) move(join(from.folder, name), from.path(MERGED, name));
}

function mergeTrash(files: FileMerger): void {
  const paths = filesBelow(files.from.path('trash')).map((path) => `trash/${path}`);
  for (const path of paths.filter((one) => !existsSync(files.into.path(one)))) {
    if (path.endsWith('/manifest.json')) files.mergeJson(path, (batch) => ({ root: files.from.checkout, ...batch }));
    else files.keep(path);
  }
}

function mergeOtherFiles(files: FileMerger, repository: UserRepository | undefined): void {
  const { from } = files;
  const receipts = connectionsFolder(repository, from.checkout);
  // The places of a sub-folder or of a worktree would be taken for those of the main checkout.
  if (receipts === 'connections') files.mergeLines(PLACES_FILE);
  const wanted = new Set(contentsOf(from).filter((name) => !NOT_COPIED.includes(name)));
  for (const path of filesBelow(from.folder).filter((one) => wanted.has(one.split('/')[0] ?? ''))) {
    if (path.endsWith('.jsonl')) files.mergeLines(path);
    else if (path === 'limits.json') files.keepNewer(path);
    else if (path.startsWith('connections/')) files.keepNewer(path, path.replace('connections', receipts));
    else files.keep(path);
  }
}
