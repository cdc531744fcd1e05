import * as vscode from 'vscode';
import { createCheckpoint } from '../../actions/checkpoints/create';
import { clearCheckpoints, clearCurrent, undoClear } from '../../actions/tidy/clear';
import { unattributed } from '../../actions/find';
import { regenerate } from '../../actions/checkpoints/regenerate';
import type { TrashBatch } from '../../actions/tidy/trash';
import type { Checkpoint } from '../../session/checkpoint';
import { UNATTRIBUTED } from '../../session/session';
import { isLive } from '../../session/status';
import { plural } from '../../session/text';
import type { Workspace } from '../../workspace/workspace';
import type { Folders } from '../folders';
import { notify, withBusyStatus, withProgress } from '../messages';
import type { SummaryModel } from '../summaryModel';
import type { Located } from '../target';
import {
  checkpointItem,
  chooseSession,
  chooseWorkspace,
  liveFirst,
  mayHaveCheckpoints,
  named,
  pickSession,
  type Chosen,
} from './pick';
import type { Commands } from './register';

export function checkpointCommands(folders: Folders, model: SummaryModel): Commands {
  return {
    'baton.createCheckpoint': async (argument) => {
      const located = await chooseSessionToSaveIn(folders, argument, 'Create Checkpoint');
      if (!located) return;
      const label = await vscode.window.showInputBox({
        title: 'Create Checkpoint',
        prompt: 'A label is optional. A labelled checkpoint is never thinned out.',
        placeHolder: 'Label',
      });
      if (label === undefined) return;
      const checkpoint = await withBusyStatus('saving a checkpoint', () =>
        createCheckpoint(located.workspace, located.session, label),
      );
      notify('info', `Saved checkpoint “${nameOf(checkpoint)}”. ${checkpoint.filesNote ?? ''}`, {
        Open: () => open(checkpoint),
      });
    },

    'baton.regenerateCheckpoint': async (argument) => {
      const chosen = await chooseOneOrAll(
        folders,
        argument,
        'Regenerate Checkpoint',
        () => 'Up to now',
        () => true,
      );
      if (!chosen) return;
      await saveNotes(chosen);
      const summarizer = await model.current();
      const title = summarizer ? `Asking ${summarizer.label} for a summary` : 'Regenerating the checkpoint';
      const result = await withProgress(title, (signal) =>
        regenerate(chosen.workspace, chosen, { summarizer, signal }),
      );
      const { replacedPath, path, remarks } = result;
      const compare = (before: string): Thenable<unknown> =>
        vscode.commands.executeCommand(
          'vscode.diff',
          vscode.Uri.file(before),
          vscode.Uri.file(path),
          'Checkpoint: Before ↔ Now',
        );
      notify(remarks.length > 0 ? 'warning' : 'info', [`Regenerated “${nameOf(result)}”.`, ...remarks].join(' '), {
        Open: () => open(result),
        ...(replacedPath === null ? {} : { 'Show Replaced Text': () => compare(replacedPath) }),
      });
    },

    'baton.clearCheckpoints': async (argument) => {
      const all = (count: number): string => `All ${plural(count, 'checkpoint')}`;
      const chosen = await chooseOneOrAll(folders, argument, 'Clear Checkpoints', all, mayHaveCheckpoints);
      if (!chosen) return;
      await saveNotes(chosen);
      offerUndo(chosen.workspace, await clearCheckpoints(chosen.workspace, chosen), 'It has no checkpoints.');
    },

    'baton.clearCurrentSession': async (argument) => {
      const workspace = await chooseWorkspace(folders, argument, 'Clear Current Session');
      if (workspace) offerUndo(workspace, await clearCurrent(workspace), 'There is no current session.');
    },

    'baton.undoClear': async (argument) => {
      const workspace = await chooseWorkspace(folders, argument, 'Undo Clear');
      if (workspace) await undo(workspace);
    },
  };
}

const nameOf = ({ label, title }: Checkpoint): string => label ?? title;

const open = ({ path }: Checkpoint): Thenable<unknown> => vscode.window.showTextDocument(vscode.Uri.file(path));

/** The one live session; otherwise it asks. The workspace by itself is always on offer, as Unattributed. */
export async function chooseSessionToSaveIn(
  folders: Folders,
  argument: unknown,
  title: string,
): Promise<Located | undefined> {
  await folders.ready();
  const given = named(folders, argument);
  if (given) return given;
  const sessions = liveFirst(folders.sessions()).filter(({ session }) => session.id !== UNATTRIBUTED.id);
  const live = sessions.filter(({ session }) => isLive(session.status));
  if (live.length === 1) return live[0];
  const loose = folders.workspaces().map((workspace) => ({
    workspace,
    session: { ...unattributed(workspace), title: 'This workspace, with no session' },
  }));
  const candidates = [...live, ...loose, ...sessions.slice(live.length)];
  const picked = candidates.length === 1 ? candidates[0] : await pickSession(title, candidates);
  return picked?.session.id === UNATTRIBUTED.id
    ? { workspace: picked.workspace, session: unattributed(picked.workspace) }
    : picked;
}

/** A whole session, or one of its checkpoints. Only the palette has to ask which. */
async function chooseOneOrAll(
  folders: Folders,
  argument: unknown,
  title: string,
  wholeLabel: (count: number) => string,
  fits: (located: Located) => boolean,
): Promise<Chosen | undefined> {
  const chosen = await chooseSession(folders, argument, title, fits);
  if (!chosen || named(folders, argument)) return chosen;
  const checkpoints = chosen.workspace.checkpoints(chosen.session).toReversed();
  if (checkpoints.length <= 1) return chosen;
  const whole = { label: `$(layers) ${wholeLabel(checkpoints.length)}`, checkpoint: undefined };
  const item = await vscode.window.showQuickPick([whole, ...checkpoints.map(checkpointItem)], {
    title,
    placeHolder: 'Choose a checkpoint',
  });
  return item && { ...chosen, checkpoint: item.checkpoint };
}

/** Notes that are still being typed must not be left behind. */
async function saveNotes({ workspace, session }: Located): Promise<void> {
  const paths = new Set(workspace.checkpoints(session).map(({ path }) => vscode.Uri.file(path).fsPath));
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && paths.has(uri.fsPath));
  for (const document of unsaved) {
    if (!(await document.save())) throw new Error(`${document.uri.fsPath} has changes that could not be saved.`);
  }
}

export function offerUndo(workspace: Workspace, batch: TrashBatch | undefined, otherwise: string): void {
  if (batch) notify('info', `Moved ${batch.description} to Baton’s trash.`, { Undo: () => undo(workspace, batch.id) });
  else notify('info', otherwise);
}

async function undo(workspace: Workspace, batchId?: string): Promise<void> {
  const undone = await undoClear(workspace, batchId);
  if (!undone) notify('info', 'There is nothing to undo.');
  else if (undone.blocked.length === 0) notify('info', `Brought back ${undone.description}.`);
  else
    notify('warning', `Something newer is in the place of ${undone.blocked.join(', ')}, so that stays in the trash.`);
}
