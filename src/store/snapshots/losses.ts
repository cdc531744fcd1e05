import { manifestIn, writeSnapshot, type Manifest } from './manifest';
import { objectSizes, readWhatIsSound, writeObject } from './objects';
import type { Repository } from './repository';

const ID_BYTES = 20;
const FOLDER_MODE = '40000';
const LOST = 'Baton’s copy of it was damaged';

interface TreeEntry {
  id: string;
  /** A folder's name ends in a slash. */
  name: string;
  /** The entry as its tree stores it, without the id. */
  head: Buffer;
}

/** Tells which files of some snapshots the repository no longer holds, and makes snapshots of what is left. */
export class Losses {
  private readonly commits = new Map<string, { tree: string; manifest: Manifest }>();
  private readonly trees = new Map<string, TreeEntry[]>();
  private readonly lostByTree = new Map<string, string[]>();
  private blobs: ReadonlyMap<string, number> = new Map();

  private constructor(
    private readonly repository: Repository,
    private readonly snapshots: ReadonlySet<string>,
  ) {}

  static async in(repository: Repository, snapshots: readonly string[]): Promise<Losses> {
    const losses = new Losses(repository, new Set(snapshots));
    if (snapshots.length > 0) await losses.load([...losses.snapshots]);
    return losses;
  }

  /** Another process may have taken a snapshot since. */
  wasAskedFor(snapshot: string): boolean {
    return this.snapshots.has(snapshot);
  }

  /** Lists the lost files and folders of a snapshot. Undefined means that all of it is lost. */
  of(snapshot: string): string[] | undefined {
    const tree = this.commits.get(snapshot)?.tree;
    return tree !== undefined && this.trees.has(tree) ? this.lostIn(tree) : undefined;
  }

  /** The ids of the files and folders that are lost. */
  missingObjects(): string[] {
    const ids = [...this.commits.values()].map(({ tree }) => tree);
    for (const entries of this.trees.values()) ids.push(...entries.map(({ id }) => id));
    return [...new Set(ids)].filter((id) => !this.trees.has(id) && !this.blobs.has(id));
  }

  /** Gives a snapshot that holds what is left and says what is not, so that a restore leaves those files alone. */
  async mend(snapshot: string): Promise<string | undefined> {
    const commit = this.commits.get(snapshot);
    const lost = this.of(snapshot);
    if (!commit || !lost) return undefined;
    if (lost.length === 0) return snapshot;
    const skipped = [...commit.manifest.skipped, ...lost.map((path) => ({ path, reason: LOST }))];
    const mended = await writeSnapshot(this.repository, this.withoutLost(commit.tree), { ...commit.manifest, skipped });
    this.repository.keep(mended);
    return mended;
  }

  private async load(snapshots: readonly string[]): Promise<void> {
    for (const { id, bytes } of await readWhatIsSound(this.repository, snapshots)) {
      const tree = /^tree (\w{40})\n/.exec(bytes.toString('latin1', 0, 50))?.[1];
      const manifest = manifestIn(bytes);
      if (tree && manifest) this.commits.set(id, { tree, manifest });
    }
    const blobs = new Set<string>();
    let wanted = new Set(Array.from(this.commits.values(), ({ tree }) => tree));
    while (wanted.size > 0) {
      const level = await readWhatIsSound(this.repository, [...wanted]);
      wanted = new Set();
      for (const { id, bytes } of level) this.trees.set(id, entriesOf(bytes));
      for (const { id, name } of level.flatMap((tree) => this.trees.get(tree.id) ?? [])) {
        if (!name.endsWith('/')) blobs.add(id);
        else if (!this.trees.has(id)) wanted.add(id);
      }
    }
    this.blobs = await objectSizes(this.repository, [...blobs]);
  }

  private lostIn(tree: string): string[] {
    const lost =
      this.lostByTree.get(tree) ??
      (this.trees.get(tree) ?? []).flatMap(({ id, name }) => {
        if (this.trees.has(id)) return this.lostIn(id).map((path) => name + path);
        return this.blobs.has(id) ? [] : [name];
      });
    this.lostByTree.set(tree, lost);
    return lost;
  }

  private withoutLost(tree: string): string {
    if (this.lostIn(tree).length === 0) return tree;
    const parts = (this.trees.get(tree) ?? []).flatMap(({ id, head }) => {
      if (this.trees.has(id)) return [head, Buffer.from(this.withoutLost(id), 'hex')];
      return this.blobs.has(id) ? [head, Buffer.from(id, 'hex')] : [];
    });
    return writeObject(this.repository, 'tree', Buffer.concat(parts));
  }
}

/** Each entry is a mode, a space, a name, a zero byte and an id. */
function entriesOf(tree: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let start = 0, end = tree.indexOf(0); end !== -1; start = end + 1 + ID_BYTES, end = tree.indexOf(0, start)) {
    const space = tree.indexOf(' ', start);
    const isFolder = tree.toString('latin1', start, space) === FOLDER_MODE;
    entries.push({
      id: tree.toString('hex', end + 1, end + 1 + ID_BYTES),
      name: tree.toString('utf8', space + 1, end) + (isFolder ? '/' : ''),
      head: tree.subarray(start, end + 1),
    });
  }
  return entries;
}
