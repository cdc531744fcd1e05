import * as vscode from 'vscode';
import { asObject } from '../../session/json';
import { messageOf } from '../../session/problem';
import { clip } from '../../session/text';
import { rowId } from '../../session/timeline/items';
import { line } from '../../session/timeline/rows';
import { parseSubject, parseToHost, sameSubject } from '../../webview/protocol';
import type { Action, Request, Snapshots, Subject, ToPage } from '../../webview/protocol';
import type { Change, Folders } from '../folders';
import type { Target } from '../target';
import { loadPage } from './pageHtml';
import { Presenter } from './presenter';

const VIEW_TYPE = 'baton.timeline';
const TAB_TITLE_CHARS = 40;

/** Each command checks the trust and looks the ids up itself. */
const run = (action: Action | 'openFile' | 'keepAs', target: Target): Thenable<unknown> =>
  vscode.commands.executeCommand(`baton.${action}`, target);

/** The one timeline tab, which shows whichever session was asked for last. */
export class TimelinePanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private subject?: Subject;
  private presenter?: Presenter;
  /** What the page has of each snapshot, so that it is sent only what differs. */
  private readonly sent = new Map<string, string>();
  private readonly disposables: vscode.Disposable[];

  constructor(
    private readonly folders: Folders,
    private readonly extensionUri: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.disposables = [
      folders.onDidChange((change) => this.isAffectedBy(change) && this.refresh()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state) => {
          this.revive(panel, state);
          return Promise.resolve();
        },
      }),
    ];
  }

  show({ root, session, checkpoint, entry, found }: Target): void {
    // A hidden page loads afresh, and a reveal has to wait for that one.
    if (!this.panel?.visible) this.presenter?.forgetPage();
    if (this.panel) this.panel.reveal();
    else this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Timeline', vscode.ViewColumn.Active));
    if (!sameSubject({ root, session }, this.subject)) this.present({ root, session });
    if (entry !== undefined) this.presenter?.reveal(rowId('entry', entry), { unfold: true, found });
    else if (checkpoint !== undefined) this.presenter?.reveal(rowId('checkpoint', checkpoint), { unfold: false });
  }

  /** The tab is left open, for the editor to bring back after a reload. */
  dispose(): void {
    this.presenter?.dispose();
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private revive(panel: vscode.WebviewPanel, state: unknown): void {
    const subject = parseSubject(asObject(state).subject);
    if (!subject) {
      panel.dispose();
      return;
    }
    // The editor revives a tab only when it is first shown, and another may have opened by then.
    this.panel?.dispose();
    this.adopt(panel);
    this.present(subject);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    panel.webview.onDidReceiveMessage((message) => this.receive(message).catch((error: unknown) => this.fail(error)));
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => {
      this.presenter?.dispose();
      this.panel = this.subject = this.presenter = undefined;
    });
    loadPage(panel.webview, this.extensionUri);
  }

  private present(subject: Subject): void {
    const folder = this.folders.get(subject.root);
    this.presenter?.dispose();
    this.subject = subject;
    this.presenter =
      folder &&
      new Presenter(folder, subject.session, {
        isTrusted: () => vscode.workspace.isTrusted,
        update: (snapshots) => this.update(snapshots),
        post: (message) => this.post(message),
        failed: (error) => this.fail(error),
      });
    this.greet(subject);
  }

  private greet(subject: Subject): void {
    this.sent.clear();
    this.post({ type: 'show', subject });
    if (this.presenter) this.presenter.refresh();
    else this.update({ header: null });
  }

  private isAffectedBy({ root, keys }: Change): boolean {
    if (root !== this.subject?.root) return false;
    const mayJoinChain = (key: string): boolean => Boolean(this.presenter?.folder.workspace.session(key)?.continues);
    return keys.size === 0 || keys.has(this.subject.session) || [...keys].some(mayJoinChain);
  }

  /** A hidden timeline does nothing, and catches up when it is shown. */
  private refresh(): void {
    const { panel, subject, presenter } = this;
    if (!panel?.visible || !subject) return;
    if (this.folders.get(subject.root) === presenter?.folder) presenter?.refresh();
    else {
      // Its folder was closed or came back. A new page asks the new presenter its questions.
      this.present(subject);
      loadPage(panel.webview, this.extensionUri);
    }
  }

  private async receive(data: unknown): Promise<void> {
    const message = parseToHost(data);
    const { subject, presenter } = this;
    if (!message) throw new Error('The timeline page sent a message that Baton does not know.');
    if (message.type === 'ready') {
      presenter?.forgetPage();
      if (subject) this.greet(subject);
    } else if (presenter && sameSubject(message.subject, subject)) {
      await this.answer(message, message.subject, presenter);
    }
  }

  private async answer(request: Request, subject: Subject, presenter: Presenter): Promise<void> {
    if (request.type === 'list') presenter.list(request.query);
    else if (request.type === 'inspect') presenter.inspect(request.query);
    else if (request.type === 'locate') presenter.reveal(request.row, { unfold: request.unfold === true });
    else if (request.type === 'openSession') this.show({ root: subject.root, session: request.key });
    else if (request.type === 'openFile') await run('openFile', { ...subject, ...presenter.fileAt(request.ref) });
    else if (request.type === 'keep')
      await run('keepAs', { ...subject, text: request.selection ?? presenter.textAt(request.row) });
    else if (request.file === undefined || (await presenter.isChangedBy(request.checkpoint, request.file))) {
      await run(request.action, { ...subject, checkpoint: request.checkpoint, path: request.file });
    }
  }

  private update(snapshots: Partial<Snapshots>): void {
    const { panel, subject } = this;
    const changed = Object.entries(snapshots).filter(([name, snapshot]) => {
      const before = this.sent.get(name);
      return this.sent.set(name, JSON.stringify(snapshot)).get(name) !== before;
    });
    if (changed.length > 0) this.post({ type: 'update', snapshots: Object.fromEntries(changed) });
    if (!panel || !subject || !snapshots.header) return;
    panel.title = clip(snapshots.header.title, TAB_TITLE_CHARS);
    if (panel.visible) this.folders.markSeen(subject);
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }

  private fail(error: unknown): void {
    const text = line(messageOf(error));
    this.log.error(`Timeline: ${text}`);
    this.update({ notice: { text, failed: true } });
  }
}
