import { FileError } from '../../disk/fileError';
import { asArray, asObject, asObjects, asString } from '../../session/json';
import { readObjects } from './objects';
import type { Repository } from './repository';

export interface Skipped {
  path: string;
  reason: string;
}

/** Where a snapshot was taken, and what was there and is not in it. */
export interface Manifest {
  /** Relative to the repository, since a workspace may move. */
  checkout: string;
  ignored: string[];
  /** Other worktrees that lie inside this one. */
  worktrees: string[];
  skipped: Skipped[];
}

/** With no date and no parent, the same files always make the same snapshot, and each can be dropped alone. */
const SIGNATURE = 'Baton <> 0 +0000';

/** A snapshot is a commit whose message is its manifest. */
export const commitText = (tree: string, manifest: Manifest): string =>
  `tree ${tree}\nauthor ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nSnapshot\n\n${JSON.stringify(manifest)}\n`;

export const asStrings = (value: unknown): string[] => asArray(value).filter((item) => typeof item === 'string');

export async function readManifests(repository: Repository, snapshots: readonly string[]): Promise<Manifest[]> {
  return (await readObjects(repository, snapshots)).map((commit, index) => {
    try {
      const { checkout, ignored, worktrees, skipped } = asObject(
        JSON.parse(commit.toString().split('\n').at(-2) ?? ''),
      );
      return {
        checkout: asString(checkout) ?? '',
        ignored: asStrings(ignored),
        worktrees: asStrings(worktrees),
        skipped: asObjects(skipped).map(({ path, reason }) => ({
          path: asString(path) ?? '',
          reason: asString(reason) ?? '',
        })),
      };
    } catch (error) {
      throw new FileError(repository.folder, `${snapshots[index] ?? ''} is not a snapshot`, { cause: error });
    }
  });
}

/** The files and folders of which a snapshot cannot say what they held. */
export const unheldIn = (manifest: Manifest | undefined): Set<string> =>
  new Set(manifest && [...manifest.ignored, ...manifest.worktrees, ...manifest.skipped.map(({ path }) => path)]);
