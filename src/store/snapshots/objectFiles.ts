import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createInflate } from 'node:zlib';
import { errorCode, isMissing, onFile, toFileError } from '../../disk/fileError';
import { quickWrite } from '../../disk/quickWrite';
import { filesBelow, openFile, readText, statIfPresent } from '../../disk/read';
import { move, remove, shareFile } from '../../disk/write';
import type { Problem } from '../../base/problem';
import { damagedPath } from '../layout';
import { readWhatIsSound, writeObject } from './objects';
import { Repository } from './repository';

/** This file lists the object files as the last write left them, so that the next checks only what has changed. */
const CHECKED_FILE = 'checked';
const OBJECT_FILE = /^(?:[0-9a-f]{2}\/[0-9a-f]{38}|pack\/pack-[0-9a-f]{40}\.(?:pack|idx))$/;
const CHECKSUM_BYTES = 20;
const SALVAGED_AT_ONCE = 500;

/** Lists the single objects, the packs and their indexes, relative to the `objects` folder. */
export const objectFiles = (repository: Repository): string[] =>
  filesBelow(repository.path('objects')).filter((path) => OBJECT_FILE.test(path));

/**
 * Runs `work` as the repository's only writer, after setting damaged objects aside. Git takes any file of the right
 * name for the object, so one that stayed would spoil every later snapshot that needs it.
 */
export function writeChecked<T>(
  repository: Repository,
  work: (scratch: string) => Promise<T> | T,
  everything = false,
): Promise<T> {
  return repository.write(async (scratch) => {
    const before = (readText(repository.path(CHECKED_FILE)) ?? '').split('\n').filter(Boolean);
    const known = new Set(everything ? [] : before);
    const stamps = stampsOf(repository);
    const changed = [...stamps].filter(([, stamp]) => !known.has(stamp)).map(([path]) => path);
    const damaged = await damagedAmong(repository, changed);
    for (const problem of damaged) await setAside(repository, problem, scratch);
    const isAnyGone = before.some((stamp) => !stamps.has(stamp.split(' ')[0] ?? ''));
    if (everything || isAnyGone || damaged.length > 0) await recover(repository);
    const result = await work(scratch);
    quickWrite(repository.path(CHECKED_FILE), [...stampsOf(repository).values()].join('\n'));
    return result;
  });
}

/** Reads each file in full. It starts no program and takes no lock. */
export async function damagedAmong(repository: Repository, paths: readonly string[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const path of paths) {
    const file = repository.path('objects', path);
    try {
      const isSound = path.startsWith('pack/')
        ? await endsInChecksum(file)
        : await holdsObject(file, path.replace('/', ''));
      if (!isSound) problems.push({ file, cause: 'this part of the snapshots is damaged' });
    } catch (error) {
      // A collection may have deleted the file meanwhile.
      if (!isMissing(error)) throw toFileError(file, error);
    }
  }
  return problems;
}

/** Git ends a pack, a pack's index and a checkout's index with the checksum of all that comes before. */
export async function endsInChecksum(path: string): Promise<boolean> {
  const file = openFile(path);
  if (!file) return true;
  const length = file.stats.size - CHECKSUM_BYTES;
  const checksum = length > 0 ? file.read(length, CHECKSUM_BYTES) : undefined;
  file.close();
  if (!checksum) return false;
  const hash = createHash('sha1');
  await pipeline(createReadStream(path, { end: length - 1 }), hash);
  return checksum.equals(hash.digest());
}

async function holdsObject(file: string, id: string): Promise<boolean> {
  const hash = createHash('sha1');
  try {
    await pipeline(createReadStream(file), createInflate(), hash);
  } catch (error) {
    if (errorCode(error)?.startsWith('Z_')) return false;
    throw error;
  }
  return hash.digest('hex') === id;
}

function stampsOf(repository: Repository): Map<string, string> {
  const stampOf = (path: string): string => {
    const stats = statIfPresent(repository.path('objects', path));
    return [path, stats?.size, stats?.mtimeMs].join(' ');
  };
  return new Map(objectFiles(repository).map((path) => [path, stampOf(path)]));
}

async function setAside(repository: Repository, problem: Problem, scratch: string): Promise<void> {
  const { file } = problem;
  // An index goes with its damaged pack.
  if (!existsSync(file)) return;
  if (file.endsWith('.pack')) await salvage(repository, file, scratch);
  move(file, damagedPath(dirname(repository.folder), file));
  remove(file.replace(/\.pack$/, '.idx'));
  repository.options.onDamage?.(problem);
}

/** Git can unpack what comes before the damage. The rest is found through the pack's index, where that still fits. */
async function salvage(repository: Repository, pack: string, scratch: string): Promise<void> {
  const rescue = new Repository(join(scratch, basename(pack)), repository.env);
  rescue.open();
  await rescue.git(['unpack-objects', '-r', '-q'], {
    input: onFile(pack, () => readFileSync(pack)),
    accept: () => true,
  });
  const unpacked = new Set(objectFiles(rescue));
  for (const path of unpacked) shareFile(rescue.path('objects', path), repository.path('objects', path));

  const index = pack.replace(/pack$/, 'idx');
  if (!existsSync(index) || !(await endsInChecksum(index))) return;
  for (const file of [pack, index]) shareFile(file, rescue.path('objects', 'pack', basename(file)));
  const { stdout } = await rescue.git(['show-index'], { input: onFile(index, () => readFileSync(index)) });
  const ids: string[] = stdout.toString().match(/\b[0-9a-f]{40}\b/g) ?? [];
  const rest = ids.filter((id) => !unpacked.has(`${id.slice(0, 2)}/${id.slice(2)}`));
  for (let start = 0; start < rest.length; start += SALVAGED_AT_ONCE) {
    const sound = await readWhatIsSound(rescue, rest.slice(start, start + SALVAGED_AT_ONCE));
    for (const { type, bytes } of sound) writeObject(repository, type, bytes);
  }
}

/** Without the checkouts' indexes, the next snapshot reads every file, and so writes again what is still on disk. */
async function recover(repository: Repository): Promise<void> {
  for (const path of filesBelow(repository.path('checkouts'))) remove(repository.path('checkouts', path));
  const files = objectFiles(repository);
  const bare = files.filter((path) => path.endsWith('.pack') && !files.includes(path.replace(/pack$/, 'idx')));
  for (const pack of bare) await repository.git(['index-pack', `objects/${pack}`]);
}
