import * as fs from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../disk/fileError';
import { statIfPresent } from '../../disk/read';
import { attempt, type Problem } from '../../session/problem';
import type { Liveness } from '../../session/status';
import type { Rollout } from './rollout';

const KERNEL_LOCKS = '/proc/locks';

/** Codex keeps a locked file for each thread that a process has open. */
export class WriterLocks {
  /** Undefined where there is no such folder, which says nothing about any thread. */
  private files: Set<string> | undefined;
  private lockedInodes: Set<string> | undefined;
  private readonly seenLocked = new Set<string>();
  problems: Problem[] = [];

  constructor(readonly folder: string) {}

  update(): void {
    this.lockedInodes = undefined;
    this.problems = [];
    this.files = attempt(this.problems, this.folder, () =>
      ifPresent(this.folder, () => new Set(fs.readdirSync(this.folder))),
    );
  }

  presenceOf({ id, locks, progress }: Rollout): Liveness['presence'] {
    const name = `${id}.lock`;
    const departed = progress.turn === 'finished' ? 'closed' : 'gone';
    if (!this.files?.has(name)) return this.files && locks ? departed : 'unknown';
    // A killed process leaves its file behind, so only the lock on it proves anything. Linux lists those.
    if (process.platform !== 'linux') return 'held';
    if (this.isLocked(join(this.folder, name))) {
      this.seenLocked.add(id);
      return 'running';
    }
    // The list leaves out other containers, so absence is proof only for a lock that was once on it.
    if (this.seenLocked.has(id)) return departed;
    return progress.turn === 'finished' ? 'unknown' : 'held';
  }

  private isLocked(path: string): boolean {
    const inode = attempt(this.problems, path, () => statIfPresent(path)?.ino);
    this.lockedInodes ??= new Set(attempt(this.problems, KERNEL_LOCKS, lockedInodes));
    return this.lockedInodes.has(String(inode));
  }
}

/** Each line names its file as `major:minor:inode`. */
const lockedInodes = (): string[] =>
  ifPresent(KERNEL_LOCKS, () => fs.readFileSync(KERNEL_LOCKS, 'utf8'))?.match(/(?<= [\da-f]+:[\da-f]+:)\d+/g) ?? [];
