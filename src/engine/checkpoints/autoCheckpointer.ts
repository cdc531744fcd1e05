import pLimit from 'p-limit';
import { pacer } from '../../disk/pace';
import { isBlocked } from '../../model/ranking';
import type { Session } from '../../model/session';
import { isAtWork, isLive } from '../../model/status';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { copyIfPinned } from '../sessions/pin';
import { isHappeningNow } from './create';
import { archiveIfNeeded, joinTurn, upkeep, wrapUp } from './upkeep';

/** This wait lets a burst of writes pass. It also outlasts a folder's deletion, so no write brings the folder back. */
const QUIET_MS = 250;
const LONGEST_WAIT_MS = 1000;

export interface AutoCheckpointerEvents {
  /** A session at work has hit a limit or an error. */
  blocked(session: Session): void;
}

type Chore = typeof upkeep;

/**
 * Runs the automatic checkpoints for as long as a workspace is watched. It acts on changes that it sees happen, so the
 * sessions that were there before set off nothing.
 */
export class AutoCheckpointer {
  private readonly known = new Map<string, { session: Session; revision: string }>();
  private readonly chores = new Map<string, Set<Chore>>();
  private timer?: NodeJS.Timeout;
  private waitingSince?: number;
  private readonly queue = pLimit(1);
  private started = false;
  private stopped = false;

  /** `mayWrite` is false while the folder is not trusted. */
  constructor(
    private readonly workspace: Workspace,
    private readonly mayWrite: () => boolean,
    private readonly events: AutoCheckpointerEvents,
  ) {}

  /** Call this after a refresh, with the sessions that changed. Without `keys`, only the clock has moved. */
  observe(keys?: Iterable<string>): void {
    const live = (): string[] =>
      [...this.known].filter(([, { session }]) => isLive(session.status)).map(([key]) => key);
    const changed = new Set([...(keys ?? []), ...live()]);
    for (const key of changed) this.compare(key);
    this.copyPinned(changed);
    this.started = true;
    this.schedule();
  }

  /** Call this when writing has just become possible, to do what could not be done before. */
  catchUp(): void {
    for (const [key, { session }] of this.known) {
      this.add(key, archiveIfNeeded);
      if (isAtWork(session)) this.add(key, joinTurn);
    }
    this.copyPinned(this.known.keys());
    this.schedule();
  }

  /** Resolves once a write under way is done. */
  stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    return this.queue(() => this.chores.clear());
  }

  private compare(key: string): void {
    const before = this.known.get(key);
    const session = this.workspace.session(key);
    if (!session) {
      this.known.delete(key);
      return;
    }
    const revision = `${this.workspace.listing(key)?.head.revision ?? ''} ${session.updatedAt}`;
    this.known.set(key, { session, revision });
    const wasLive = before !== undefined && isLive(before.session.status);
    const changed = revision !== before?.revision;
    if (changed) this.add(key, archiveIfNeeded);
    if (!this.started || !(wasLive || isHappeningNow(this.workspace, session))) return;
    if (changed) this.add(key, upkeep);
    if (wasLive && !isLive(session.status)) this.add(key, wrapUp);
    const wasBlocked = before !== undefined && isBlocked(before.session);
    // The limit that stopped a shared session is its sender's.
    if (isBlocked(session) && !wasBlocked && !session.sharedBy) this.events.blocked(session);
  }

  private copyPinned(keys: Iterable<string>): void {
    for (const key of keys) if (this.known.get(key)?.session.pinned) this.add(key, copyIfPinned);
  }

  private add(key: string, chore: Chore): void {
    if (!this.mayWrite() || !this.workspace.store.isEnabled()) return;
    this.chores.set(key, (this.chores.get(key) ?? new Set<Chore>()).add(chore));
  }

  private schedule(): void {
    if (this.chores.size === 0 || this.stopped) return;
    this.waitingSince ??= Date.now();
    clearTimeout(this.timer);
    const delay = Math.min(QUIET_MS, this.waitingSince + LONGEST_WAIT_MS - Date.now());
    this.timer = setTimeout(() => {
      this.waitingSince = undefined;
      void this.queue(() => this.work());
    }, delay);
  }

  private async work(): Promise<void> {
    const batch = [...this.chores];
    this.chores.clear();
    const pace = pacer();
    for (const [key, chores] of batch) {
      for (const chore of chores) {
        const session = this.workspace.session(key);
        if (this.stopped || !session) break;
        await bestEffort(this.workspace, 'The automatic checkpoint', () => chore(this.workspace, session));
        await pace();
      }
    }
  }
}
