import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { watch, type FSWatcher } from 'chokidar';
import { limitEnds } from '../model/limits';
import { isLive, nextStatusChange, statusOf } from '../model/status';
import type { WatchTarget } from '../sources/source';
import type { Workspace } from './workspace';

/** A file that looked half written gets one more look after this long, to report it if it stayed so. */
const SETTLE_MS = 6000;
/** A process can die, and a turn can be over, without a file being touched. */
const PROCESS_CHECK_MS = 10_000;
/** macOS sends no event for a file that stays open, and many mounts send none at all, so live sessions are also polled. */
const POLL_MS = 2000;
/** Where a watch could not be set, as at the system's limit, everything is looked at this often. */
const RESCAN_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** With `awaited`, it waits for these folders to appear in its own. */
type Watch = WatchTarget & { awaited?: string[] };

/** A workspace, or all projects together. */
export interface Watched extends Pick<Workspace, 'catalog' | 'refresh' | 'listings' | 'watchTargets'> {
  onDidRefresh(listener: () => void): () => void;
}

export interface WatcherEvents {
  /** The clock alone may have changed a status. */
  tick(): void;
  failed(error: unknown): void;
}

/** Keeps a workspace current: by file events, and by the clock where a status is about to change. */
export class WorkspaceWatcher {
  private readonly watchers = new Map<string, { watcher: FSWatcher; target: Watch }>();
  private readonly pending = new Set<string>();
  private readonly unsettled = new Set<string>();
  private readonly timers: Partial<Record<'settle' | 'clock' | 'process' | 'poll' | 'rescan', NodeJS.Timeout>> = {};
  private readonly stopListening: () => void;
  /** The folders whose watch has failed. */
  private readonly unwatched = new Set<string>();
  private draining = false;
  private closed = false;

  constructor(
    private readonly workspace: Watched,
    private readonly events: WatcherEvents,
  ) {
    this.stopListening = workspace.onDidRefresh(() => {
      this.followTargets();
      this.setTimers();
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.stopListening();
    Object.values(this.timers).forEach(clearTimeout);
    await Promise.all([...this.watchers.values()].map(({ watcher }) => watcher.close()));
  }

  private followTargets(): void {
    const targets = new Map(
      watchesFor(this.workspace.watchTargets()).map((target, _, all) => {
        const twins = all.filter(({ folder }) => folder === target.folder);
        return [
          `${target.awaited ? 'above' : twins.indexOf(target)} ${target.depth} ${identityOf(target.folder)}`,
          target,
        ];
      }),
    );
    for (const [key, { target }] of this.watchers) {
      if (targets.has(key)) continue;
      this.stopWatching(key);
      // The folder may have gone since the scan, and the events that tell of it end with its watch.
      if (!existsSync(target.folder)) this.enqueue([target.folder]);
    }
    for (const [key, target] of targets) {
      const known = this.watchers.get(key);
      if (known) known.target = target;
      else this.startWatching(key, target);
    }
  }

  private startWatching(key: string, target: Watch): void {
    const watcher = watch(target.folder, {
      depth: target.depth,
      ignoreInitial: true,
      followSymlinks: false,
      // Chokidar's handling of atomic saves delays events, and is not needed since an event only prompts a refresh.
      atomic: false,
      // Chokidar asks with forward slashes on Windows too.
      ignored: (path) => (this.watchers.get(key)?.target ?? target).ignored?.(resolve(path)) ?? false,
    })
      .on('all', (event, path) => {
        // The watch is dropped now, because a folder that is made again at once can get its old inode and look the
        // same.
        if (event === 'unlinkDir' && path === target.folder) this.stopWatching(key);
        this.unsettled.add(path);
        this.enqueue([path]);
      })
      // Covers whatever was written between the scan and the start of the watch.
      .on('ready', () => this.enqueue(target.awaited ?? [target.folder]))
      .on('error', (error) => {
        if (!this.unwatched.has(target.folder)) this.events.failed(error);
        this.unwatched.add(target.folder);
        this.setTimers();
      });
    this.watchers.set(key, { watcher, target });
  }

  private stopWatching(key: string): void {
    this.watchers
      .get(key)
      ?.watcher.close()
      .catch((error: unknown) => this.events.failed(error));
    this.watchers.delete(key);
  }

  /** Events that arrive during a refresh collapse into one more. */
  private enqueue(paths: Iterable<string>): void {
    for (const path of paths) this.pending.add(path);
    if (this.draining) return;
    this.draining = true;
    setImmediate(() => void this.drain());
  }

  private async drain(): Promise<void> {
    while (this.pending.size > 0 && !this.closed) {
      const changed = [...this.pending];
      this.pending.clear();
      await this.workspace.refresh(changed).catch((error: unknown) => this.events.failed(error));
    }
    this.draining = false;
  }

  private setTimers(): void {
    const now = Date.now();
    const listings = this.workspace.listings().map((listing) => ({ listing, liveness: listing.liveness() }));
    const next = listings
      .flatMap(({ listing, liveness }) => [nextStatusChange(liveness, now) ?? Infinity, ...limitEnds(listing.head)])
      .reduce((soonest, time) => (time > now ? Math.min(soonest, time) : soonest), Infinity);
    const live = listings.filter(({ listing, liveness }) => listing.inSource && isLive(statusOf(liveness, now)));
    const mayEndSilently = live.filter(
      ({ liveness }) => liveness.presence === 'running' || liveness.turn === 'unknown',
    );
    const running = mayEndSilently.map(({ listing }) => listing.head.file);
    this.poll(live.flatMap(({ listing: { head } }) => head.polled ?? head.files ?? head.file));
    this.setTimer('rescan', this.unwatched.size > 0 ? RESCAN_MS : Infinity, () => this.enqueue(this.unwatched));
    this.setTimer('clock', next - now, () => {
      this.events.tick();
      this.setTimers();
    });
    this.setTimer('process', running.length > 0 ? PROCESS_CHECK_MS : Infinity, () => this.enqueue(running));
    this.setTimer('settle', this.unsettled.size > 0 ? SETTLE_MS : Infinity, () => {
      this.enqueue(this.unsettled);
      this.unsettled.clear();
    });
  }

  private poll(files: readonly string[]): void {
    this.setTimer('poll', files.length > 0 ? POLL_MS : Infinity, () => {
      const changed = files.filter((file) => this.workspace.catalog.files.hasChanged(file));
      if (changed.length > 0) this.enqueue(changed);
      else this.poll(files);
    });
  }

  private setTimer(name: keyof WorkspaceWatcher['timers'], delayMs: number, fire: () => void): void {
    clearTimeout(this.timers[name]);
    if (delayMs !== Infinity && !this.closed) this.timers[name] = setTimeout(fire, Math.min(delayMs, LONGEST_TIMER_MS));
  }
}

/**
 * Puts one watch on the nearest existing folder in the place of all the missing targets below it. Chokidar can miss a
 * folder that appears together with the folders above it, and most tools' folders never appear at all.
 */
function watchesFor(targets: readonly WatchTarget[]): Watch[] {
  const present = targets.filter(({ folder }) => existsSync(folder));
  const awaitedIn = new Map<string, Set<string>>();
  for (const { folder } of targets.filter((target) => !present.includes(target))) {
    let first = folder;
    while (!existsSync(dirname(first)) && dirname(first) !== first) first = dirname(first);
    awaitedIn.set(dirname(first), (awaitedIn.get(dirname(first)) ?? new Set<string>()).add(first));
  }
  const above = Array.from(awaitedIn, ([folder, awaited]) => ({
    folder,
    depth: 0,
    awaited: [...awaited],
    ignored: (path: string) => path !== folder && !awaited.has(path),
  }));
  return [...present, ...above];
}

/**
 * Differs once a folder has been replaced, which starts a new watch. Chokidar reports that much, but then
 * misses what happens in the folder's own sub-folders.
 */
function identityOf(folder: string): string {
  const stats = existsSync(folder) ? statSync(folder, { throwIfNoEntry: false }) : undefined;
  return stats ? `${folder} ${stats.ino}` : folder;
}
