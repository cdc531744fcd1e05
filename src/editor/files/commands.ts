import type { Checkpoint } from '../../model/checkpoint';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { chooseCheckpoint, chooseFolder } from '../sessions/pick';
import { parseTarget } from '../sessions/target';
import { compareWith, openChanges } from './compare';
import { restoreOrRevert, undoLast } from './restore';

const hasBase = ({ base }: Checkpoint): boolean => base !== null;
const hasFiles = ({ hasSnapshot }: Checkpoint): boolean => hasSnapshot;

export function fileCommands(folders: OpenFolders): Commands<'files'> {
  return {
    'baton.openChanges': async (argument) => {
      const chosen = await chooseCheckpoint(folders, argument, 'Open Changes', hasBase);
      if (chosen) await openChanges(chosen, parseTarget(argument)?.path);
    },

    'baton.compareCheckpoint': async (argument) => {
      const chosen = await chooseCheckpoint(folders, argument, 'Compare Checkpoint');
      if (chosen) await compareWith(chosen);
    },

    'baton.restoreCheckpoint': async (argument) => {
      const chosen = await chooseCheckpoint(folders, argument, 'Restore Files', hasFiles);
      if (chosen) await restoreOrRevert('restore', chosen);
    },

    'baton.revertCheckpoint': async (argument) => {
      const chosen = await chooseCheckpoint(folders, argument, 'Revert Changes', hasBase);
      if (chosen) await restoreOrRevert('revert', chosen);
    },

    'baton.undoRestore': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Undo Restore or Revert');
      if (folder) await undoLast(folder);
    },
  };
}
