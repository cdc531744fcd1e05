import * as vscode from 'vscode';
import { listOf, oneLine, plural } from '../base/text';
import type { Outgoing, RemoteName } from '../engine/api';
import type { Receipt } from '../model/sharing';
import {
  describeArrival,
  describeWithdrawal,
  sharePreviewText,
  whoReadsFile,
  whoReadsRemote,
} from '../render/sharingText';
import type { Commands } from './commandIds';
import { runCommand } from './commands';
import { saveAllNotes, saveFirst } from './files/unsaved';
import type { FolderModel } from './folders/folderModel';
import type { OpenFolders } from './folders/openFolders';
import { confirm, notify, withoutIcons, withProgress } from './messages';
import type { Reports } from './reports';
import { chooseFolder, chooseSession } from './sessions/pick';
import type { Located } from './sessions/target';

const FILE_FILTER = { 'Baton session': ['json'] };

type Place = vscode.QuickPickItem & { remote?: RemoteName; withdraws?: boolean };

const placeOf = (remote: RemoteName): Place => ({
  label: `$(cloud) ${withoutIcons(remote.name)}`,
  description: withoutIcons(remote.url),
  remote,
});

export function sharingCommands(folders: OpenFolders, reports: Reports): Commands<'sharing'> {
  return {
    'baton.shareSession': async (argument) => {
      const located = await chooseSession(folders, argument, 'Share Session');
      if (!located) return;
      const remotes = await located.folder.engine.remotes();
      const places: Place[] = [
        ...remotes.map(placeOf),
        { label: '$(file) A file', description: 'to send however you like' },
        { label: '', kind: vscode.QuickPickItemKind.Separator },
        ...remotes.map((remote) => ({
          label: `$(trash) Withdraw from ${withoutIcons(remote.name)}`,
          remote,
          withdraws: true,
        })),
      ];
      const place = await vscode.window.showQuickPick(places, {
        title: 'Share Session',
        placeHolder: 'Where to? Nothing leaves before a preview.',
      });
      if (place?.remote && place.withdraws) await withdraw(located, place.remote);
      else if (place) await share(located, place.remote, reports);
    },

    'baton.getSharedSessions': async (argument) => {
      const folder = await chooseFolder(folders, argument, 'Get Shared Sessions');
      if (!folder) return;
      const places: Place[] = [...(await folder.engine.remotes()).map(placeOf), { label: '$(file) A file' }];
      const place = await vscode.window.showQuickPick(places, {
        title: 'Get Shared Sessions',
        placeHolder: 'Where from? None of your files will change.',
      });
      const receipt = place && (await receiveFrom(folder, place.remote));
      if (receipt) announce(folder, receipt);
    },
  };
}

async function share({ folder, session }: Located, remote: RemoteName | undefined, reports: Reports): Promise<void> {
  const { engine } = folder;
  const contents = [
    { label: 'The session alone', description: 'its story, notes and working memory, masked', withFiles: false },
    { label: 'With uncommitted files', description: 'which cannot be masked', withFiles: true },
  ];
  const { withFiles } =
    (await vscode.window.showQuickPick(contents, { title: 'Share Session', placeHolder: 'What goes?' })) ?? {};
  if (withFiles === undefined || (withFiles && !(await saveFirst(folder, session.checkout)))) return;
  await saveAllNotes(folder);
  const outgoing = await withProgress('Preparing the preview', (signal) =>
    engine.prepareShare(session.key, { withFiles, signal }),
  );
  const readers = remote ? whoReadsRemote(remote) : whoReadsFile('a file that you choose');
  const sections = [
    readers,
    sharePreviewText(outgoing.preview),
    'Exactly this is sent:',
    await engine.shareText(outgoing),
  ];
  await reports.show('What Will Be Shared', sections.join('\n\n'));
  const send = {
    label: remote ? `$(cloud-upload) Push to ${withoutIcons(remote.name)}` : '$(save) Save…',
    detail: withoutIcons(oneLine(readers)),
  };
  // The list stays open while the user reads the preview.
  const options = {
    title: 'Share Session',
    placeHolder: 'Read the preview first. Escape sends nothing.',
    ignoreFocusOut: true,
  };
  if (!(await vscode.window.showQuickPick([send], options))) return;
  await (remote ? push(folder, outgoing, remote) : save(folder, outgoing));
}

async function push({ engine }: FolderModel, outgoing: Outgoing, remote: RemoteName): Promise<void> {
  const isNew = await withProgress(`Pushing to ${remote.name}`, (signal) =>
    engine.pushShare(outgoing, remote, { signal }),
  );
  notify(
    'info',
    isNew
      ? `Pushed to ${remote.name}. The other side runs Get Shared Sessions.`
      : `${remote.name} has all of this already.`,
  );
}

async function save({ engine, source }: FolderModel, outgoing: Outgoing): Promise<void> {
  // The file is offered beside the project, where git would not commit it.
  const name = `${outgoing.session.id.replace(/\W/g, '').slice(0, 8)}.baton.json`;
  const file = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(source.uri, '..', name),
    filters: FILE_FILTER,
  });
  if (!file) return;
  await engine.exportShare(outgoing, pathOf(file));
  notify('info', `Saved ${file.fsPath}.`);
}

async function withdraw({ folder, session }: Located, remote: RemoteName): Promise<void> {
  const detail = `This deletes what you have pushed of it and its chain from ${remote.url}.`;
  if (!(await confirm(`Withdraw “${session.title}”?`, detail, 'Withdraw'))) return;
  const count = await withProgress(`Withdrawing from ${remote.name}`, (signal) =>
    folder.engine.withdrawShare(session.key, remote, { signal }),
  );
  notify('info', describeWithdrawal(count, remote.name));
}

async function receiveFrom(
  { engine, source }: FolderModel,
  remote: RemoteName | undefined,
): Promise<Receipt | undefined> {
  if (remote) return withProgress(`Asking ${remote.name}`, (signal) => engine.pullShares(remote.name, { signal }));
  const options = { defaultUri: source.uri, filters: FILE_FILTER, openLabel: 'Import' };
  const [file] = (await vscode.window.showOpenDialog(options)) ?? [];
  return file && engine.importShare(pathOf(file));
}

/** A remote window's dialog can also name a file of the machine that shows the window, which Baton cannot reach. */
function pathOf(file: vscode.Uri): string {
  if (file.scheme !== 'file')
    throw new Error(`Choose a file on the machine that holds the workspace, and not ${file.path}.`);
  return file.fsPath;
}

function announce({ root }: FolderModel, { arrivals, problems }: Receipt): void {
  if (problems.length > 0)
    notify('error', `${plural(problems.length, 'shared session')} could not be read: ${listOf(problems)}.`);
  const fresh = arrivals.filter(({ isNew }) => isNew).toReversed();
  const [newest] = fresh;
  if (!newest) {
    notify('info', 'There is no new shared session.');
    return;
  }
  const target = { root, session: newest.key };
  notify('info', `Got ${listOf(fresh.map(describeArrival))}.`, {
    Resume: () => runCommand('baton.resume', fresh.length === 1 ? target : undefined),
    'Show Timeline': () => runCommand('baton.showTimeline', target),
  });
}
