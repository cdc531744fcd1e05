import * as vscode from 'vscode';
import type { EngineWorker } from '../../engine/api';
import { messageOf } from '../../base/problem';
import { describeStop } from '../../render/wording';
import { runCommand } from '../commands';
import type { Blocked, OpenFolders } from '../folders/openFolders';
import { notify } from '../messages';
import { targetOf } from '../sessions/target';
import { settings } from '../settings';

/** The focused window gets this head start, so that the one notification appears where the user is. */
const UNFOCUSED_DELAY_MS = 700;

/** Tells of a usage limit or an error once, however many windows see it. */
export function alertWhenBlocked(
  folders: OpenFolders,
  worker: EngineWorker,
  storage: vscode.Uri,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const alert = async (located: Blocked): Promise<void> => {
    const { session, stopId } = located;
    if (!session.stop || !settings.notifiesWhenBlocked()) return;
    if (!vscode.window.state.focused) await new Promise((resolve) => setTimeout(resolve, UNFOCUSED_DELAY_MS));
    const isOurs = await worker.claimOnce(vscode.Uri.joinPath(storage, 'alerts').fsPath, stopId);
    if (!isOurs) {
      log.info(`Not telling that ${session.key} is blocked, because that has been told in a window already`);
      return;
    }
    const continueIn = { 'Continue in…': () => runCommand('baton.continueIn', targetOf(located)) };
    notify('warning', `${session.agent} ${describeStop(session.stop, Date.now())}: ${session.title}`, {
      ...(vscode.workspace.isTrusted ? continueIn : {}),
      'Don’t Show Again': settings.silenceBlocked,
    });
  };
  return folders.onDidBlock((located) => {
    alert(located).catch((error: unknown) => log.error(messageOf(error)));
  });
}
