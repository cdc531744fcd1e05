import * as fs from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../../disk/fileError';
import { attempt, type Problem } from '../../../base/problem';
import type { Liveness } from '../../../model/status';
import type { FileKind, Files } from '../../files';
import type { Rollout } from './rollout';

const KERNEL_LOCKS = '/proc/locks';

/** Remembers whether a lock file was ever seen locked. The catalog caches the flag until Codex replaces the file. */
const LOCK_FILE: FileKind<{ wasSeenLocked: boolean }> = { read: () => ({ wasSeenLocked: false }) };

/** One look at the locked files that Codex keeps, one for each thread that a process has open. */
export class WriterLocks {
  /** Undefined where there is no such folder, which says nothing about any thread. */
  private readonly names: Set<string> | undefined;
  private lockedInodes: Set<string> | undefined;

  constructor(
    readonly folder: string,
    private readonly files: Files,
    private readonly problems: Problem[],
  ) {
    this.names = attempt(problems, folder, () => ifPresent(folder, () => new Set(fs.readdirSync(folder))));
  }

  presenceOf({ id, locks, progress }: Rollout): Liveness['presence'] {
    const name = `${id}.lock`;
    const departed = progress.turn === 'finished' ? 'closed' : 'gone';
    if (!this.names?.has(name)) return this.names && locks ? departed : 'unknown';
    // A killed process leaves its file behind, so only the lock on it proves anything. Linux lists those.
    if (process.platform !== 'linux') return 'held';
    const path = join(this.folder, name);
    this.files.doubt(path);
    const file = this.files.read(LOCK_FILE, path, this.problems);
    this.lockedInodes ??= new Set(attempt(this.problems, KERNEL_LOCKS, lockedInodes));
    if (file && this.lockedInodes.has(String(file.stats.ino))) {
      file.value.wasSeenLocked = true;
      return 'running';
    }
    // The list leaves out other containers, so absence is proof only for a lock that was once on it.
    if (file?.value.wasSeenLocked) return departed;
    return progress.turn === 'finished' ? 'unknown' : 'held';
  }
}

/** Each line names its file as `major:minor:inode`. */
const lockedInodes = (): string[] =>
  ifPresent(KERNEL_LOCKS, () => fs.readFileSync(KERNEL_LOCKS, 'utf8'))?.match(/(?<= [\da-f]+:[\da-f]+:)\d+/g) ?? [];
