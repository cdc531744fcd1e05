import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { bestEffort } from '../actions/bestEffort';
import { Keeper } from '../actions/checkpoints/keeper';
import { messageOf } from '../session/problem';
import type { Session } from '../session/session';
import type { State } from '../session/state';
import { isLive } from '../session/status';
import { WorkspaceWatcher } from '../workspace/watcher';
import { Workspace } from '../workspace/workspace';
import { settings } from './settings';
import { editorUri } from './uris';

export interface FolderEvents {
  changed(keys: ReadonlySet<string>): void;
  blocked(session: Session): void;
  warned(message: string): void;
}

/** One workspace folder while it is open: its sessions, kept live. */
export class Folder {
  readonly workspace: Workspace;
  /** Resolves after the first look. */
  readonly ready: Promise<void>;
  /** Sessions whose finished turn nobody has looked at. */
  readonly unseen = new Set<string>();
  /** The states of the live sessions, which may trail their status by a moment. */
  readonly liveStates = new Map<string, State>();
  private readonly watcher: WorkspaceWatcher;
  private readonly keeper: Keeper;
  private readonly closing = new AbortController();
  private writable = false;

  constructor(
    readonly source: vscode.WorkspaceFolder,
    private readonly events: FolderEvents,
  ) {
    const warn = (message: string): void => events.warned(message);
    this.workspace = new Workspace({ root: source.uri.fsPath, home: homedir(), env: process.env, warn });
    this.keeper = new Keeper(this.workspace, () => vscode.workspace.isTrusted, {
      blocked: (session) => events.blocked(session),
      turnFinished: ({ key }) => this.unseen.add(key),
    });
    this.watcher = new WorkspaceWatcher(this.workspace, {
      tick: () => this.changed(new Set(this.liveStates.keys())),
      failed: (error) => warn(`Watching ${source.name} failed: ${messageOf(error)}`),
    });
    this.workspace.onDidRefresh((keys) => this.changed(keys));
    this.ready = this.workspace.refresh().catch((error: unknown) => warn(messageOf(error)));
  }

  /** Checkpoints are on, and the folder is trusted. */
  get enabled(): boolean {
    return vscode.workspace.isTrusted && this.workspace.store.isEnabled();
  }

  /** After a change of trust or of the settings. */
  reconsider(): void {
    this.writable = false;
    this.changed(new Set());
  }

  /** What the user saves in the store, such as a checkpoint's Notes, leaves no mark for the watcher. */
  saved({ fsPath }: vscode.Uri): void {
    const { folder } = this.workspace.store;
    const opened = editorUri(folder).fsPath;
    if (!fsPath.startsWith(opened)) return;
    this.workspace
      .refresh([folder + fsPath.slice(opened.length)])
      .catch((error: unknown) => this.events.warned(messageOf(error)));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.watcher.close(), this.keeper.stop()]);
  }

  private changed(keys: ReadonlySet<string>): void {
    if (this.closing.signal.aborted) return;
    this.keeper.observe(keys);
    const { enabled, workspace } = this;
    if (enabled && !this.writable) {
      this.keeper.catchUp();
      void bestEffort(workspace, 'Saving the snapshot limits', () =>
        workspace.store.setLimits(settings.snapshotLimits(this.source.uri)),
      );
    }
    this.writable = enabled;
    this.events.changed(keys);
    for (const key of keys) void this.followState(key);
  }

  private async followState(key: string): Promise<void> {
    const session = this.workspace.session(key);
    if (session?.status === 'working' || !session) this.unseen.delete(key);
    try {
      const state =
        session && isLive(session.status)
          ? (await this.workspace.log(session, this.closing.signal)).state()
          : undefined;
      if (state === this.liveStates.get(key)) return;
      if (state) this.liveStates.set(key, state);
      else this.liveStates.delete(key);
      this.events.changed(new Set([key]));
    } catch (error) {
      if (!this.closing.signal.aborted) this.events.warned(messageOf(error));
    }
  }
}
