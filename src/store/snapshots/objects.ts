import { createHash } from 'node:crypto';
import { FileError } from '../../disk/fileError';
import { isObjectId, type Repository } from './repository';

const BATCH_BYTES = 32 * 1024 * 1024;

/** The id that git gives these bytes. */
export const objectId = (bytes: Buffer, type = 'blob'): string =>
  createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');

export function checkedId(id: string): string {
  if (!isObjectId(id)) throw new Error(`${JSON.stringify(id.slice(0, 60))} is not the id of a snapshot`);
  return id;
}

export const asLines = (ids: readonly string[]): string => ids.map((id) => `${checkedId(id)}\n`).join('');

/** The size of each object that the repository has. */
export async function objectSizes(repository: Repository, ids: readonly string[]): Promise<Map<string, number>> {
  const { stdout } = await repository.git(['cat-file', '--batch-check'], { input: asLines(ids) });
  const found = stdout.toString().matchAll(/^(\w{40}) \w+ (\d+)$/gm);
  return new Map(Array.from(found, ([, id = '', size]) => [id, Number(size)]));
}

/** Reads few objects, or small ones. Git does not check what it hands out against its id; this does. */
export async function readObjects(repository: Repository, ids: readonly string[]): Promise<Buffer[]> {
  const { stdout } = await repository.git(['cat-file', '--batch'], { input: asLines(ids) });
  let position = 0;
  return ids.map((id) => {
    const start = stdout.indexOf('\n', position) + 1;
    const [, type, size] = stdout.toString('latin1', position, start - 1).split(' ');
    if (size === undefined) throw new FileError(repository.folder, `it no longer holds ${id}`);
    const bytes = stdout.subarray(start, start + Number(size));
    if (objectId(bytes, type) !== id) throw new FileError(repository.folder, `its copy of ${id} is damaged`);
    position = start + bytes.length + 1;
    return bytes;
  });
}

/** Reads any number of objects, a bounded amount at a time, and gives each with its place in `ids`. */
export async function* streamObjects(repository: Repository, ids: readonly string[]): AsyncGenerator<[number, Buffer]> {
  const sizes = await objectSizes(repository, ids);
  for (let start = 0, end = 0; start < ids.length; start = end) {
    for (let bytes = 0; end < ids.length && bytes < BATCH_BYTES; end++) bytes += sizes.get(ids[end] ?? '') ?? 0;
    const batch = await readObjects(repository, ids.slice(start, end));
    for (const [index, bytes] of batch.entries()) yield [start + index, bytes];
  }
}
