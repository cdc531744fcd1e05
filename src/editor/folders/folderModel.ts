import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { EngineWorker, FolderChange, FolderState, ListedSession, LiveEngine, Policy } from '../../engine/api';
import type { Session } from '../../model/session';
import { checkpointsAreOn } from '../../render/wording';
import { notify } from '../messages';
import { settings } from '../settings';
import { editorUri, realFolder } from './uris';

export interface FolderEvents {
  /** With no keys, anything about the folder may have changed. */
  changed(keys: ReadonlySet<string>): void;
  blocked(session: Session, stopId: string): void;
  warned(message: string): void;
  failed(error: unknown): void;
}

/** One open workspace folder: its engine, and the last list of sessions from it, so that drawing needs no wait. */
export class FolderModel {
  /** With links resolved. */
  readonly root: string;
  readonly engine: LiveEngine;
  /** Resolves once the engine has read the sessions, which it does again after a restart. */
  ready: Promise<void>;
  /** Newest first. */
  sessions: readonly ListedSession[] = [];
  state: FolderState = { enabled: false, storeFolder: '', problems: [], limits: [] };
  private byKey = new Map<string, ListedSession>();
  private readonly closing = new AbortController();

  constructor(
    readonly source: vscode.WorkspaceFolder,
    worker: EngineWorker,
    private readonly events: FolderEvents,
  ) {
    this.root = realFolder(source);
    const options = {
      root: source.uri.fsPath,
      warn: (message: string): void => events.warned(message),
      onEnabled: (storeFolder: string): void => notify('info', checkpointsAreOn(storeFolder)),
    };
    this.engine = worker.open(options, this.closing.signal, () => {
      this.ready = this.watch();
    });
    this.ready = this.watch();
  }

  /** Checkpoints are on, and the folder is trusted. */
  get enabled(): boolean {
    return vscode.workspace.isTrusted && this.state.enabled;
  }

  session(key: string): ListedSession | undefined {
    return this.byKey.get(key);
  }

  /** Call this after a change of trust or of the settings. */
  updatePolicy(): void {
    this.engine.setPolicy(this.policy()).catch((error: unknown) => this.events.failed(error));
  }

  /** Handles a file that the user saved in the store, such as a checkpoint's Notes, which the watcher would miss. */
  saved({ fsPath }: vscode.Uri): void {
    const { storeFolder } = this.state;
    if (storeFolder === '') return;
    const opened = editorUri(storeFolder).fsPath;
    if (!fsPath.startsWith(opened + sep)) return;
    const path = storeFolder + fsPath.slice(opened.length);
    this.engine.refresh([path]).catch((error: unknown) => this.events.failed(error));
  }

  /** The worker finishes a write under way by itself. */
  close(): void {
    this.closing.abort();
  }

  private policy(): Policy {
    return { trusted: vscode.workspace.isTrusted, snapshotLimits: settings.snapshotLimits(this.source.uri) };
  }

  /** Starts a watch, and resolves with its first list. */
  private watch(): Promise<void> {
    const ready = new Promise<void>((resolve) => {
      let isFirst = true;
      const listener = {
        onSessions: (sessions: ListedSession[]): void => this.keep(sessions),
        onDidChange: (change: FolderChange): void => {
          this.apply(change);
          this.events.changed(new Set(isFirst ? [] : change.keys));
          isFirst = false;
          resolve();
        },
        onDidBlock: (session: Session, stopId: string): void => this.events.blocked(session, stopId),
      };
      this.engine
        .watch(this.policy(), listener, this.closing.signal)
        .catch((error: unknown) => this.events.failed(error))
        // Where a watch ends before its first list, those who wait for it go on to the watch that replaced it, if any.
        .finally(() => resolve(this.ready === ready ? undefined : this.ready));
    });
    return ready;
  }

  private keep(sessions: readonly ListedSession[]): void {
    for (const session of sessions) this.byKey.set(session.key, session);
  }

  private apply({ sessions, order, state }: FolderChange): void {
    this.keep(sessions);
    const keys = order ?? this.sessions.map(({ key }) => key);
    this.sessions = keys.flatMap((key) => this.byKey.get(key) ?? []);
    if (order) this.byKey = new Map(this.sessions.map((session) => [session.key, session]));
    if (state) this.state = state;
  }
}
