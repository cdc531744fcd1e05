import * as vscode from 'vscode';
import type { ViewFormat } from '../../engine/api';
import { asString } from '../../base/json';
import { sessionsInView } from '../../model/overview';
import type { CommandId, Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { remoteChatsNotice } from '../folders/ownEditor';
import { editorUri } from '../folders/uris';
import { repairButton } from '../commands';
import { notify, withProgress } from '../messages';
import type { Reports } from '../reports';
import type { TimelinePanel } from '../timeline/panel';
import { askForFilter, NO_FILTER } from '../tree/filter';
import type { SessionTree } from '../tree/sessionTree';
import { chooseCheckpoint, chooseSession, named, pickSession } from './pick';
import { parseTarget, targetOf } from './target';

interface Views {
  tree: SessionTree;
  timeline: TimelinePanel;
  reports: Reports;
  log: vscode.LogOutputChannel;
}

interface Action {
  label: string;
  command: CommandId | 'baton.showOverview' | 'workbench.view.extension.baton';
  writes: boolean;
}

const ACTIONS: Action[] = [
  { label: '$(history) Show Timeline', command: 'baton.showTimeline', writes: false },
  { label: '$(debug-continue) Resume', command: 'baton.resume', writes: true },
  { label: '$(arrow-swap) Continue in…', command: 'baton.continueIn', writes: true },
  { label: '$(milestone) Create Checkpoint', command: 'baton.createCheckpoint', writes: true },
  { label: '$(note) Add Note', command: 'baton.addNote', writes: true },
  { label: '$(dashboard) Show Overview', command: 'baton.showOverview', writes: false },
  { label: '$(list-tree) Show All Sessions', command: 'workbench.view.extension.baton', writes: false },
];
const ENABLE: Action = { label: '$(check) Enable Checkpoints', command: 'baton.enable', writes: false };
const CLEAR_CURRENT: Action = {
  label: '$(close) Clear Current Session',
  command: 'baton.clearCurrentSession',
  writes: true,
};

/** The commands that only show, and so work in an untrusted workspace too. */
export function lookCommands(folders: OpenFolders, { tree, timeline, reports, log }: Views): Commands<'look'> {
  const copy = (title: string, format: ViewFormat) => async (argument: unknown) => {
    const located = await chooseSession(folders, argument, title);
    if (!located) return;
    const { text } = await withProgress(title, (signal) =>
      located.folder.engine.viewOf(located.session.key, format, signal),
    );
    await vscode.env.clipboard.writeText(text);
    vscode.window.setStatusBarMessage('$(check) Baton: copied', 3000);
  };
  return {
    'baton.showTimeline': async (argument) => {
      const located = await chooseSession(folders, argument, 'Show Timeline');
      if (located) timeline.show(parseTarget(argument) ?? targetOf(located));
    },

    'baton.showActions': async () => {
      const shown = sessionsInView(folders.sessions(), Date.now());
      const located =
        shown.length === 1 ? shown[0] : await pickSession('Baton', shown.length > 0 ? shown : folders.sessions());
      if (!located) return;
      const actions = [...ACTIONS];
      if (!located.folder.enabled) actions.push(ENABLE);
      if (located.session.current) actions.push(CLEAR_CURRENT);
      const items = actions.filter(({ writes }) => !writes || vscode.workspace.isTrusted);
      const action = await vscode.window.showQuickPick(items, {
        title: 'Baton',
        placeHolder: `${located.session.agent}: ${located.session.title}`,
      });
      if (action) await vscode.commands.executeCommand(action.command, targetOf(located));
    },

    'baton.openCheckpoint': async (argument) => {
      const chosen = await chooseCheckpoint(folders, argument, 'Open Checkpoint');
      if (chosen) await vscode.window.showTextDocument(editorUri(chosen.checkpoint.path));
    },

    'baton.openFile': async (argument) => {
      const { path, line, ...target } = parseTarget(argument) ?? {};
      const located = await named(folders, { ...target, checkpoint: undefined });
      if (!located || path === undefined) return;
      const row = Math.max((line ?? 1) - 1, 0);
      const selection = line === undefined ? undefined : new vscode.Range(row, 0, row, 0);
      const file = await located.folder.engine.sessionFile(located.session.key, path);
      await vscode.commands.executeCommand('vscode.open', editorUri(file), { selection });
    },

    'baton.copyCompact': copy('Copy Compact View', 'compact'),
    'baton.copySnapshot': copy('Copy Priority Snapshot', 'snapshot'),

    'baton.exportSession': async (argument) => {
      const located = await chooseSession(folders, argument, 'Export Session');
      if (!located) return;
      const { text: content } = await withProgress('Exporting the session', (signal) =>
        located.folder.engine.viewOf(located.session.key, 'markdown', signal),
      );
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
    },

    'baton.whyMissing': async () => {
      const texts = await withProgress('Looking at every session', (signal) =>
        Promise.all(
          folders.all().map(async ({ engine, root }) => {
            await engine.refresh();
            const { diagnosis, text } = await engine.diagnose({ trusted: vscode.workspace.isTrusted, signal });
            if (diagnosis.needsRepair) notify('warning', `The store of ${root} is damaged.`, repairButton({ root }));
            return text;
          }),
        ),
      );
      const report = [remoteChatsNotice() ?? [], texts].flat().join('\n\n\n');
      await reports.show('Where Baton Looked', report || 'No folder is open.');
    },

    'baton.filterSessions': async () => {
      const filter = await askForFilter(
        tree.filter,
        folders.sessions().map(({ session }) => session),
      );
      if (filter) await tree.setFilter(filter);
    },
    'baton.clearFilter': () => tree.setFilter(NO_FILTER),
    'baton.showMore': (parentId) => tree.showMore(asString(parentId) ?? ''),
    'baton.refresh': () => Promise.all(folders.all().map(({ engine }) => engine.refresh())),
    'baton.showLog': () => log.show(),
  };
}
