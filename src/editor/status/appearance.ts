import type * as vscode from 'vscode';
import { isHistory, standingOf, type Standing } from '../../model/overview';
import type { ContextUse, Session } from '../../model/session';
import { isContextFull } from '../../model/state';
import { describeContext, describeStop, statusWord } from '../../render/wording';

export interface Look {
  icon: string;
  /** Stands in for the icon at the right edge of a row, where the editor takes only text. */
  sign: string;
  color?: string;
  word: string;
}

const LOOKS: Record<Standing, Omit<Look, 'word'>> = {
  waiting: { icon: 'bell-dot', sign: '?', color: 'list.warningForeground' },
  limit: { icon: 'error', sign: '⊘', color: 'list.errorForeground' },
  failed: { icon: 'error', sign: '✕', color: 'list.errorForeground' },
  stale: { icon: 'debug-disconnect', sign: '!', color: 'list.warningForeground' },
  canGoOn: { icon: 'debug-continue', sign: '↻', color: 'charts.green' },
  working: { icon: 'pulse', sign: '►', color: 'charts.green' },
  idle: { icon: 'circle-large-outline', sign: '○' },
  ended: { icon: 'history', sign: '' },
};
const METER_CELLS = 10;

/** A turn has finished, and the user has not looked at it. */
export const UNSEEN_LOOK: Look = { icon: 'circle-filled', sign: '●', color: 'textLink.foreground', word: 'finished' };

/** How a session's status looks, the same in the tree, the status bar and the pickers. */
export function lookOf(session: Session, now: number): Look {
  const standing = standingOf(session, now);
  const look = { ...LOOKS[standing], word: standing === session.status ? standing : statusWord(session) };
  return isHistory(session, now) ? { ...look, color: undefined } : look;
}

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
