import * as vscode from 'vscode';
import type { Checkpoint } from '../../model/checkpoint';
import type { Progress } from '../../engine/api';
import { checkpointsAreOn, describeProgress, quotedName } from '../../render/wording';
import { idsOf } from '../../model/ids';
import type { Commands } from '../commandIds';
import { saveNotesOf } from '../files/unsaved';
import type { OpenFolders } from '../folders/openFolders';
import { editorUri } from '../folders/uris';
import { notify, withProgress } from '../messages';
import { askForText, titleAbout } from '../questions';
import { chooseOneOrAll, chooseSessionToSaveIn, chooseFolder } from '../sessions/pick';
import type { SummaryModel } from './summaryModel';

export function checkpointCommands(folders: OpenFolders, model: SummaryModel): Commands<'checkpoints'> {
  return {
    'baton.enable': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Enable Checkpoints');
      if (!folder) return;
      notify('info', checkpointsAreOn(await folder.engine.enable()));
      await withSnapshotProgress('Taking the first snapshot', (progress) => folder.engine.takeFirstSnapshot(progress));
    },

    'baton.createCheckpoint': async (argument) => {
      const located = await chooseSessionToSaveIn(folders, argument, 'Create Checkpoint');
      if (!located) return;
      const label = await askForText({
        title: titleAbout('Create Checkpoint', located.session),
        prompt: 'A label is optional. A labelled checkpoint is never thinned out.',
        placeHolder: 'Label',
      });
      if (label === undefined) return;
      const checkpoint = await withSnapshotProgress('Saving a checkpoint', (progress) =>
        located.folder.engine.createCheckpoint(located.session.key, label, progress),
      );
      notify('info', `Saved checkpoint ${quotedName(checkpoint)}. ${checkpoint.filesNote ?? ''}`, {
        Open: () => open(checkpoint),
      });
    },

    'baton.regenerateCheckpoint': async (argument) => {
      const chosen = await chooseOneOrAll(folders, argument, 'Regenerate Checkpoint', () => 'Up to now');
      if (!chosen) return;
      const summarizer = await model.current();
      const title = summarizer ? `Asking ${summarizer.label} for a summary` : 'Regenerating the checkpoint';
      const result = await withProgress(title, (signal) =>
        chosen.folder.engine.regenerate(idsOf(chosen), {
          summarizer,
          signal,
          beforeWriting: () => saveNotesOf(chosen),
        }),
      );
      const { replacedPath, path, remarks } = result;
      const compare = (before: string): Thenable<unknown> =>
        vscode.commands.executeCommand('vscode.diff', editorUri(before), editorUri(path), 'Checkpoint: Before ↔ Now');
      notify(remarks.length > 0 ? 'warning' : 'info', [`Regenerated ${quotedName(result)}.`, ...remarks].join(' '), {
        Open: () => open(result),
        ...(replacedPath === null ? {} : { 'Show Replaced Text': () => compare(replacedPath) }),
      });
    },

    'baton.chooseSummaryModel': () => model.choose(),
  };
}

const withSnapshotProgress = <T>(title: string, work: (progress: Progress) => Promise<T>): Promise<T> =>
  withProgress(title, (signal, report) =>
    work({ signal, onProgress: (done, total) => report(describeProgress(done, total)) }),
  );

const open = ({ path }: Checkpoint): Thenable<unknown> => vscode.window.showTextDocument(editorUri(path));
