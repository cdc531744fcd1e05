import * as vscode from 'vscode';
import { claimOnce } from '../actions/claim';
import { messageOf } from '../session/problem';
import { describeStop } from '../session/wording';
import type { Folders } from './folders';
import { notify } from './messages';
import { settings } from './settings';
import { targetOf, type Located } from './target';

/** The focused window gets this head start, so that the one notification appears where the user is. */
const UNFOCUSED_DELAY_MS = 700;

/** Tells of a usage limit or an error once, however many windows see it. */
export function alertWhenBlocked(
  folders: Folders,
  storage: vscode.Uri,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const alert = async (located: Located): Promise<void> => {
    const { workspace, session } = located;
    if (!session.stop || !settings.notifiesWhenBlocked()) return;
    const turn = (await workspace.log(session)).tally.turn?.key ?? session.updatedAt;
    if (!vscode.window.state.focused) await new Promise((resolve) => setTimeout(resolve, UNFOCUSED_DELAY_MS));
    if (!claimOnce(vscode.Uri.joinPath(storage, 'alerts').fsPath, `${session.key} ${session.stop.reason} ${turn}`))
      return;
    const continueIn = { 'Continue in…': () => vscode.commands.executeCommand('baton.continueIn', targetOf(located)) };
    notify('warning', `${session.agent} ${describeStop(session.stop, Date.now())}: ${session.title}`, {
      ...(vscode.workspace.isTrusted ? continueIn : {}),
      'Don’t Show Again': settings.silenceBlocked,
    });
  };
  return folders.onDidBlock((located) => {
    alert(located).catch((error: unknown) => log.error(messageOf(error)));
  });
}
