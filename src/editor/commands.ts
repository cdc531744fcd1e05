import * as vscode from 'vscode';
import { messageOf, REPAIR_ADVICE } from '../base/problem';
import type { CommandId, Commands } from './commandIds';
import { isCancellation, notify } from './messages';

export const runCommand = (id: CommandId, argument?: unknown): Thenable<unknown> =>
  vscode.commands.executeCommand(id, argument);

export const repairButton = (argument?: unknown): Record<string, () => unknown> => ({
  'Repair Store': () => runCommand('baton.repairStore', argument),
});

/** A message that advises a repair gets the button for it. */
export const buttonsFor = (message: string, log: vscode.LogOutputChannel): Record<string, () => unknown> => ({
  ...(message.includes(REPAIR_ADVICE) && repairButton()),
  'Show Log': () => log.show(),
});

/** Hidden commands stay callable, so those that write or start programs check for trust themselves. */
export function needingTrust<Some extends Partial<Commands>>(commands: Some): Some {
  const guarded = Object.entries(commands).map(([id, run]) => [
    id,
    (argument: unknown): unknown => {
      if (vscode.workspace.isTrusted) return run(argument);
      notify('warning', 'Baton only shows sessions until you trust this workspace.', {
        'Manage Trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
      });
      return undefined;
    },
  ]);
  return Object.fromEntries(guarded) as Some;
}

/** The editor hands a view's title buttons the row that has the focus. These commands drop it, as they are not about that row. */
export const titleBarCommands: Commands<'titleBar'> = {
  'baton.resumeFromView': () => runCommand('baton.resume'),
  'baton.createCheckpointFromView': () => runCommand('baton.createCheckpoint'),
};

/** The one place where a command's failure becomes a message. */
export function registerCommands(commands: Commands, log: vscode.LogOutputChannel): vscode.Disposable[] {
  return Object.entries(commands).map(([id, run]) =>
    vscode.commands.registerCommand(id, async (argument: unknown) => {
      try {
        await run(argument);
      } catch (error) {
        if (isCancellation(error)) return;
        log.error(`${id}: ${error instanceof Error ? (error.stack ?? error.message) : messageOf(error)}`);
        notify('error', `Baton: ${messageOf(error)}`, buttonsFor(messageOf(error), log));
      }
    }),
  );
}
