import * as z from 'zod/mini';
import { FileError } from '../../disk/fileError';
import { parseJson } from '../../disk/parseJson';
import { readObjects } from './objects';
import type { Repository } from './repository';

const paths = z.array(z.string());
const skipped = z.object({ path: z.string(), reason: z.string() });
export type Skipped = z.infer<typeof skipped>;

/** A manifest tells which files were there but are not in the snapshot. */
const manifestSchema = z.object({
  /** Only format 1 has the checkout here, relative to the repository. */
  checkout: z.optional(z.string()),
  ignored: paths,
  /** These other worktrees lie inside the checkout. */
  worktrees: paths,
  skipped: z.array(skipped),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** With no date and no parent, the same files always make the same snapshot, and each can be dropped alone. */
const SIGNATURE = 'Baton <> 0 +0000';

/** A snapshot is a commit whose message is its manifest. */
export const commitText = (tree: string, manifest: Manifest): string =>
  `tree ${tree}\nauthor ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nSnapshot\n\n${JSON.stringify(manifest)}\n`;

export async function readManifests(repository: Repository, snapshots: readonly string[]): Promise<Manifest[]> {
  return (await readObjects(repository, snapshots)).map((commit, index) => {
    const json = parseJson(commit.toString().split('\n').at(-2) ?? '');
    const manifest = manifestSchema.safeParse('value' in json ? json.value : undefined);
    if (!manifest.success) throw new FileError(repository.folder, `${snapshots[index] ?? ''} is not a snapshot`);
    return manifest.data;
  });
}

/** Lists the files and folders that existed when the snapshot was taken but were left out of it. */
export const unheldIn = (manifest: Manifest | undefined): Set<string> =>
  new Set(manifest && [...manifest.ignored, ...manifest.worktrees, ...manifest.skipped.map(({ path }) => path)]);
