import * as vscode from 'vscode';
import { canGoOn, isBlocked } from '../../model/ranking';
import type { ContextUse, Session } from '../../model/session';
import { isContextFull } from '../../model/state';
import type { Status } from '../../model/status';
import { describeContext, describeStop, statusWord } from '../../render/wording';

interface Look {
  icon: string;
  color?: string;
  word: string;
}

const LOOKS: Record<Status, Omit<Look, 'word'>> = {
  working: { icon: 'pulse', color: 'charts.green' },
  waiting: { icon: 'bell-dot', color: 'list.warningForeground' },
  idle: { icon: 'circle-large-outline', color: 'charts.blue' },
  stale: { icon: 'debug-disconnect', color: 'list.warningForeground' },
  ended: { icon: 'history', color: 'descriptionForeground' },
};
const METER_CELLS = 10;

/** How a session's status looks, the same in the tree, the status bar and the pickers. */
export function lookOf(session: Session): Look {
  if (canGoOn(session)) return { icon: 'debug-continue', color: 'charts.green', word: statusWord(session) };
  const look = isBlocked(session) ? { icon: 'error', color: 'list.errorForeground' } : LOOKS[session.status];
  return { ...look, word: statusWord(session) };
}

export const themeIcon = ({ icon, color }: Pick<Look, 'icon' | 'color'>): vscode.ThemeIcon =>
  new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color));

/** What it is doing or why it stopped, if that is worth saying. */
export function situationOf(session: Session, now: number): string | undefined {
  if (session.stop && session.stop.reason !== 'completed') return describeStop(session.stop, now);
  return session.activity ?? undefined;
}

export function contextMeter(context: ContextUse): string {
  if (context.percent === null) return `Context: ${describeContext(context)}`;
  const filled = Math.min(Math.round((context.percent * METER_CELLS) / 100), METER_CELLS);
  const warning = isContextFull(context) ? ', nearly full' : '';
  return `Context ${'▰'.repeat(filled)}${'▱'.repeat(METER_CELLS - filled)} ${describeContext(context)}${warning}`;
}

/** Adds lines of text to a tooltip. Nothing in them becomes markup. */
export function appendLines(
  tooltip: vscode.MarkdownString,
  lines: readonly (string | false | null | undefined)[],
): void {
  for (const line of lines) if (line) tooltip.appendText(line).appendMarkdown('  \n');
}
