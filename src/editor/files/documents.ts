import * as vscode from 'vscode';
import type { DocumentChange } from '../../model/documents';
import { isOwnSession } from '../../model/session';
import { formatProblem } from '../../base/problem';
import { oneLine } from '../../base/text';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { notify } from '../messages';
import { chooseSession } from '../sessions/pick';
import { parseTarget } from '../sessions/target';
import { openDiff } from './compare';
import { snapshotUri } from './snapshotFiles';

/** Opens what a session changed in the documents of the `agent-trace` program: all of it, or the change in the target. */
export function documentCommands(folders: OpenFolders): Commands<'documents'> {
  return {
    'baton.openDocumentChanges': async (argument) => {
      const title = 'Open Document Changes';
      const chosen = await chooseSession(folders, argument, title, ({ session }) => isOwnSession(session));
      if (!chosen) return;
      const { folder, session } = chosen;
      const { changes, problems } = await folder.engine.documentsOf(session.key);
      const sidesOf = ({ path, before, after }: DocumentChange): (vscode.Uri | undefined)[] =>
        [before, after].map((id) => (id === null ? undefined : snapshotUri(path, { root: folder.root, document: id })));
      if (problems[0]) notify('warning', `Some changes may be missing. ${formatProblem(problems[0])}`);

      const wanted = parseTarget(argument)?.change;
      if (wanted !== undefined) {
        const change = changes.find(({ id }) => id === wanted);
        if (!change) throw new Error('That change is no longer in agent-trace’s history.');
        const [before, after] = sidesOf(change);
        await openDiff(change.path, before, after, `changed by ${session.agent}`);
      } else if (changes.length > 0) {
        const entries = changes.map(sidesOf).map(([before, after]) => [after ?? before, before, after]);
        await vscode.commands.executeCommand('vscode.changes', oneLine(`Documents of ${session.title}`), entries);
      } else notify('info', 'agent-trace’s history holds no change of this session.');
    },
  };
}
