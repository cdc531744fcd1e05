import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { LastSent } from '../base/lastSent';
import { messageOf } from '../base/problem';
import type { EngineWorker } from '../engine/api';
import { attentionOf } from '../model/attention';
import { line } from '../render/timeline/rows';
import { parseRequest } from '../webview/overview/protocol';
import type { EngineParts, OverviewParts, OverviewQuery, OverviewRequest } from '../webview/overview/protocol';
import type { Commands } from './commandIds';
import { runCommand } from './commands';
import type { OpenFolders } from './folders/openFolders';
import { isCancellation, notify } from './messages';
import { loadPage } from './pageHtml';
import { targetOf } from './sessions/target';
import { SingleTab } from './singleTab';

/** The one overview tab. It follows the machine's projects only while it is in sight. */
export class OverviewPanel implements vscode.Disposable {
  private readonly tab = new SingleTab('baton.overview', 'Baton Overview', {
    adopt: (panel) => this.adopt(panel),
    closed: () => this.stop(),
  });
  private readonly listener: vscode.Disposable;
  private following?: AbortController;
  private query?: OverviewQuery;
  /** The engine's latest answers, in which the page's requests are looked up. */
  private parts: Partial<EngineParts> = {};
  private sent = new LastSent();

  constructor(
    private readonly folders: OpenFolders,
    private readonly worker: EngineWorker,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.listener = folders.onDidChange(() => this.ask());
  }

  commands(): Commands<'overview'> {
    return { 'baton.showOverview': () => this.tab.show() };
  }

  dispose(): void {
    this.stop();
    this.listener.dispose();
    this.tab.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    panel.webview.onDidReceiveMessage((message) => this.receive(message).catch((error: unknown) => this.fail(error)));
    // A hidden page is thrown away, and asks again when it is shown.
    panel.onDidChangeViewState(() => panel.visible || this.stop());
    loadPage(panel, 'overview', this.extensionUri);
  }

  private stop(): void {
    this.following?.abort();
    this.following = this.query = undefined;
  }

  private ask(): void {
    if (!this.query) return;
    this.following ??= this.follow();
    this.worker.askOverview(this.query).catch((error: unknown) => this.fail(error));
  }

  private follow(): AbortController {
    const following = new AbortController();
    const view = {
      update: (parts: Partial<EngineParts>): void => this.show(parts),
      failed: (message: string): void => this.fail(message),
    };
    this.post({ failure: null });
    this.worker.openOverview(view, following.signal).catch((error: unknown) => {
      // A restarted engine reports a change, and `ask` then follows the projects again.
      if (this.following === following) this.following = undefined;
      this.fail(error);
    });
    return following;
  }

  private show(parts: Partial<EngineParts>): void {
    const { folders } = this;
    const { recent, ...others } = Object.assign(this.parts, parts);
    const needs = recent?.flatMap((session) => {
      const attention = attentionOf(session, session.isTakenOver, folders.isUnseen(session));
      return attention ? [{ attention, session }] : [];
    });
    const keys = folders.sessions().map(({ session }) => session.key);
    const window = { isTrusted: vscode.workspace.isTrusted, hasFolders: folders.all().length > 0, keys: keys.sort() };
    this.post({ ...others, needs, window });
  }

  private async receive(message: unknown): Promise<void> {
    const request = parseRequest(message);
    if (!request) throw new Error('The overview page sent a message that Baton does not know.');
    if (request.type === 'ready') {
      this.sent = new LastSent();
      this.show({});
    } else if (request.type === 'ask') {
      this.query = request.query;
      await this.folders.ready();
      this.ask();
    } else if (request.type === 'markSeen') {
      this.folders.markSeen(this.parts.recent ?? []);
      this.show({});
    } else await this.open(request);
  }

  private async open(request: Extract<OverviewRequest, { key: string }>): Promise<unknown> {
    const listed = this.folders.sessions().find(({ session }) => session.key === request.key);
    if (!listed) return this.openWindowOf(request.key);
    const target = targetOf(listed);
    if (request.type === 'open') return runCommand('baton.showTimeline', target);
    if (request.type === 'resume') return runCommand('baton.resume', target);
    const lane = this.parts.lanes?.lanes.find(({ session }) => session.key === request.key);
    const path = lane?.detail?.files.find((file) => file === request.path);
    return runCommand('baton.openFile', { ...target, path });
  }

  /** The editor brings a window to the front if it has the folder open already. */
  private async openWindowOf(key: string): Promise<void> {
    const { recent = [], lanes } = this.parts;
    const session = [...recent, ...(lanes?.lanes.map((lane) => lane.session) ?? [])].find((one) => one.key === key);
    if (!session) return;
    const folder = [session.checkout, session.project].find((path) => existsSync(path));
    if (folder === undefined) notify('warning', `The folder ${session.project} no longer exists.`);
    else await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true });
  }

  private post(parts: Partial<OverviewParts>): void {
    const changed = this.sent.changed(parts);
    if (Object.keys(changed).length > 0) void this.tab.panel?.webview.postMessage(changed);
  }

  private fail(error: unknown): void {
    if (isCancellation(error)) return;
    const failure = line(messageOf(error));
    this.folders.log.error(`Overview: ${failure}`);
    this.post({ failure });
  }
}
