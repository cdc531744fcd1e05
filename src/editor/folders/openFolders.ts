import * as vscode from 'vscode';
import type { EngineWorker } from '../../engine/api';
import { messageOf } from '../../base/problem';
import { plural } from '../../base/text';
import { buttonsFor } from '../commands';
import { isCancellation, isWorkerDeath, notify } from '../messages';
import type { Finished, SeenTurns } from '../sessions/seenTurns';
import type { Listed, Located, Target } from '../sessions/target';
import { FolderModel } from './folderModel';
import { localFolders } from './uris';

/** Which sessions of which folder changed. With no keys, something else about the folder did. */
export interface Change {
  root: string;
  keys: ReadonlySet<string>;
}

/** A session at work that has hit a usage limit or an error. */
export interface Blocked extends Located {
  /** The same in every window that sees this stop. */
  stopId: string;
}

/** The window's workspace folders, as they are added and removed. */
export class OpenFolders implements vscode.Disposable {
  private readonly open = new Map<string, FolderModel>();
  private readonly changed = new vscode.EventEmitter<Change>();
  private readonly blocked = new vscode.EventEmitter<Blocked>();
  private readonly warnings = new Set<string>();
  private readonly disposables: { dispose(): unknown }[];
  readonly onDidChange = this.changed.event;
  readonly onDidBlock = this.blocked.event;

  constructor(
    private readonly worker: EngineWorker,
    private readonly seen: SeenTurns,
    readonly log: vscode.LogOutputChannel,
  ) {
    const updatePolicies = (): void => {
      // Baton sets its own context key, as the editor's sometimes stays false in a window that starts out trusted.
      void vscode.commands.executeCommand('setContext', 'baton.trusted', vscode.workspace.isTrusted);
      for (const folder of this.all()) folder.updatePolicy();
      this.redraw();
    };
    updatePolicies();
    this.disposables = [
      this.changed,
      this.blocked,
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.all().forEach((folder) => folder.saved(uri))),
      // Another window may have marked turns as seen, which raises no event here.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.redraw()),
      vscode.workspace.onDidGrantWorkspaceTrust(updatePolicies),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('baton') && updatePolicies()),
    ];
    this.follow();
  }

  all(): FolderModel[] {
    return [...this.open.values()].sort((a, b) => a.source.index - b.source.index);
  }

  /** Resolves once every folder's sessions have been read. */
  async ready(): Promise<void> {
    await Promise.all(this.all().map((folder) => folder.ready));
  }

  get(root: string): FolderModel | undefined {
    return this.all().find((folder) => folder.root === root);
  }

  /** Undefined where its folder was closed or the session is gone. */
  locate({ root, session: key }: Target): Listed | undefined {
    const folder = this.get(root);
    const session = folder?.session(key);
    return folder && session && { folder, session };
  }

  /** Every folder's sessions, each once, newest first. */
  sessions(): Listed[] {
    const all = this.all().flatMap((folder) => folder.sessions.map((session) => ({ folder, session })));
    if (this.open.size <= 1) return all;
    return distinct(all).sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt));
  }

  /** Whether the session has finished a turn that the user has not looked at. */
  isUnseen(session: Finished): boolean {
    return this.seen.isUnseen(session);
  }

  markSeen(sessions: readonly Finished[]): void {
    if (this.seen.markSeen(sessions)) this.redraw();
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private redraw(): void {
    for (const { root } of this.all()) this.changed.fire({ root, keys: new Set() });
  }

  private follow(): void {
    const wanted = new Map(localFolders().map((source) => [source.uri.toString(), source]));
    for (const [uri, folder] of this.open) {
      if (wanted.has(uri)) continue;
      this.open.delete(uri);
      folder.close();
      this.changed.fire({ root: folder.root, keys: new Set() });
    }
    for (const [uri, source] of wanted) {
      if (!this.open.has(uri)) this.open.set(uri, this.openFolder(source));
    }
  }

  private openFolder(source: vscode.WorkspaceFolder): FolderModel {
    const started = Date.now();
    const folder: FolderModel = new FolderModel(source, this.worker, {
      changed: (keys) => this.changed.fire({ root: folder.root, keys }),
      blocked: (session, stopId) => this.blocked.fire({ folder, session, stopId }),
      warned: (message) => this.warn(message),
      failed: (error) => {
        // The worker reports its own death, once for all the calls that it ended.
        if (!isCancellation(error) && !isWorkerDeath(error)) this.warn(messageOf(error));
      },
    });
    void folder.ready.then(() => {
      const found = plural(folder.sessions.length, 'session');
      this.log.info(
        `${folder.root}: ${found} in ${Date.now() - started} ms; checkpoints are ${folder.enabled ? 'on' : 'off'}`,
      );
    });
    return folder;
  }

  /** Every warning is logged, but each text is shown only once. */
  private warn(message: string): void {
    this.log.warn(message);
    if (this.warnings.has(message)) return;
    this.warnings.add(message);
    notify('warning', `Baton: ${message}`, buttonsFor(message, this.log));
  }
}

/** Nested folders and worktrees list each other's sessions. One belongs to the nearest folder that holds it. */
function distinct(all: readonly Listed[]): Listed[] {
  const nearness = ({ folder, session }: Listed): number =>
    session.worktree === null && session.cwd.startsWith(session.checkout) ? folder.root.length : 0;
  const nearestLast = all.toSorted((a, b) => nearness(a) - nearness(b));
  // A chat of the editor's works in all of the window's folders at once.
  const identity = ({ session: { source, key, cwd } }: Listed): string =>
    source === 'vscode-chat' ? key : `${key} ${cwd}`;
  return [...new Map(nearestLast.map((one) => [identity(one), one])).values()];
}
