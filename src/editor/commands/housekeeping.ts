import * as vscode from 'vscode';
import { cleanup, planCleanup } from '../../actions/tidy/cleanup';
import { enable } from '../../actions/transaction';
import { emptyTrash, listTrash } from '../../actions/tidy/trash';
import { DEFAULT_CLEANUP_DAYS } from '../../session/checkpoint';
import { formatBytes, plural } from '../../session/text';
import type { Folders } from '../folders';
import { confirm, notify, withBusyStatus, withProgress } from '../messages';
import { chooseWorkspace, sessionItem } from './pick';
import type { Commands } from './register';
import { offerUndo } from './undo';

export function housekeepingCommands(folders: Folders): Commands {
  return {
    'baton.enable': async (argument) => {
      const workspace = await chooseWorkspace(folders, argument, 'Enable Checkpoints');
      if (!workspace) return;
      await enable(workspace);
      notify('info', 'Checkpoints are on. Baton keeps them in .agent-trace/baton, which git ignores.');
    },

    'baton.cleanup': async (argument) => {
      const title = 'Clean Up Old Sessions';
      const workspace = await chooseWorkspace(folders, argument, title);
      if (!workspace) return;
      const days = await vscode.window.showInputBox({
        title,
        prompt: 'Take Baton’s data for sessions older than this many days. The agents’ own transcripts stay.',
        value: String(DEFAULT_CLEANUP_DAYS),
        validateInput: (text) => (/^\d+$/.test(text) ? undefined : 'A whole number of days'),
      });
      if (days === undefined) return;
      const plan = await withProgress('Looking for old data', (signal) => planCleanup(workspace, Number(days), signal));
      const rows = plan.map((item) => ({
        ...sessionItem({ workspace, session: item.session }),
        detail: `${plural(item.checkpoints.length, 'checkpoint')}, ${formatBytes(item.bytes)}${item.spared.length > 0 ? `; ${item.spared.length} kept` : ''}`,
        picked: true,
        item,
      }));
      const placeHolder = 'These go to Baton’s trash. Untick what should stay.';
      const ticked =
        rows.length > 0 ? await vscode.window.showQuickPick(rows, { title, placeHolder, canPickMany: true }) : [];
      if (!ticked) return;
      const items = ticked.map(({ item }) => item);
      const batch = await withBusyStatus('cleaning up', () => cleanup(workspace, items));
      offerUndo(workspace, batch, 'There is nothing to clean up.');
    },

    'baton.emptyTrash': async (argument) => {
      const workspace = await chooseWorkspace(folders, argument, 'Empty Trash');
      if (!workspace) return;
      const { batches, bytes } = listTrash(workspace);
      const contents =
        batches.length > 0
          ? `It holds ${plural(batches.length, 'item')}, ${formatBytes(bytes)}.`
          : 'It holds no checkpoints.';
      const snapshots = `Snapshots take ${formatBytes(await workspace.store.snapshots().size())}; those that nothing needs go too.`;
      if (!(await confirm('Empty Baton’s trash for good?', `${contents} ${snapshots}`, 'Empty Trash'))) return;
      const freed = await withBusyStatus('emptying the trash', () => emptyTrash(workspace));
      notify('info', `Emptied the trash and freed ${formatBytes(freed)}.`);
    },
  };
}
