import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkoutsOf, isUsable, ownCheckout, repositoryAt, type UserRepository } from '../disk/gitFolders';
import { realPath, relativeInside, safeName } from '../disk/paths';
import { listFolder, statIfPresent } from '../disk/read';
import { attempt } from '../base/problem';
import { StoreFolder } from './layout';

// Hooks wait for this module, so it starts no program and loads no schema library.

/** These files keep git and formatters out of a store in a checkout. They stay when it has been merged. */
export const KEEP_OUT_FILES = {
  '.gitignore': '*\n',
  // Prettier reads only the ignore files of the folder that it runs in, but it obeys the nearest settings.
  '.prettierrc': '{ "parser": "markdown", "requirePragma": true }\n',
};

/** A search for the stores of sub-folders goes breadth first through this many folders. */
const SEARCHED_FOLDERS = 3000;

/** Where a workspace's store lies. */
export class StoreLocation {
  readonly repository: UserRepository | undefined;
  /** The store belongs in the repository's common git directory, and in the workspace where there is no repository. */
  readonly proper: StoreFolder;
  /** The store that is read. One that was left in a checkout is read in place until it is merged. */
  readonly current: StoreFolder;

  /** `root` has its links resolved. */
  constructor(
    readonly root: string,
    home: string,
  ) {
    // A `.git` that cannot be read is reported with the workspace's checkouts.
    this.repository = attempt([], root, () => repositoryOf(root, realPath(home)));
    const commonDir = this.repository?.commonDir;
    this.proper =
      commonDir === undefined ? StoreFolder.inCheckout(root) : StoreFolder.inRepository(realPath(commonDir));
    this.current = this.proper.hasFormat() ? this.proper : (this.strays()[0] ?? this.proper);
  }

  /** The stores in the repository's checkouts that wait to be merged. The workspace's own comes first. */
  strays(looksBelow = false): StoreFolder[] {
    const { repository, root } = this;
    if (!repository) return [];
    const checkouts = attempt([], root, () => checkoutsOf(repository).present) ?? [];
    const roots = new Set([
      root,
      ...checkouts.map(({ path }) => path),
      ...(looksBelow ? foldersBelow(repository.root) : []),
    ]);
    return Array.from(roots, (path) => StoreFolder.inCheckout(path)).filter((store) => contentsOf(store).length > 0);
  }
}

/** A nested repository is left out, since it keeps a store of its own. */
function foldersBelow(checkout: string): string[] {
  const folders = [checkout];
  for (const folder of folders) {
    if (folders.length > SEARCHED_FOLDERS) break;
    const entries = attempt([], folder, () => listFolder(folder)) ?? [];
    const inner = entries.filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name));
    folders.push(...inner.map(({ name }) => join(folder, name)).filter((path) => !existsSync(join(path, '.git'))));
  }
  return folders;
}

/** Names what a store in a checkout holds, besides its lock and the files that keep other tools out. */
export function contentsOf({ folder }: StoreFolder): string[] {
  // A folder that cannot be listed, such as another user's, is no store of this user's.
  const names = attempt([], folder, () => listFolder(folder).map(({ name }) => name)) ?? [];
  return names.filter((name) => !(name in KEEP_OUT_FILES) && !/^lock(?:\.|$)/.test(name));
}

/** Each checkout and each opened sub-folder has its own agent settings, and so its own folder for their receipts. */
export function connectionsFolder(repository: UserRepository | undefined, root: string): string {
  const around = repositoryAt(root) ?? repository;
  const own = repository && around ? ownCheckout(around) : { path: root, name: '' };
  const name = [own.name, relativeInside(own.path, root)].filter(Boolean).join('/');
  return name === '' ? 'connections' : `connections/${safeName(name)}`;
}

/** A repository above the workspace counts only if it is the project's: not the home folder's, and not another user's. */
function repositoryOf(root: string, home: string): UserRepository | undefined {
  for (let folder = root; ; folder = dirname(folder)) {
    if (folder !== root && relativeInside(folder, home) !== undefined) return undefined;
    const found = repositoryAt(folder);
    if (found && isUsable(found)) return folder === root || hasOneOwner(root, found.commonDir) ? found : undefined;
    if (dirname(folder) === folder) return undefined;
  }
}

const hasOneOwner = (one: string, other: string): boolean => statIfPresent(one)?.uid === statIfPresent(other)?.uid;
