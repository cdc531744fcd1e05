import * as vscode from 'vscode';
import type { LiveEngine, TimelineView } from '../../engine/api';
import { asObject } from '../../base/json';
import { LastSent } from '../../base/lastSent';
import { messageOf } from '../../base/problem';
import { clip } from '../../base/text';
import { rowId } from '../../render/timeline/items';
import { line } from '../../render/timeline/rows';
import { parseSubject, parseToHost } from '../../webview/protocol';
import type { PageParts, Request, Subject, ToPage } from '../../webview/protocol';
import { runCommand } from '../commands';
import type { FolderModel } from '../folders/folderModel';
import type { Change, OpenFolders } from '../folders/openFolders';
import { isCancellation } from '../messages';
import { loadPage } from '../pageHtml';
import type { Target } from '../sessions/target';
import { SingleTab } from '../singleTab';

const VIEW_TYPE = 'baton.timeline';
const TAB_TITLE_CHARS = 40;

/** A timeline that is open in a folder's engine. */
interface Timeline {
  folder: FolderModel;
  /** The session's key. */
  key: string;
  closing: AbortController;
}

const sameSubject = (a: Subject, b: Subject | undefined): boolean => a.root === b?.root && a.session === b.session;

/** The one timeline tab, which shows whichever session was asked for last. */
export class TimelinePanel implements vscode.Disposable {
  private readonly tab = new SingleTab(VIEW_TYPE, 'Timeline', {
    adopt: (panel) => this.adopt(panel),
    revived: (state) => this.revived(state),
    closed: () => {
      this.closeTimeline();
      this.subject = undefined;
    },
  });
  private subject?: Subject;
  /** Undefined also where the subject's folder is not open, or its engine has died. */
  private timeline?: Timeline;
  private sent = new LastSent();
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly folders: OpenFolders,
    private readonly extensionUri: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.listener = folders.onDidChange((change) => {
      if (this.isAffectedBy(change)) this.refresh();
    });
  }

  show({ root, session, checkpoint, entry, found }: Target): void {
    // A hidden page reloads when it is shown. The engine forgets the old page, so that a reveal waits for the new one.
    if (!this.panel?.visible) this.tell((engine, key) => engine.forgetPage(key));
    this.tab.show().catch((error: unknown) => this.fail(error));
    if (!sameSubject({ root, session }, this.subject)) this.present({ root, session });
    else if (!this.timeline) this.refresh();
    if (entry !== undefined) {
      this.tell((engine, key) => engine.revealRow(key, { row: rowId('entry', entry), unfold: true, found }));
    } else if (checkpoint !== undefined) {
      this.tell((engine, key) => engine.revealRow(key, { row: rowId('checkpoint', checkpoint), unfold: false }));
    }
  }

  dispose(): void {
    this.closeTimeline();
    this.listener.dispose();
    this.tab.dispose();
  }

  private get panel(): vscode.WebviewPanel | undefined {
    return this.tab.panel;
  }

  private revived(state: unknown): void {
    const subject = parseSubject(asObject(state).subject);
    if (subject) this.present(subject);
    else this.panel?.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    panel.webview.onDidReceiveMessage((message) => this.receive(message).catch((error: unknown) => this.fail(error)));
    panel.onDidChangeViewState(() => this.refresh());
    loadPage(panel, 'timeline', this.extensionUri);
  }

  private present(subject: Subject): void {
    const folder = this.folders.get(subject.root);
    this.closeTimeline();
    this.subject = subject;
    if (folder) this.openTimeline(folder, subject.session);
    this.greet(subject);
  }

  private openTimeline(folder: FolderModel, key: string): void {
    const timeline = { folder, key, closing: new AbortController() };
    this.timeline = timeline;
    // An answer may still be on its way when the panel moves on to another session.
    const whileOpen =
      <T>(handle: (value: T) => void) =>
      (value: T): void => {
        if (this.timeline === timeline) handle(value);
      };
    const view: TimelineView = {
      update: whileOpen((parts) => this.update(parts)),
      post: whileOpen((message) => this.post(message)),
      failed: whileOpen((message) => this.fail(message)),
    };
    folder.engine.openTimeline(key, view, timeline.closing.signal).catch(
      whileOpen((error) => {
        // A restarted engine reports a change, and `refresh` then opens the timeline again.
        this.timeline = undefined;
        this.fail(error);
      }),
    );
  }

  private closeTimeline(): void {
    this.timeline?.closing.abort();
    this.timeline = undefined;
  }

  /** Makes a call about the open timeline, if there is one. Its answer comes through the view. */
  private tell(call: (engine: LiveEngine, key: string) => Promise<unknown>): void {
    const { timeline } = this;
    if (timeline) call(timeline.folder.engine, timeline.key).catch((error: unknown) => this.fail(error));
  }

  private greet(subject: Subject): void {
    this.sent = new LastSent();
    this.post({ type: 'show', subject });
    if (this.timeline) this.tell((engine, key) => engine.refreshTimeline(key));
    else if (!this.folders.get(subject.root)) this.update({ header: null });
  }

  private isAffectedBy({ root, keys }: Change): boolean {
    if (root !== this.subject?.root) return false;
    const mayJoinChain = (key: string): boolean => Boolean(this.timeline?.folder.session(key)?.continues);
    return keys.size === 0 || keys.has(this.subject.session) || [...keys].some(mayJoinChain);
  }

  /** A hidden timeline does nothing, and catches up when it is shown. */
  private refresh(): void {
    const { panel, subject, timeline } = this;
    if (!panel?.visible || !subject) return;
    if (this.folders.get(subject.root) === timeline?.folder) {
      this.tell((engine, key) => engine.refreshTimeline(key));
      return;
    }
    this.log.info(`Loading the timeline of ${subject.session} again, because its folder or its engine came or went`);
    this.present(subject);
    // The new timeline has none of the page's queries, so the page is reloaded to make it send them again.
    loadPage(panel, 'timeline', this.extensionUri);
  }

  private async receive(data: unknown): Promise<void> {
    const message = parseToHost(data);
    const { subject, timeline } = this;
    if (!message) throw new Error('The timeline page sent a message that Baton does not know.');
    if (message.type === 'ready') {
      this.tell((engine, key) => engine.forgetPage(key));
      if (subject) this.greet(subject);
    } else if (timeline && sameSubject(message.subject, subject)) {
      await this.answer(message, message.subject, timeline);
    }
  }

  /** Each command that this runs checks the trust and looks the ids up itself. */
  private async answer(request: Request, subject: Subject, { folder: { engine }, key }: Timeline): Promise<unknown> {
    switch (request.type) {
      case 'list':
        return engine.listRows(key, request.query);
      case 'inspect':
        return engine.inspect(key, request.query);
      case 'locate':
        return engine.revealRow(key, { row: request.row, unfold: request.unfold === true });
      case 'openSession':
        this.show({ root: subject.root, session: request.key });
        return undefined;
      case 'openFile':
        return runCommand('baton.openFile', { ...subject, ...(await engine.fileAt(key, request.ref)) });
      case 'keep': {
        const text = request.selection ?? (await engine.textAt(key, request.row));
        return runCommand('baton.keepAs', { ...subject, text });
      }
      case 'act': {
        const { action, checkpoint, file } = request;
        if (file !== undefined && !(await engine.isChangedBy(key, checkpoint, file))) return undefined;
        return runCommand(`baton.${action}`, { ...subject, checkpoint, path: file });
      }
    }
  }

  private update(parts: Partial<PageParts>): void {
    const { panel, subject } = this;
    const changed = this.sent.changed(parts);
    if (Object.keys(changed).length > 0) this.post({ type: 'update', parts: changed });
    if (!panel || !subject || !parts.header) return;
    panel.title = clip(parts.header.title, TAB_TITLE_CHARS);
    const shown = this.folders.locate(subject);
    if (shown && panel.visible) this.folders.markSeen([shown.session]);
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }

  private fail(error: unknown): void {
    if (isCancellation(error)) return;
    const text = line(messageOf(error));
    this.log.error(`Timeline: ${text}`);
    this.update({ notice: { text, failed: true } });
  }
}
