import { createHash } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { errorCode, FileError } from './fileError';
import { GitPack, MAX_OBJECT_BYTES, TOO_LARGE, type GitObject } from './gitPack';
import { confined } from './paths';
import { listFolder, readBytes, readText } from './read';

const OBJECT_ID = /^[0-9a-f]{40}$/;
const ID_BYTES = 20;
const FOLDER_MODE = '40000';
const SUBMODULE_MODE = '160000';

export interface GitCommit {
  id: string;
  tree: string;
  /** A merge has more parents, and this is its first. */
  parent: string | undefined;
  seconds: number;
  message: string;
}

/**
 * Reads a git repository that may be a stranger's, without git. It opens only HEAD, the refs and the objects, and
 * follows no link, so no config, hook or alternate has any effect. An instance is for one short piece of work.
 */
export class GitObjects {
  private packs?: GitPack[];
  private readonly trees = new Map<string, Map<string, { mode: string; id: string }>>();

  /** The caller has checked that no link leads to `folder`. */
  constructor(readonly folder: string) {}

  /** Undefined where the branch has no commit yet. */
  head(): string | undefined {
    const head = readText(this.path('HEAD'))?.trim() ?? '';
    const ref = /^ref: (refs\/.+)$/.exec(head)?.[1];
    const id = ref === undefined ? head : (readText(this.path(ref))?.trim() ?? this.packedRef(ref));
    if (id !== undefined && !OBJECT_ID.test(id)) throw new FileError(this.path(ref ?? 'HEAD'), 'it names no commit');
    return id;
  }

  commit(id: string): GitCommit {
    const text = this.read(id, 'commit').toString();
    const [header = ''] = text.split('\n\n', 1);
    const field = (pattern: RegExp): string | undefined => pattern.exec(header)?.[1];
    return {
      id,
      tree: field(/^tree (\w+)$/m) ?? '',
      parent: field(/^parent (\w+)$/m),
      seconds: Number(field(/^committer .* (\d+) [+-]\d+$/m) ?? 0),
      message: text.slice(header.length + 2),
    };
  }

  /** Gives the id of a file's content in a tree. `path` has forward slashes. */
  fileIn(tree: string, path: string): string | undefined {
    let entry: { mode: string; id: string } | undefined = { mode: FOLDER_MODE, id: tree };
    for (const name of path.split('/')) entry = entry?.mode === FOLDER_MODE ? this.tree(entry.id).get(name) : undefined;
    return entry?.mode === FOLDER_MODE || entry?.mode === SUBMODULE_MODE ? undefined : entry?.id;
  }

  /** Every object is checked against its id, which also rules out a history that leads back to itself. */
  read(id: string, type: 'commit' | 'tree' | 'blob'): Buffer {
    if (!OBJECT_ID.test(id)) throw new FileError(this.folder, 'it names an object by something that is no id');
    const object = this.loose(id) ?? this.packed(id);
    if (!object) throw new FileError(this.folder, `it lacks the object ${id}`);
    if (object.type !== type || objectId(object.bytes, type) !== id) {
      throw new FileError(this.folder, `its object ${id} is damaged`);
    }
    return object.bytes;
  }

  private path(...parts: string[]): string {
    return confined(this.folder, ...parts);
  }

  private packedRef(ref: string): string | undefined {
    const lines = (readText(this.path('packed-refs')) ?? '').split(/\r?\n/);
    return lines.map((line) => line.split(' ')).find(([, name]) => name === ref)?.[0];
  }

  private tree(id: string): Map<string, { mode: string; id: string }> {
    const known = this.trees.get(id);
    if (known) return known;
    const bytes = this.read(id, 'tree');
    const entries = new Map<string, { mode: string; id: string }>();
    for (let start = 0, end = bytes.indexOf(0); end !== -1; end = bytes.indexOf(0, start)) {
      const [mode = '', ...name] = bytes.toString('utf8', start, end).split(' ');
      start = end + 1 + ID_BYTES;
      entries.set(name.join(' '), { mode, id: bytes.toString('hex', end + 1, start) });
    }
    this.trees.set(id, entries);
    return entries;
  }

  private loose(id: string): GitObject | undefined {
    const file = this.path('objects', id.slice(0, 2), id.slice(2));
    const compressed = readBytes(file);
    if (!compressed) return undefined;
    try {
      const bytes = inflateSync(compressed, { maxOutputLength: MAX_OBJECT_BYTES });
      return { type: bytes.toString('latin1', 0, bytes.indexOf(' ')), bytes: bytes.subarray(bytes.indexOf(0) + 1) };
    } catch (error) {
      const reason = errorCode(error) === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : 'it is damaged';
      throw new FileError(file, reason, { cause: error });
    }
  }

  private packed(id: string): GitObject | undefined {
    const inPacks = (name: string): string => this.path('objects', 'pack', name);
    this.packs ??= listFolder(inPacks(''))
      .filter(({ name }) => name.endsWith('.idx'))
      .map(({ name }) => new GitPack(inPacks(name.replace(/idx$/, 'pack')), inPacks(name)));
    for (const pack of this.packs) {
      const object = pack.read(id);
      if (object) return object;
    }
    return undefined;
  }
}

/** The id that git gives these bytes. */
export const objectId = (bytes: Buffer, type = 'blob'): string =>
  createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
