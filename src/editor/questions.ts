import * as vscode from 'vscode';
import { clip, oneLine } from '../base/text';
import type { Session } from '../model/session';

const SESSION_TITLE_CHARS = 48;

/** An input box that stays open, with what was typed, while the user looks something up in the editor. */
export const askForText = (options: vscode.InputBoxOptions): Thenable<string | undefined> =>
  vscode.window.showInputBox({ ...options, ignoreFocusOut: true });

/** The title of a question about a session, which Baton may have chosen without asking. */
export const titleAbout = (action: string, { title, agent }: Session): string =>
  `${action}: ${clip(oneLine(title), SESSION_TITLE_CHARS)} (${agent})`;
