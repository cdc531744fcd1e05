import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { digest } from './digest';
import { errorCode } from './fileError';

export type Env = Readonly<Record<string, string | undefined>>;

const OWN_NAMESPACE = '/proc/self/ns/pid';
/** The start time is this field of `/proc/<pid>/stat`, counted from the one after the program's name. */
const START_FIELD = 19;
const PS_LIMIT_MS = 2000;
/** Lists are redrawn often, so an answer from `ps` is used for this long. */
const PS_FRESH_MS = 10_000;

/** Says whether any process has this id. `isSameProcess` says whether it is still the one that was meant. */
export function isProcessAlive(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    // Signal 0 sends nothing; it only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Only Linux has pid namespaces. */
export const pidNamespace = (): string | undefined =>
  existsSync(OWN_NAMESPACE) ? readlinkSync(OWN_NAMESPACE) : undefined;

/** Names where this process's ids hold, since they mean nothing across machines, containers and sandboxes. */
export const pidSpace = (): string => digest(hostname() + (pidNamespace() ?? ''), 8);

/** Gives the clock tick at which a process began. Only Linux tells it. */
export function startTick(pid: number): string | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[START_FIELD];
  } catch (error) {
    // The process has just ended, or the system hides other users' processes.
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** A process of this pid space, as a record describes it. */
export interface RecordedProcess {
  pid: number;
  startTick: string | undefined;
  /** The process was running at this time, in milliseconds since 1970. */
  seenAtMs: number;
}

/** Gives undefined where the id is in use and nothing tells whether another program has been given it since. */
export function isSameProcess(recorded: RecordedProcess, platform = process.platform): boolean | undefined {
  const { pid, seenAtMs } = recorded;
  if (!isProcessAlive(pid)) return false;
  // The uptime of a Linux virtual machine stands still while it is paused, so there only ticks are compared.
  if (platform === 'linux') {
    const actual = startTick(pid);
    return recorded.startTick === undefined || actual === undefined ? undefined : actual === recorded.startTick;
  }
  if (seenAtMs < Date.now() - uptime() * 1000) return false;
  // Windows tells a start time only through PowerShell, which is too slow for a hook or a list.
  const startedAtMs = platform === 'win32' ? undefined : startTime(pid);
  return startedAtMs === undefined ? undefined : startedAtMs <= seenAtMs;
}

const startTimes = new Map<number, { askedAtMs: number; startedAtMs: number | undefined }>();

function startTime(pid: number): number | undefined {
  const known = startTimes.get(pid);
  if (known && Math.abs(Date.now() - known.askedAtMs) < PS_FRESH_MS) return known.startedAtMs;
  const { status, stdout } = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
    encoding: 'utf8',
    timeout: PS_LIMIT_MS,
  });
  const startedAtMs = (status === 0 && Date.parse(`${stdout.trim()} UTC`)) || undefined;
  startTimes.set(pid, { askedAtMs: Date.now(), startedAtMs });
  return startedAtMs;
}
