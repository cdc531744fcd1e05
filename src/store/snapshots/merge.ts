import * as fs from 'node:fs';
import { join } from 'node:path';
import { onFile } from '../../disk/fileError';
import { MODES, parseLineCounts, type Change, type CountedChange, type LineCounts, type Version } from './differences';
import { readObjects } from './objects';
import type { Repository } from './repository';

/** `git merge-file` exits with the number of conflicts, up to this. */
const MOST_CONFLICTS = 127;
/** How far git looks for the zero byte that makes a file binary. */
const BINARY_PROBE_BYTES = 8000;

/**
 * Reverts one change by three-way merge in a file that has changed again since. If it cannot, it returns the reason as
 * a string.
 */
export async function mergeBack(
  repository: Repository,
  scratch: string,
  { path, from: before, to: after }: Change,
  now: Version | null,
): Promise<CountedChange | string> {
  if (!before) return 'it was created then, and has been edited since';
  if (!after) return 'it was deleted then, and has been created again since';
  if (!now) return 'it has been deleted since';
  if ([before, after, now].some(({ mode }) => mode === MODES.link)) return 'it is or was a link, and has changed since';
  const mode = now.mode === after.mode ? before.mode : now.mode;
  let blob = now.blob === after.blob ? before.blob : now.blob;
  if (new Set([before.blob, after.blob, now.blob]).size === 3) {
    const sides = await readObjects(repository, [now.blob, after.blob, before.blob]);
    if (sides.some((bytes) => bytes.subarray(0, BINARY_PROBE_BYTES).includes(0))) {
      return 'it is binary, and has changed since';
    }
    const merged = await mergeTexts(repository, scratch, sides);
    if (!merged) return 'later edits touch the same lines';
    blob = await repository.gitId(['hash-object', '-w', '--stdin'], { input: merged });
  }
  return { path, from: now, to: { mode, blob }, ...(await countLines(repository, now.blob, blob)) };
}

async function mergeTexts(repository: Repository, scratch: string, sides: Buffer[]): Promise<Buffer | undefined> {
  const files = sides.map((bytes, position) => {
    const file = join(scratch, `side-${position}`);
    onFile(file, () => fs.writeFileSync(file, bytes));
    return file;
  });
  const { stdout, exitCode } = await repository.git(['merge-file', '--stdout', '--quiet', ...files], {
    accept: (code) => code <= MOST_CONFLICTS,
  });
  return exitCode === 0 ? stdout : undefined;
}

export async function countLines(repository: Repository, from: string, to: string): Promise<LineCounts> {
  if (from === to) return { added: 0, removed: 0 };
  const { stdout } = await repository.git(['diff', '--numstat', '--no-ext-diff', '--no-textconv', from, to]);
  return parseLineCounts(stdout.toString());
}
