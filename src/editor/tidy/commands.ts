import * as vscode from 'vscode';
import type { TrashBatch } from '../../engine/api';
import { DEFAULT_CLEANUP_DAYS } from '../../model/checkpoint';
import { idsOf } from '../../model/ids';
import { formatBytes, plural } from '../../base/text';
import type { Commands } from '../commandIds';
import { saveNotesOf } from '../files/unsaved';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { confirm, notify, withBusyStatus, withProgress } from '../messages';
import { chooseOneOrAll, chooseFolder, mayHaveCheckpoints, named, sessionItem } from '../sessions/pick';

/** The commands that fill, undo and empty Baton's trash. */
export function tidyCommands(folders: OpenFolders): Commands<'tidy'> {
  return {
    'baton.clearCheckpoints': async (argument) => {
      const all = (count: number): string => `All ${plural(count, 'checkpoint')}`;
      const chosen = await chooseOneOrAll(folders, argument, 'Clear Checkpoints', all, mayHaveCheckpoints);
      if (!chosen) return;
      await saveNotesOf(chosen);
      offerUndo(chosen.folder, await chosen.folder.engine.clearCheckpoints(idsOf(chosen)), 'It has no checkpoints.');
    },

    'baton.clearCurrentSession': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Clear Current Session');
      const source = (await named(folders, argument))?.session.source;
      if (folder) offerUndo(folder, await folder.engine.clearCurrent(source), 'There is no current session.');
    },

    'baton.undoClear': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Undo Clear');
      if (folder) await undo(folder);
    },

    'baton.cleanup': async (argument) => {
      const title = 'Clean Up Old Sessions';
      const folder = await chooseFolder(folders, argument, title);
      if (!folder) return;
      const days = await vscode.window.showInputBox({
        title,
        prompt: 'Take Baton’s data for sessions older than this many days. The agents’ own transcripts stay.',
        value: String(DEFAULT_CLEANUP_DAYS),
        validateInput: (text) => (/^\d+$/.test(text) ? undefined : 'A whole number of days'),
      });
      if (days === undefined) return;
      const plan = await withProgress('Looking for old data', (signal) =>
        folder.engine.planCleanup(Number(days), signal),
      );
      const rows = plan.map((item) => ({
        ...sessionItem({ folder, session: item.session }),
        detail: `${plural(item.checkpoints.length, 'checkpoint')}, ${formatBytes(item.bytes)}${item.spared.length > 0 ? `; ${item.spared.length} kept` : ''}`,
        picked: true,
        item,
      }));
      const placeHolder = 'These go to Baton’s trash. Untick what should stay.';
      const ticked =
        rows.length > 0 ? await vscode.window.showQuickPick(rows, { title, placeHolder, canPickMany: true }) : [];
      if (!ticked) return;
      const items = ticked.map(({ item }) => item);
      const batch = await withBusyStatus('cleaning up', () => folder.engine.cleanup(items));
      offerUndo(folder, batch, 'There is nothing to clean up.');
    },

    'baton.emptyTrash': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Empty Trash');
      if (!folder) return;
      const { batches, bytes } = await folder.engine.listTrash();
      const contents =
        batches.length > 0
          ? `It holds ${plural(batches.length, 'item')}, ${formatBytes(bytes)}.`
          : 'It holds no checkpoints.';
      const snapshots = `Snapshots take ${formatBytes(await folder.engine.snapshotBytes())}; those that nothing needs go too.`;
      if (!(await confirm('Empty Baton’s trash for good?', `${contents} ${snapshots}`, 'Empty Trash'))) return;
      const freed = await withBusyStatus('emptying the trash', () => folder.engine.emptyTrash());
      notify('info', `Emptied the trash and freed ${formatBytes(freed)}.`);
    },
  };
}

function offerUndo(folder: FolderModel, batch: TrashBatch | undefined, otherwise: string): void {
  if (batch) notify('info', `Moved ${batch.description} to Baton’s trash.`, { Undo: () => undo(folder, batch.id) });
  else notify('info', otherwise);
}

async function undo({ engine }: FolderModel, batchId?: string): Promise<void> {
  const undone = await engine.undoClear(batchId);
  if (!undone) notify('info', 'There is nothing to undo.');
  else if (undone.blocked.length === 0) notify('info', `Brought back ${undone.description}.`);
  else
    notify('warning', `Something newer is in the place of ${undone.blocked.join(', ')}, so that stays in the trash.`);
}
