import { FileError } from '../../disk/fileError';
import type { FileDiff } from '../../model/checkpoint';
import { readManifests, unheldIn, type Manifest } from './manifest';
import type { Repository } from './repository';
import { covers, isOrdinaryPath, splitAtNul } from './treePaths';

export const MODES = { file: '100644', executable: '100755', link: '120000' } as const;

/** One state of one file. */
export interface Version {
  mode: string;
  blob: string;
  /** Git keeps only the executable bit. A manifest knows the rest for a private file, and an undo for every file. */
  permissions?: number;
}

/** Null stands for no file. */
export interface Change {
  path: string;
  from: Version | null;
  to: Version | null;
}

export type LineCounts = Pick<FileDiff, 'added' | 'removed'>;
export type CountedChange = Change & LineCounts;

export const isKnownMode = (mode: string): boolean => Object.values<string>(MODES).includes(mode);

export const sameVersion = (one: Version | null, other: Version | null): boolean =>
  one?.blob === other?.blob && one?.mode === other?.mode;

export const versionsIn = (changes: readonly Change[]): string[] =>
  changes.flatMap(({ from, to }) => [from?.blob ?? [], to?.blob ?? []].flat());

export const changeKind = ({ from, to }: Change): FileDiff['change'] =>
  !from ? 'added' : !to ? 'deleted' : 'modified';

export function toFileDiff(change: CountedChange): FileDiff {
  const { path, added, removed } = change;
  return { path, change: changeKind(change), added, removed };
}

export const reversed = ({ path, from, to, added, removed }: CountedChange): CountedChange => ({
  path,
  from: to,
  to: from,
  added: removed,
  removed: added,
});

/** Deletions come first to make room, since a file and a folder may trade places. */
export const deletionsFirst = (changes: readonly Change[]): Change[] =>
  changes.toSorted((one, other) => Number(one.to !== null) - Number(other.to !== null));

/** Reads one line of git's `--numstat`. */
export function parseLineCounts(line: string): LineCounts {
  const [added = null, removed = null] = line.split('\t', 2).map((text) => (text === '-' ? null : Number(text)));
  return { added, removed };
}

export interface Differences {
  changes: CountedChange[];
  /** Files that one side holds, while the other saw them and left them out. Whether they differ is not known. */
  unknown: CountedChange[];
  manifests: { from: Manifest | undefined; to: Manifest | undefined };
}

export async function differences(repository: Repository, from: string, to: string): Promise<Differences> {
  const [before, after] = await readManifests(repository, [from, to]);
  const [unheldBefore, unheldAfter] = [unheldIn(before), unheldIn(after)];
  const result: Differences = { changes: [], unknown: [], manifests: { from: before, to: after } };
  for (const change of from === to ? [] : await diffTrees(repository, from, to)) {
    const unknown =
      (!change.from && covers(unheldBefore, change.path)) || (!change.to && covers(unheldAfter, change.path));
    result[unknown ? 'unknown' : 'changes'].push(change);
  }
  return result;
}

export async function diffTrees(repository: Repository, from: string, to: string): Promise<CountedChange[]> {
  const flags = ['-r', '-z', '--raw', '--numstat', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const fields = splitAtNul((await repository.git(['diff-tree', ...flags, from, to])).stdout);
  // Two fields for each file's versions and path, then one for each file's line counts.
  const count = fields.length / 3;
  return Array.from({ length: count }, (_, position) => {
    const [fromMode = '', toMode = '', fromBlob = '', toBlob = ''] = (fields[2 * position] ?? '').slice(1).split(' ');
    const path = fields[2 * position + 1] ?? '';
    const version = (mode: string, blob: string): Version | null => {
      if (mode === '000000') return null;
      if (isKnownMode(mode) && isOrdinaryPath(path)) return { mode, blob };
      throw new FileError(repository.folder, `a snapshot holds ${JSON.stringify(path)}, so Baton did not take it`);
    };
    return {
      path,
      from: version(fromMode, fromBlob),
      to: version(toMode, toBlob),
      ...parseLineCounts(fields[2 * count + position] ?? ''),
    };
  });
}
