import * as vscode from 'vscode';
import { agentCommands } from './editor/agents/commands';
import { installationOf, registerAgentSupport } from './editor/agents/support';
import { alertWhenBlocked } from './editor/alerts';
import { checkpointCommands } from './editor/commands/checkpoints';
import type { Commands } from './editor/commands/commandIds';
import { tidyCommands } from './editor/commands/housekeeping';
import { lookCommands } from './editor/commands/look';
import { noteCommands } from './editor/commands/notes';
import { needingTrust, registerCommands, titleBarCommands } from './editor/commands/register';
import { searchCommands } from './editor/commands/search';
import { fileCommands } from './editor/files/commands';
import { SnapshotFiles } from './editor/files/snapshotFiles';
import { OpenFolders } from './editor/folders';
import { notify } from './editor/messages';
import { Reports } from './editor/reports';
import { ResumeFlow } from './editor/resume/resumeFlow';
import { StatusBar } from './editor/statusBar';
import { SummaryModel } from './editor/summaryModel';
import { TimelinePanel } from './editor/timeline/panel';
import { SessionTree } from './editor/tree/sessionTree';
import { EngineWorker } from './engine/worker/engineWorker';

/** This is kept outside `subscriptions`, because the editor waits only for `deactivate`. */
let running: EngineWorker | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Baton', { log: true });
  const reload = { 'Reload Window': () => vscode.commands.executeCommand('workbench.action.reloadWindow') };
  const worker = new EngineWorker(context.asAbsolutePath('dist/worker.js'), {
    log,
    gaveUp: (message) => notify('error', `Baton: ${message}`, { ...reload, 'Show Log': () => log.show() }),
  });
  running = worker;
  const folders = new OpenFolders(worker, log);
  const tree = new SessionTree(folders);
  const timeline = new TimelinePanel(folders, context.extensionUri, log);
  const reports = new Reports();
  const model = new SummaryModel(context.secrets, log);

  const commands: Commands = {
    ...lookCommands(folders, { tree, timeline, reports, log }),
    ...searchCommands(folders, timeline),
    ...titleBarCommands,
    ...needingTrust({
      ...new ResumeFlow(folders, context.globalState, log).commands(),
      ...checkpointCommands(folders, model),
      ...noteCommands(folders),
      ...fileCommands(folders),
      ...agentCommands(folders, reports, installationOf(context)),
      ...tidyCommands(folders),
    }),
  };

  context.subscriptions.push(
    log,
    folders,
    tree,
    timeline,
    reports,
    new StatusBar(folders),
    new SnapshotFiles(folders),
    alertWhenBlocked(folders, worker, context.globalStorageUri, log),
    registerAgentSupport(context, worker, folders, log),
    ...registerCommands(commands, log),
  );
}

export async function deactivate(): Promise<void> {
  await running?.close();
}
