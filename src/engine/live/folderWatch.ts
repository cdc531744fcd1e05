import { bestEffort } from '../bestEffort';
import { AutoCheckpointer } from '../checkpoints/autoCheckpointer';
import { prepareStore } from '../transaction';
import { messageOf } from '../../base/problem';
import { rerunner } from '../../base/rerun';
import type { Session } from '../../model/session';
import type { State } from '../../model/state';
import { isLive } from '../../model/status';
import type { Limits } from '../../store/schemas';
import { WorkspaceWatcher } from '../../catalog/watcher';
import type { Workspace } from '../../catalog/workspace';
import { ChangeFeed, type ChangeListener } from './changeFeed';

/** What the editor allows in a folder. */
export interface Policy {
  /** Until the folder is trusted, nothing is written and no program is started. */
  trusted: boolean;
  snapshotLimits: Limits;
}

export interface WatchListener extends ChangeListener {
  /** A session at work has hit a usage limit or an error. Every window gives that stop the same `stopId`. */
  onDidBlock: (session: Session, stopId: string) => unknown;
}

/** Keeps one folder's sessions current, makes their automatic checkpoints, and tells a listener what changed. */
export class FolderWatch {
  /** Resolves after the first look. */
  readonly ready: Promise<void>;
  /** The states of the live sessions, which may trail their status by a moment. */
  private readonly liveStates = new Map<string, State>();
  private readonly feed: ChangeFeed;
  private readonly watcher: WorkspaceWatcher;
  private readonly checkpointer: AutoCheckpointer;
  private readonly stopListening: () => void;
  private readonly publish: () => void;
  private hasLooked = false;
  private writable = false;
  private keptSituation = '';
  private keeping: Promise<void> = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    public policy: Policy,
    private readonly listener: WatchListener,
    private readonly signal: AbortSignal,
  ) {
    this.feed = new ChangeFeed(workspace, this.liveStates, listener);
    this.publish = rerunner(
      () => this.feed.send(),
      (error) => this.fail(error),
    );
    this.checkpointer = new AutoCheckpointer(workspace, () => this.policy.trusted, {
      blocked: (session) => void this.announceBlock(session).catch((error: unknown) => this.fail(error)),
    });
    this.watcher = new WorkspaceWatcher(workspace, {
      tick: () => this.changed(new Set(this.liveStates.keys())),
      failed: (error) => workspace.warn?.(`Watching ${workspace.root} failed: ${messageOf(error)}`),
    });
    this.stopListening = workspace.onDidRefresh((keys) => this.changed(keys));
    this.ready = workspace.refresh().catch((error: unknown) => {
      this.fail(error);
      // The listener waits for a first list, even if that is an empty one.
      this.publish();
    });
  }

  setPolicy(policy: Policy): void {
    this.policy = policy;
    this.writable = false;
    if (this.hasLooked) this.changed(new Set());
  }

  /** Resolves once a write under way is done. */
  async close(): Promise<void> {
    this.stopListening();
    await Promise.all([this.watcher.close(), this.checkpointer.stop(), this.keeping]);
  }

  private changed(keys: ReadonlySet<string>): void {
    if (this.signal.aborted) return;
    this.hasLooked = true;
    this.checkpointer.observe(keys);
    const { workspace, policy } = this;
    const writable = policy.trusted && workspace.store.isEnabled();
    if (writable && !this.writable) {
      this.checkpointer.catchUp();
      void bestEffort(workspace, 'Saving the snapshot limits', () => workspace.store.setLimits(policy.snapshotLimits));
    }
    this.writable = writable;
    if (writable) this.keepStore();
    this.feed.noteChanged(keys);
    this.publish();
    for (const key of keys) this.followState(key).catch((error: unknown) => this.fail(error));
  }

  /** Upgrades the store, merges a stray one, and records a new worktree before that can be removed again. */
  private keepStore(): void {
    const { workspace } = this;
    const { signature, strays } = workspace.whereabouts;
    const situation = JSON.stringify([signature, strays]);
    if (situation === this.keptSituation) return;
    this.keptSituation = situation;
    this.keeping = this.keeping.then(() => bestEffort(workspace, 'Updating the store', () => prepareStore(workspace)));
  }

  private async followState(key: string): Promise<void> {
    const session = this.workspace.session(key);
    const log = session && isLive(session.status) ? await this.workspace.log(session, this.signal) : undefined;
    const state = log?.state();
    if (state === this.liveStates.get(key)) return;
    if (state) this.liveStates.set(key, state);
    else this.liveStates.delete(key);
    this.feed.noteChanged(new Set([key]));
    this.publish();
  }

  private async announceBlock(session: Session): Promise<void> {
    const { tally } = await this.workspace.log(session, this.signal);
    const turn = tally.turn?.key ?? session.updatedAt;
    await this.listener.onDidBlock(session, `${session.key} ${session.stop?.reason ?? ''} ${turn}`);
  }

  /** Work that was cut short by the end of the watch has not failed. */
  private fail(error: unknown): void {
    if (!this.signal.aborted) this.workspace.warn?.(messageOf(error));
  }
}
