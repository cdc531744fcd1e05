import * as vscode from 'vscode';
import { plural } from '../session/text';
import type { Workspace } from '../workspace/workspace';
import { Folder } from './folder';
import { notify } from './messages';
import type { Located, Target } from './target';

/** Which sessions of which folder changed. With no keys, something else about the folder did. */
export interface Change {
  root: string;
  keys: ReadonlySet<string>;
}

/** The window's workspace folders, as they are added and removed. */
export class Folders implements vscode.Disposable {
  private readonly open = new Map<string, Folder>();
  private readonly changed = new vscode.EventEmitter<Change>();
  private readonly blocked = new vscode.EventEmitter<Located>();
  private readonly warnings = new Set<string>();
  private readonly disposables: { dispose(): unknown }[];
  readonly onDidChange = this.changed.event;
  /** A session at work has hit a usage limit or an error. */
  readonly onDidBlock = this.blocked.event;

  constructor(private readonly log: vscode.LogOutputChannel) {
    const reconsider = (): void => {
      // The editor's own key for this sometimes stays false in a window that is trusted from its start.
      void vscode.commands.executeCommand('setContext', 'baton.trusted', vscode.workspace.isTrusted);
      for (const folder of this.all()) folder.reconsider();
    };
    reconsider();
    this.disposables = [
      this.changed,
      this.blocked,
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.all().forEach((folder) => folder.saved(uri))),
      vscode.workspace.onDidGrantWorkspaceTrust(reconsider),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('baton') && reconsider()),
    ];
    this.follow();
  }

  all(): Folder[] {
    return [...this.open.values()].sort((a, b) => a.source.index - b.source.index);
  }

  workspaces(): Workspace[] {
    return this.all().map((folder) => folder.workspace);
  }

  /** Resolves once every folder has had its first look. */
  async ready(): Promise<void> {
    await Promise.all(this.all().map((folder) => folder.ready));
  }

  get(root: string): Folder | undefined {
    return this.all().find((folder) => folder.workspace.root === root);
  }

  /** Undefined where its folder was closed or the session is gone. */
  locate({ root, session: key }: Target): Located | undefined {
    const workspace = this.get(root)?.workspace;
    const session = workspace?.session(key);
    return workspace && session && { workspace, session };
  }

  /** Every folder's sessions, each once, newest first. */
  sessions(now = Date.now()): Located[] {
    const all = this.workspaces().flatMap((workspace) =>
      workspace.sessions(now).map((session) => ({ workspace, session })),
    );
    return this.open.size > 1
      ? distinct(all).sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt))
      : all;
  }

  markSeen({ root, session }: Target): void {
    if (this.get(root)?.unseen.delete(session)) this.changed.fire({ root, keys: new Set() });
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  /** Apart from `dispose`, because the editor awaits only `deactivate`. */
  async close(): Promise<void> {
    await Promise.all(this.all().map((folder) => folder.close()));
  }

  private follow(): void {
    const wanted = new Map(
      (vscode.workspace.workspaceFolders ?? [])
        .filter(({ uri }) => uri.scheme === 'file')
        .map((source) => [source.uri.toString(), source]),
    );
    for (const [uri, folder] of this.open) {
      if (wanted.has(uri)) continue;
      this.open.delete(uri);
      folder.close().catch((error: unknown) => this.log.error(String(error)));
      this.changed.fire({ root: folder.workspace.root, keys: new Set() });
    }
    for (const [uri, source] of wanted) {
      if (!this.open.has(uri)) this.open.set(uri, this.openFolder(source));
    }
  }

  private openFolder(source: vscode.WorkspaceFolder): Folder {
    const started = Date.now();
    const folder: Folder = new Folder(source, {
      changed: (keys) => this.changed.fire({ root: folder.workspace.root, keys }),
      blocked: (session) => this.blocked.fire({ workspace: folder.workspace, session }),
      warned: (message) => this.warn(message),
    });
    void folder.ready.then(() => {
      const found = plural(folder.workspace.listings().length, 'session');
      this.log.info(
        `${folder.workspace.root}: ${found} in ${Date.now() - started} ms; checkpoints are ${folder.enabled ? 'on' : 'off'}`,
      );
    });
    return folder;
  }

  /** Always logged, and shown the first time. */
  private warn(message: string): void {
    this.log.warn(message);
    if (this.warnings.has(message)) return;
    this.warnings.add(message);
    notify('warning', `Baton: ${message}`, { 'Show Log': () => this.log.show() });
  }
}

/** Nested folders and worktrees list each other's sessions. One belongs to the nearest folder that holds it. */
function distinct(all: readonly Located[]): Located[] {
  const nearness = ({ workspace, session }: Located): number => (session.worktree === null ? workspace.root.length : 0);
  const nearestLast = all.toSorted((a, b) => nearness(a) - nearness(b));
  return [...new Map(nearestLast.map((one) => [`${one.session.key} ${one.session.cwd}`, one])).values()];
}
