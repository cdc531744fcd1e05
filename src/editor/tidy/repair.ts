import { plural } from '../../base/text';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { notify, withProgress } from '../messages';
import type { Reports } from '../reports';
import { chooseFolder } from '../sessions/pick';

export function repairCommands(folders: OpenFolders, reports: Reports): Commands<'repair'> {
  return {
    'baton.repairStore': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Repair Store');
      if (!folder) return;
      const { repair, text } = await withProgress('Repairing the store', (signal) => folder.engine.repairStore(signal));
      const { mended, gone, failed } = repair;
      const costs = gone.length + failed.length;
      const show = (): Promise<void> => reports.show('What Baton Repaired', text);
      if (costs > 0) await show();
      else if (mended.length === 0) notify('info', text);
      else notify('info', `Mended ${plural(mended.length, 'problem')}, and nothing is lost.`, { 'Show Details': show });
    },
  };
}
