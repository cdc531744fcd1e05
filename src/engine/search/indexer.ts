/** The work of writing the search index. No search ever waits for it. */
import { closeSync, existsSync, openSync, rmdirSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { dirname, join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { filterFolder, filterName, filtersIn, indexFolder, type User } from '../../catalog/searchFolders';
import { ifPresent } from '../../disk/fileError';
import { isLocked, unlessLocked } from '../../disk/lock';
import { listFolder, openFile, readJson, statIfPresent } from '../../disk/read';
import { makeFolder, remove } from '../../disk/write';
import { asArray, asObject, asString } from '../../base/json';
import { attempt, formatProblem, problemFrom, type Problem } from '../../base/problem';
import { buildFilter, encodeFilter, readFilter } from './filter';

const PRIVATE_FOLDER = 0o700;
const PRIVATE_FILE = 0o600;
const LOCK = 'lock';
/** The files to index, by their workspace's root. A search writes it, and the indexer removes it when it is done. */
const JOB = 'job.json';
/** What the last detached indexer had to report. */
const LOG = 'problems.log';

/**
 * Writes a file but makes no folder, so that an index that the user deletes stays deleted. It skips `fsync`, because a
 * filter's checksum reveals an incomplete write.
 */
const writePrivate = (path: string, content: string | Buffer): void =>
  ifPresent(path, () => writeFileAtomic.sync(path, content, { mode: PRIVATE_FILE, fsync: false }));

/** Leaves a job for an indexer. False where one is at work already. */
export function leaveJob(index: string, files: ReadonlyMap<string, string[]>): boolean {
  if (isLocked(join(index, LOCK))) return false;
  for (const root of files.keys()) makeFolder(filterFolder(index, root), PRIVATE_FOLDER);
  writePrivate(join(index, JOB), JSON.stringify(Object.fromEntries(files)));
  return true;
}

/** Does the job that was left, unless another indexer has it. It stops when the index is deleted. */
export async function runIndexer(index: string, pause: () => Promise<unknown>): Promise<Problem[]> {
  const problems: Problem[] = [];
  const job = join(index, JOB);
  if (!existsSync(job)) return problems;
  await unlessLocked(join(index, LOCK), async (isHeld) => {
    const deleted = new AbortController();
    const goOn = async (): Promise<void> => {
      await pause();
      if (!isHeld()) deleted.abort();
      deleted.signal.throwIfAborted();
    };
    for (const [root, paths] of Object.entries(asObject(readJson(job)))) {
      for (const path of asArray(paths).flatMap((each) => asString(each) ?? [])) {
        await indexFile(filterFolder(index, root), path, goOn).catch((error: unknown) => {
          if (!deleted.signal.aborted) problems.push(problemFrom(error, path));
        });
        if (deleted.signal.aborted) return;
      }
    }
    for (const name of filtersIn(index)) await forgetDeleted(join(index, name), pause, problems);
    remove(job);
  });
  return problems;
}

async function indexFile(folder: string, path: string, pause: () => Promise<void>): Promise<void> {
  const file = openFile(path);
  if (!file) return;
  try {
    writePrivate(join(folder, filterName(path)), encodeFilter(await buildFilter(path, file, pause)));
  } finally {
    file.close();
  }
}

/** This covers the workspaces that nobody searches any more, and what an indexer left behind when it was killed. */
async function forgetDeleted(folder: string, pause: () => Promise<unknown>, problems: Problem[]): Promise<void> {
  for (const { name } of listFolder(folder)) {
    const place = join(folder, name);
    const filter = attempt(problems, place, () => readFilter(place));
    const isInUse =
      filter && filterName(filter.path) === name && attempt(problems, place, () => statIfPresent(filter.path));
    if (!isInUse) remove(place);
    await pause();
  }
  if (listFolder(folder).length === 0) attempt(problems, folder, () => ifPresent(folder, () => rmdirSync(folder)));
}

/** For a process that lives on. Its timers do not keep the process from ending. */
export function startInProcess(index: string, warn: (message: string) => void): void {
  void runIndexer(index, () => sleep(1, undefined, { ref: false }))
    .catch((error: unknown) => [problemFrom(error, index)])
    .then((problems) => problems.forEach((problem) => warn(formatProblem(problem))));
}

/** For a process that ends after its search. `args` make Node call `runDetached`. */
export function startDetached(args: string[], user: User, warn: (message: string) => void): void {
  const index = indexFolder(user);
  const log = openSync(join(index, LOG), 'w', PRIVATE_FILE);
  // Only a search that starts an indexer pays for loading this module.
  const { spawn } = process.getBuiltinModule('node:child_process');
  spawn(process.execPath, args, {
    // Windows cannot delete a folder that a process runs in.
    cwd: dirname(process.execPath),
    env: { ...user.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'ignore', log],
    detached: true,
    windowsHide: true,
  })
    .on('error', (error) => warn(error.message))
    .unref();
  closeSync(log);
}

export async function runDetached(user: User): Promise<void> {
  process.umask(0o077);
  setPriority(constants.priority.PRIORITY_LOW);
  const problems = await runIndexer(indexFolder(user), setImmediate);
  if (problems.length > 0) throw new Error(problems.map(formatProblem).join('\n'));
}
