import * as vscode from 'vscode';
import type { AgentLimit } from '../../model/limits';
import { limitsInView, sessionsInView } from '../../model/overview';
import { isContextFull } from '../../model/state';
import { describeLimit } from '../../render/wording';
import { clip } from '../../base/text';
import { HOUR_MS, shortAge } from '../../base/time';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { withoutIcons } from '../messages';
import type { Listed } from '../sessions/target';
import { settings } from '../settings';
import { appendLines, contextMeter, lookOf, situationOf } from './appearance';

const LISTED_SESSIONS = 8;
const AGENT_CHARS = 20;
/** The item has room for this many phrases, and counts the sessions that are left. */
const PHRASES = 2;
const LIMIT_ICONS: Record<AgentLimit['state'], string> = {
  room: 'dashboard',
  low: 'warning',
  spent: 'error',
  reset: 'debug-continue',
};

type Shown = Listed & { needsUser: boolean };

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
    const text = headline(shown, now);
    const isWaiting = first.session.status === 'waiting';
    this.item.text = `$(${lookOf(first.session, now).icon}) ${withoutIcons(text)}`;
    this.item.accessibilityInformation = { label: `Baton: ${text}`, role: 'button' };
    this.item.backgroundColor = isWaiting ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    this.item.tooltip = this.tooltip(shown, now);
    this.item.show();
    const ages = shown.slice(0, LISTED_SESSIONS).map(({ session }) => shortAge(session.seenAt, now));
    // An age in days stays true for longer than its session may stay in view.
    this.timer = setTimeout(() => this.paint(), Math.min(HOUR_MS, ...ages.map(({ validForMs }) => validForMs)));
  }

  private tooltip(shown: readonly Listed[], now: number): vscode.MarkdownString {
    const tooltip = new vscode.MarkdownString('', true);
    tooltip.isTrusted = { enabledCommands: ['baton.enable', 'baton.showOverview'] };
    for (const { session } of shown.slice(0, LISTED_SESSIONS)) {
      const { context } = session;
      const { icon, word } = lookOf(session, now);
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
    const all = this.folders.all();
    const limits = all.flatMap(({ state }) => state.limits);
    appendLimits(tooltip, limitsInView(limits, now), now);
    for (const folder of new Set(shown.map((one) => one.folder))) {
      if (!folder.enabled) appendEnableLink(tooltip, folder, all.length > 1);
    }
    return tooltip.appendMarkdown('[Show Overview](command:baton.showOverview) · Click for actions.');
  }
}

/** Says who needs the user, the most urgent first, and then who else is live. */
function headline(shown: readonly Shown[], now: number): string {
  const groups = new Map<string, Shown[]>();
  for (const one of shown) {
    const word = one.needsUser ? lookOf(one.session, now).word : 'live';
    groups.set(word, [...(groups.get(word) ?? []), one]);
  }
  const phrases = [...groups].slice(0, PHRASES).map(([word, [only, ...others]]) => {
    const many = word === 'live' ? 'agents live' : word.replace(' its ', ' a ');
    if (!only || others.length > 0) return `${others.length + 1} ${many}`;
    const { agent, seenAt } = only.session;
    const phrase = `${clip(agent, AGENT_CHARS)} ${lookOf(only.session, now).word}`;
    return shown.length === 1 ? `${phrase} · ${shortAge(seenAt, now).text}` : phrase;
  });
  const left = [...groups.values()].slice(PHRASES).flat().length;
  return [...phrases, ...(left > 0 ? [`${left} more`] : [])].join(' · ');
}

function appendLimits(tooltip: vscode.MarkdownString, limits: readonly AgentLimit[], now: number): void {
  for (const limit of limits) {
    tooltip.appendMarkdown(`$(${LIMIT_ICONS[limit.state]}) `);
    appendLines(tooltip, [`${limit.agent}: ${describeLimit(limit, now)}`]);
  }
  if (limits.length > 0) tooltip.appendMarkdown('\n---\n\n');
}

function appendEnableLink(tooltip: vscode.MarkdownString, { root, source }: FolderModel, isOneOfMany: boolean): void {
  const query = encodeURIComponent(JSON.stringify([{ root }]));
  tooltip.appendText(isOneOfMany ? `Checkpoints are off in ${source.name}.` : 'Checkpoints are off.');
  // The angle brackets keep a bracket in the folder's name from ending the link.
  tooltip.appendMarkdown(` [Enable](<command:baton.enable?${query}>)  \n`);
}
