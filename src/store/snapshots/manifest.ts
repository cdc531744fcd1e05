import * as z from 'zod/mini';
import { FileError } from '../../disk/fileError';
import { parseJson } from '../../disk/parseJson';
import { readObjects } from './objects';
import type { Repository } from './repository';

const paths = z.array(z.string());
const skipped = z.object({ path: z.string(), reason: z.string() });
export type Skipped = z.infer<typeof skipped>;

/** These are the permissions of files and folders, by path. A folder's path ends in a slash. */
export const permissionsSchema = z.record(z.string(), z.int().check(z.gte(0), z.lte(0o777)));
export type Permissions = z.infer<typeof permissionsSchema>;

/** A manifest tells what git does not: which files were there but are not in the snapshot, and which were private. */
const manifestSchema = z.object({
  /** Only format 1 has the checkout here, relative to the repository. */
  checkout: z.optional(z.string()),
  ignored: paths,
  /** These other worktrees lie inside the checkout. */
  worktrees: paths,
  skipped: z.array(skipped),
  private: z.optional(permissionsSchema),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const EMPTY_MANIFEST: Manifest = { ignored: [], worktrees: [], skipped: [] };

/** With no date and no parent, the same files always make the same snapshot, and each can be dropped alone. */
const SIGNATURE = 'Baton <> 0 +0000';

/** A snapshot is a commit whose message is its manifest. Returns its id. */
export function writeSnapshot(repository: Repository, tree: string, manifest: Manifest): Promise<string> {
  const input = `tree ${tree}\nauthor ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nSnapshot\n\n${JSON.stringify(manifest)}\n`;
  return repository.gitId(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
}

/** Keeps single versions of files as a snapshot of their own, which a collection treats like any other. */
export async function keepVersions(repository: Repository, blobs: Iterable<string>): Promise<string> {
  const listing = Array.from(new Set(blobs), (blob) => `100644 blob ${blob}\t${blob}\n`).join('');
  const snapshot = await writeSnapshot(
    repository,
    await repository.gitId(['mktree'], { input: listing }),
    EMPTY_MANIFEST,
  );
  repository.keep(snapshot);
  return snapshot;
}

export function manifestIn(commit: Buffer): Manifest | undefined {
  const json = parseJson(commit.toString().split('\n').at(-2) ?? '');
  return manifestSchema.safeParse('value' in json ? json.value : undefined).data;
}

export async function readManifests(repository: Repository, snapshots: readonly string[]): Promise<Manifest[]> {
  return (await readObjects(repository, snapshots)).map((commit, index) => {
    const manifest = manifestIn(commit);
    if (!manifest) throw new FileError(repository.folder, `${snapshots[index] ?? ''} is not a snapshot`);
    return manifest;
  });
}

/** Lists the files and folders that existed when the snapshot was taken but were left out of it. */
export const unheldIn = (manifest: Manifest | undefined): Set<string> =>
  new Set(manifest && [...manifest.ignored, ...manifest.worktrees, ...manifest.skipped.map(({ path }) => path)]);
