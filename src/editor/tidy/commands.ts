import * as vscode from 'vscode';
import type { TrashBatch } from '../../engine/api';
import { DEFAULT_CLEANUP_DAYS } from '../../model/checkpoint';
import { idsOf } from '../../model/ids';
import { sessionKey } from '../../model/session';
import { describeCleanupItem, describeSpared, describeTrash } from '../../render/tidyText';
import { formatBytes, plural } from '../../base/text';
import type { Commands } from '../commandIds';
import { saveNotesOf } from '../files/unsaved';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { confirm, notify, withBusyStatus, withProgress } from '../messages';
import { askForText } from '../questions';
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
      const days = await askForText({
        title,
        prompt: 'Take Baton’s data for sessions older than this many days. The agents’ own transcripts stay.',
        value: String(DEFAULT_CLEANUP_DAYS),
        validateInput: (text) => (/^\d+$/.test(text) ? undefined : 'A whole number of days'),
      });
      if (days === undefined) return;
      const plan = await withProgress('Looking for old data', (signal) =>
        folder.engine.planCleanup(Number(days), signal),
      );
      const rows = plan.items.map((item) => ({
        ...sessionItem({ folder, session: item.session }),
        detail: describeCleanupItem(item),
        picked: true,
      }));
      const spared = describeSpared(plan.spared);
      const placeHolder = spared || 'Notes and labelled checkpoints always stay.';
      const options = {
        title: `${title}: untick what should stay out of the trash`,
        placeHolder,
        canPickMany: true,
        ignoreFocusOut: true,
      } as const;
      const ticked = rows.length > 0 ? await vscode.window.showQuickPick(rows, options) : [];
      if (!ticked) return;
      const unticked = rows.filter((row) => !ticked.includes(row)).map(({ session }) => session.key);
      const batch = await withBusyStatus('cleaning up', () => folder.engine.cleanup(plan, unticked));
      const moved = new Set(batch?.sessions.map(sessionKey));
      const held = ticked.filter(({ session }) => !moved.has(session.key)).length;
      const remark =
        held > 0
          ? ` Spared ${plural(held, 'ticked session')} that changed, or that one which stays inherits from.`
          : '';
      offerUndo(folder, batch, `There is nothing to clean up. ${spared}`, remark);
    },

    'baton.emptyTrash': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Empty Trash');
      if (!folder) return;
      const contents = describeTrash(await folder.engine.listTrash());
      const snapshots = `Snapshots take ${formatBytes(await folder.engine.snapshotBytes())}; those that nothing needs go too.`;
      if (!(await confirm('Empty Baton’s trash for good?', `${contents}\n\n${snapshots}`, 'Empty Trash'))) return;
      const freed = await withBusyStatus('emptying the trash', () => folder.engine.emptyTrash());
      notify('info', `Emptied the trash and freed ${formatBytes(freed)}.`);
    },
  };
}

function offerUndo(folder: FolderModel, batch: TrashBatch | undefined, otherwise: string, remark = ''): void {
  if (batch)
    notify('info', `Moved ${batch.description} to Baton’s trash.${remark}`, { Undo: () => undo(folder, batch.id) });
  else notify('info', otherwise + remark);
}

async function undo({ engine }: FolderModel, batchId?: string): Promise<void> {
  const undone = await engine.undoClear(batchId);
  if (!undone) notify('info', 'There is nothing to undo.');
  else if (undone.blocked.length === 0) notify('info', `Brought back ${undone.description}.`);
  else
    notify('warning', `Something newer is in the place of ${undone.blocked.join(', ')}, so that stays in the trash.`);
}
