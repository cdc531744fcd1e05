import { channel } from 'node:diagnostics_channel';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { retryWhileBusy } from './busy';
import { randomHex } from './digest';
import { errorCode, FileError, ifPresent, onFile, toFileError } from './fileError';
import { isProcessAlive, pidSpace } from './processes';
import { listFolder, statIfPresent } from './read';
import { makeFolder, remove } from './write';

const REFRESH_MS = 2000;
/** Without a refresh, a holder that cannot be asked by pid is taken for dead after this long. */
const ABANDONED_MS = 15_000;
/**
 * A holder whose pid is alive loses the lock after this long without a refresh, since the pid may have been reused. The
 * limit is longer than `ABANDONED_MS` because the holder may only be busy or suspended.
 */
const STUCK_MS = 45_000;
const WAIT_MS = 120_000;

/** Tells of each lock before it is taken and after it is released, so that a thread's locks can be freed if it dies. */
export const LOCK_CHANNEL = 'baton:lock';

export interface LockEvent {
  path: string;
  holder: string;
  done: boolean;
}

const announce = (event: LockEvent): void => channel(LOCK_CHANNEL).publish(event);

/**
 * Runs `work` while no other process or caller holds the lock at `path`. Not re-entrant.
 *
 * The lock is a folder with one file, named after its holder. Removing that name can only end that holder's claim, so
 * a dead holder's lock is broken at once and without a race, which lock libraries that go by age alone cannot do.
 */
export async function withLock<T>(path: string, work: () => Promise<T> | T): Promise<T> {
  const holder = newHolder();
  const deadline = Date.now() + WAIT_MS;
  while (!tryLock(path, holder)) {
    if (Date.now() > deadline) throw new FileError(path, 'another Baton process has held this lock for too long');
    if (!breakIfAbandoned(path)) await sleep(5 + Math.random() * 20);
  }
  return holding(path, holder, work);
}

export const isLocked = (path: string): boolean => fs.existsSync(path) && !breakIfAbandoned(path);

/** As `withLock`, but it leaves the work to whoever holds the lock. `isHeld` turns false if the lock is deleted. */
export async function unlessLocked(path: string, work: (isHeld: () => boolean) => Promise<void>): Promise<void> {
  const holder = newHolder();
  if (isLocked(path) || !tryLock(path, holder)) return;
  await holding(path, holder, () => work(() => fs.existsSync(join(path, holder))));
}

const newHolder = (): string => `${process.pid}-${pidSpace()}-${randomHex(8)}`;

async function holding<T>(path: string, holder: string, work: () => Promise<T> | T): Promise<T> {
  const claim = join(path, holder);
  // A failed refresh only lets the lock age; the work's own writes report what is wrong with the disk.
  const refresh = setInterval(() => fs.utimes(claim, new Date(), new Date(), () => undefined), REFRESH_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(refresh);
    releaseLock(path, holder);
    announce({ path, holder, done: true });
  }
}

function tryLock(path: string, holder: string): boolean {
  if (fs.existsSync(path)) return false;
  announce({ path, holder, done: false });
  const draft = `${path}.${holder}`;
  makeFolder(draft);
  try {
    onFile(path, () => fs.writeFileSync(join(draft, holder), ''));
    fs.renameSync(draft, path);
    return true;
  } catch (error) {
    remove(draft);
    if (['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error) ?? '')) return false;
    throw toFileError(path, error);
  }
}

function breakIfAbandoned(path: string): boolean {
  if (ifPresent(path, () => fs.lstatSync(path))?.isDirectory() === false) {
    throw new FileError(path, 'something that is not a lock is in the way; remove it');
  }
  const holder = listFolder(path)[0]?.name;
  if (holder !== undefined) {
    const [pid, space] = holder.split('-');
    const age = Math.abs(Date.now() - (statIfPresent(join(path, holder))?.mtimeMs ?? 0));
    const alive = space === pidSpace() ? isProcessAlive(Number(pid)) && age < STUCK_MS : age < ABANDONED_MS;
    if (alive) return false;
  }
  releaseLock(path, holder);
  return true;
}

/** Ends `holder`'s claim, and is harmless where another holds the lock or nobody does. */
export function releaseLock(path: string, holder: string | undefined): void {
  if (holder !== undefined) remove(join(path, holder));
  try {
    retryWhileBusy(() => fs.rmdirSync(path));
  } catch (error) {
    // Somebody else has removed or taken it since.
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST'].includes(errorCode(error) ?? '')) throw toFileError(path, error);
  }
}
