import * as vscode from 'vscode';
import type { EngineWorker } from '../../engine/api';
import { messageOf } from '../../base/problem';
import { HOUR_MS } from '../../base/time';
import type { AgentLimit } from '../../model/limits';
import { limitsInView } from '../../model/overview';
import { describeLimit, describeStop } from '../../render/wording';
import { runCommand } from '../commands';
import type { Blocked, OpenFolders } from '../folders/openFolders';
import { notify, type Buttons } from '../messages';
import { targetOf } from '../sessions/target';
import { settings } from '../settings';

/** The focused window gets this head start, so that the one notification appears where the user is. */
const UNFOCUSED_DELAY_MS = 700;

/** Tells of a usage limit, a nearly spent one or an error once, however many windows see it. */
export function registerAlerts(
  folders: OpenFolders,
  worker: EngineWorker,
  storage: vscode.Uri,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const warnOnce = async (id: string, news: string, message: string, buttons: Buttons): Promise<void> => {
    if (!settings.notifiesWhenBlocked()) return;
    if (!vscode.window.state.focused) await new Promise((resolve) => setTimeout(resolve, UNFOCUSED_DELAY_MS));
    const isOurs = await worker.claimOnce(vscode.Uri.joinPath(storage, 'alerts').fsPath, id);
    if (isOurs) notify('warning', message, { ...buttons, 'Don’t Show Again': settings.silenceBlocked });
    else log.info(`Not telling that ${news}, because that has been told in a window already`);
  };

  const warnOfStop = async (located: Blocked): Promise<void> => {
    const { session, stopId } = located;
    if (!session.stop) return;
    const message = `${session.agent} ${describeStop(session.stop, Date.now())}: ${session.title}`;
    const continueIn = { 'Continue in…': () => runCommand('baton.continueIn', targetOf(located)) };
    await warnOnce(stopId, `${session.key} is blocked`, message, vscode.workspace.isTrusted ? continueIn : {});
  };

  const handled = new Set<string>();
  const warnOfLowLimits = async (): Promise<void> => {
    // A folder that is still being read may know of a later reading.
    await folders.ready();
    const limits = folders.all().flatMap(({ state }) => state.limits);
    for (const limit of limitsInView(limits, Date.now())) {
      const id = periodOf(limit);
      if (limit.state !== 'low' || handled.has(id)) continue;
      handled.add(id);
      await warnOnce(id, `${limit.agent} is near its limit`, `${limit.agent}: ${describeLimit(limit, Date.now())}.`, {
        'Show Overview': () => vscode.commands.executeCommand('baton.showOverview'),
      });
    }
  };

  const fail = (error: unknown): void => log.error(messageOf(error));
  return vscode.Disposable.from(
    folders.onDidBlock((located) => warnOfStop(located).catch(fail)),
    folders.onDidChange(() => warnOfLowLimits().catch(fail)),
  );
}

/** Names the period that a limit is for. Its end is rounded, since it moves by seconds from one reading to the next. */
function periodOf({ agent, resetsAt, seenAt }: AgentLimit): string {
  const end = resetsAt === null ? seenAt.slice(0, 10) : Math.round(Date.parse(resetsAt) / HOUR_MS);
  return `low ${agent} ${end}`;
}
