import * as vscode from 'vscode';
import { createCheckpoint } from '../../actions/checkpoints/create';
import { clearCheckpoints, clearCurrent } from '../../actions/tidy/clear';
import { regenerate } from '../../actions/checkpoints/regenerate';
import type { Checkpoint } from '../../session/checkpoint';
import { quotedName } from '../../session/wording';
import { plural } from '../../session/text';
import type { Folders } from '../folders';
import { notify, withBusyStatus, withProgress } from '../messages';
import type { SummaryModel } from '../summaryModel';
import type { Located } from '../target';
import { editorUri } from '../uris';
import {
  checkpointItem,
  chooseSession,
  chooseSessionToSaveIn,
  chooseWorkspace,
  mayHaveCheckpoints,
  named,
  type Chosen,
} from './pick';
import type { Commands } from './register';
import { offerUndo, undo } from './undo';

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
      notify('info', `Saved checkpoint ${quotedName(checkpoint)}. ${checkpoint.filesNote ?? ''}`, {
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
        vscode.commands.executeCommand('vscode.diff', editorUri(before), editorUri(path), 'Checkpoint: Before ↔ Now');
      notify(remarks.length > 0 ? 'warning' : 'info', [`Regenerated ${quotedName(result)}.`, ...remarks].join(' '), {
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
      const source = named(folders, argument)?.session.source;
      if (workspace) offerUndo(workspace, await clearCurrent(workspace, source), 'There is no current session.');
    },

    'baton.undoClear': async (argument) => {
      const workspace = await chooseWorkspace(folders, argument, 'Undo Clear');
      if (workspace) await undo(workspace);
    },
  };
}

const open = ({ path }: Checkpoint): Thenable<unknown> => vscode.window.showTextDocument(editorUri(path));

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
  const paths = new Set(workspace.checkpoints(session).map(({ path }) => editorUri(path).fsPath));
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && paths.has(uri.fsPath));
  for (const document of unsaved) {
    if (!(await document.save())) throw new Error(`${document.uri.fsPath} has changes that could not be saved.`);
  }
}
