import { deflateSync } from 'node:zlib';
import { FileError } from '../../disk/fileError';
import { objectId } from '../../disk/gitObjects';
import { writeAtomic } from '../../disk/write';
import { attemptAsync, REPAIR_ADVICE } from '../../base/problem';
import { isObjectId, type Repository } from './repository';

const BATCH_BYTES = 32 * 1024 * 1024;

export interface GitObject {
  id: string;
  type: string;
  bytes: Buffer;
}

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

export const looseFile = (repository: Repository, id: string): string =>
  repository.path('objects', checkedId(id).slice(0, 2), id.slice(2));

/** Writes an object as git would, but without starting a program for each. Returns its id. */
export function writeObject(repository: Repository, type: string, bytes: Buffer): string {
  const id = objectId(bytes, type);
  writeAtomic(looseFile(repository, id), deflateSync(Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes])));
  return id;
}

/** Reads few objects, or small ones. */
export const readObjects = async (repository: Repository, ids: readonly string[]): Promise<Buffer[]> =>
  (await readChecked(repository, ids)).map(({ bytes }) => bytes);

/** Leaves out what is missing or damaged. One such object ends git's answer, so it is found by halving. */
export async function readWhatIsSound(repository: Repository, ids: readonly string[]): Promise<GitObject[]> {
  if (ids.length === 0) return [];
  const readHeld = async (): Promise<GitObject[]> =>
    readChecked(repository, [...(await objectSizes(repository, ids)).keys()]);
  const all = await attemptAsync([], repository.folder, readHeld);
  if (all || ids.length === 1) return all ?? [];
  const half = Math.ceil(ids.length / 2);
  const first = await readWhatIsSound(repository, ids.slice(0, half));
  return [...first, ...(await readWhatIsSound(repository, ids.slice(half)))];
}

/** Git does not check what it hands out against its id, and this function does. */
async function readChecked(repository: Repository, ids: readonly string[]): Promise<GitObject[]> {
  const { stdout } = await repository.git(['cat-file', '--batch'], { input: asLines(ids) });
  let position = 0;
  return ids.map((id) => {
    const start = stdout.indexOf('\n', position) + 1;
    const [, type = '', size] = stdout.toString('latin1', position, start - 1).split(' ');
    if (size === undefined) throw new FileError(repository.folder, `it no longer holds ${id}. ${REPAIR_ADVICE}`);
    const bytes = stdout.subarray(start, start + Number(size));
    if (objectId(bytes, type) !== id)
      throw new FileError(repository.folder, `its copy of ${id} is damaged. ${REPAIR_ADVICE}`);
    position = start + bytes.length + 1;
    return { id, type, bytes };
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
