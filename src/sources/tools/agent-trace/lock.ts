import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'smol-toml';
import { FileError } from '../../../disk/fileError';
import { createExclusive, writeAtomic } from '../../../disk/write';
import { asObject } from '../../../base/json';
import { isLive, statusOf, type Liveness } from '../../../model/status';
import { parseTime } from '../../../base/time';
import { lockFile } from './files';
import { sessionIdAt, stampNow, stampOf } from './stamps';
import { readToml } from './toml';

/** The session lock, with the program's own names in the order that it writes them. Times stay as spelled. */
export interface Lock {
  name: string;
  session_id: string;
  transport: string;
  started_at: string;
  last_heartbeat: string;
}

const RETRIES = 10;
const RETRY_MS = 40;

/** Undefined where there is none. Throws for one that cannot be read. */
export function readLock(root: string): Lock | undefined {
  const file = lockFile(root);
  const document = readToml(file);
  if (!document) return undefined;
  const field = (key: keyof Lock): string => {
    const value = asObject(document.agent)[key];
    if (value instanceof Date) return value.toISOString();
    if (typeof value !== 'string') throw new FileError(file, `it has no text for "agent.${key}"`);
    return value;
  };
  return {
    name: field('name'),
    session_id: field('session_id'),
    transport: field('transport'),
    started_at: field('started_at'),
    last_heartbeat: field('last_heartbeat'),
  };
}

/** The program rewrites its lock in place, so an unreadable one gets a moment to become readable. */
export async function readSettledLock(root: string): Promise<Lock | FileError | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      return readLock(root);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      if (attempt === RETRIES) return error;
      await sleep(RETRY_MS);
    }
  }
}

export const lockLiveness = (lock: Lock): Liveness => ({
  turn: 'unknown',
  presence: 'held',
  seenAt: parseTime(lock.last_heartbeat),
});

export const isLockLive = (lock: Lock): boolean => isLive(statusOf(lockLiveness(lock), Date.now()));

const lockText = (lock: Lock): string => `${stringify({ agent: lock }).trimEnd()}\n`;

/** Undefined where somebody else was first. */
export function takeLock(root: string, name: string, transport: string): Lock | undefined {
  const now = Date.now();
  const lock = {
    name,
    session_id: sessionIdAt(now),
    transport,
    started_at: stampOf(now),
    last_heartbeat: stampOf(now),
  };
  return createExclusive(lockFile(root), lockText(lock)) ? lock : undefined;
}

export function refreshHeartbeat(root: string, lock: Lock): void {
  writeAtomic(lockFile(root), lockText({ ...lock, last_heartbeat: stampNow() }));
}
