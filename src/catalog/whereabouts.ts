import { join, resolve } from 'node:path';
import { worktreeRegistry } from '../disk/gitFolders';
import { relativeInside } from '../disk/paths';
import type { Problem } from '../base/problem';
import { Scope } from '../sources/scope';
import type { WatchTarget } from '../sources/source';
import { FORMAT_FILE, StoreFolder } from '../store/layout';
import { CHANGE_MARKS } from '../store/signals';
import type { Store } from '../store/store';
import { isWatched } from './catalog';

const WATCHED_IN_STORE = new RegExp(`^(?:format\\.json|${CHANGE_MARKS}(?:/.+(?<!\\.tmp))?)?$`);

type Host = Pick<Scope, 'root' | 'home' | 'env' | 'focus'>;

/** Where a workspace's checkouts and its store are at one moment, and what has become of the folders that it recorded. */
export class Whereabouts {
  /** The workspace's sessions ran in these folders. */
  readonly scope: Scope;
  readonly problems: readonly Problem[];
  /** Differs whenever `scope` does. */
  readonly signature: string;
  /** These stores in checkouts wait to be merged. */
  readonly strays: readonly string[];
  /** The store serves these folders. They are more than the workspace's where that is a sub-folder of a checkout. */
  private readonly shared: Scope;
  private readonly readFrom: StoreFolder;

  constructor(
    private readonly store: Store,
    host: Host,
  ) {
    const { root, repository } = store.location;
    const { checkouts: worktrees, former, problems } = store.places();
    const top = repository?.root ?? root;
    const subfolder = relativeInside(top, root) ?? '';
    const ownFormer = former
      .filter(({ now }) => now === top)
      .map(({ path, taken }) => ({ path: join(path, subfolder), now: root, taken }));
    this.shared = new Scope({ ...host, root: subfolder === '' ? host.root : top, worktrees, former });
    this.scope = subfolder === '' ? this.shared : new Scope({ ...host, former: ownFormer });
    this.problems = problems;
    this.signature = JSON.stringify([worktrees, former]);
    this.strays = store.location.strays().map(({ folder }) => folder);
    this.readFrom = store.current;
  }

  get isSubfolder(): boolean {
    return this.scope !== this.shared;
  }

  /** Where a folder that the store names is now. A removed worktree keeps its last path. */
  presentPath(stored: string): string {
    return this.shared.presentPath(resolve(this.store.current.checkout, stored));
  }

  /** The present checkout of the repository that holds a folder. */
  checkoutOf(folder: string): string | undefined {
    const checkout = this.shared.checkoutOf(folder);
    return this.shared.checkouts.find((present) => present === checkout);
  }

  watchTargets(): WatchTarget[] {
    const stores = this.storeFolders().map((folder) => ({
      folder,
      depth: 1,
      ignored: (path: string) => !WATCHED_IN_STORE.test(relativeInside(folder, path) ?? ''),
    }));
    return [...this.registryTargets(), ...stores];
  }

  mayBeOutdatedBy(changed: readonly string[]): boolean {
    const stores = this.storeFolders().map((folder) => ({ folder: join(folder, FORMAT_FILE), depth: 0 }));
    const targets = [...this.registryTargets(), ...stores];
    return this.readFrom.folder !== this.store.folder || changed.some((path) => isWatched(path, targets));
  }

  /** A sandboxed agent or an older Baton may write a store into the workspace at any time. */
  private storeFolders(): string[] {
    const { root, proper } = this.store.location;
    return [...new Set([this.store.folder, proper.folder, StoreFolder.inCheckout(root).folder])];
  }

  private registryTargets(): WatchTarget[] {
    const { repository } = this.store.location;
    if (!repository) return [];
    const folder = worktreeRegistry(repository);
    // Only `gitdir` says where a worktree is. The files beside it change with every commit.
    return [{ folder, depth: 1, ignored: (path) => /\/(?!gitdir$)/.test(relativeInside(folder, path) ?? '') }];
  }
}
