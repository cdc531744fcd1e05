import * as vscode from 'vscode';
import { needsUser, sessionsInView } from '../../model/overview';
import { isContextFull } from '../../model/state';
import { isLive } from '../../model/status';
import { clip } from '../../base/text';
import { shortAge } from '../../base/time';
import type { OpenFolders } from '../folders/openFolders';
import { withoutIcons } from '../messages';
import type { Listed } from '../sessions/target';
import { settings } from '../settings';
import { appendLines, contextMeter, lookOf, situationOf } from './appearance';

const LISTED_SESSIONS = 8;
const AGENT_CHARS = 20;

/** The heartbeat: who is at work, and how lately they showed a sign of life. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('baton.heartbeat', vscode.StatusBarAlignment.Left);
  private readonly subscription: vscode.Disposable;
  private timer?: NodeJS.Timeout;

  constructor(private readonly folders: OpenFolders) {
    this.item.name = 'Baton';
    this.item.command = 'baton.showActions';
    this.subscription = folders.onDidChange(() => this.paint());
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscription.dispose();
    this.item.dispose();
  }

  private paint(): void {
    clearTimeout(this.timer);
    const now = Date.now();
    const shown = settings.showsStatusBar() ? sessionsInView(this.folders.sessions(), now) : [];
    const [first] = shown;
    if (!first) {
      this.item.hide();
      return;
    }
    const live = shown.filter(({ session }) => isLive(session.status));
    const waiting = live.filter(({ session }) => session.status === 'waiting').length;
    const { icon, word } = lookOf(first.session);
    const alike = shown.filter(({ session }) => lookOf(session).word === word).length;
    const text =
      live.length > 1
        ? `${live.length} agents${needsUser(first.session) ? ` · ${alike} ${word}` : ' live'}`
        : `${clip(first.session.agent, AGENT_CHARS)} ${word} · ${shortAge(first.session.seenAt, now).text}`;
    this.item.text = `$(${icon}) ${withoutIcons(text)}`;
    this.item.accessibilityInformation = { label: `Baton: ${text}`, role: 'button' };
    this.item.backgroundColor = waiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    this.item.tooltip = this.tooltip(shown, now);
    this.item.show();
    this.timer = setTimeout(
      () => this.paint(),
      Math.min(...shown.slice(0, LISTED_SESSIONS).map(({ session }) => shortAge(session.seenAt, now).validForMs)),
    );
  }

  private tooltip(shown: readonly Listed[], now: number): vscode.MarkdownString {
    const tooltip = new vscode.MarkdownString('', true);
    tooltip.isTrusted = { enabledCommands: ['baton.enable'] };
    for (const { session } of shown.slice(0, LISTED_SESSIONS)) {
      const { context } = session;
      const { icon, word } = lookOf(session);
      tooltip.appendMarkdown(`$(${icon}) `);
      appendLines(tooltip, [
        `${session.agent} · ${word} · ${shortAge(session.seenAt, now).text}`,
        session.title,
        situationOf(session, now),
      ]);
      if (context && isContextFull(context)) tooltip.appendMarkdown('$(warning) ');
      appendLines(tooltip, [context && contextMeter(context)]);
      tooltip.appendMarkdown('\n---\n\n');
    }
    appendLines(tooltip, [shown.length > LISTED_SESSIONS && `and ${shown.length - LISTED_SESSIONS} more`]);
    const off = shown.some(({ folder }) => !folder.enabled);
    return tooltip.appendMarkdown(off ? 'Checkpoints are off. [Enable](command:baton.enable)' : 'Click for actions.');
  }
}
