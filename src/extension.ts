import * as vscode from 'vscode';
import { agentCommands } from './editor/agents/commands';
import { installationOf, registerAgentSupport } from './editor/agents/support';
import { alertWhenBlocked } from './editor/alerts';
import { checkpointCommands } from './editor/commands/checkpoints';
import { housekeepingCommands } from './editor/commands/housekeeping';
import { lookCommands } from './editor/commands/look';
import { noteCommands } from './editor/commands/notes';
import { needingTrust, registerCommands, titleBarCommands, type Commands } from './editor/commands/register';
import { searchCommands } from './editor/commands/search';
import { fileCommands } from './editor/files/commands';
import { SnapshotFiles } from './editor/files/snapshotFiles';
import { Folders } from './editor/folders';
import { Reports } from './editor/reports';
import { ResumeFlow } from './editor/resume/resumeFlow';
import { StatusBar } from './editor/statusBar';
import { SummaryModel } from './editor/summaryModel';
import { TimelinePanel } from './editor/timeline/panel';
import { SessionTree } from './editor/tree/sessionTree';

let opened: Folders | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Baton', { log: true });
  const folders = (opened = new Folders(log));
  const tree = new SessionTree(folders);
  const timeline = new TimelinePanel(folders, context.extensionUri, log);
  const reports = new Reports();
  const model = new SummaryModel(context.secrets);

  const commands: Commands = {
    ...lookCommands(folders, { tree, timeline, reports, log }),
    ...searchCommands(folders, timeline),
    ...titleBarCommands,
    ...needingTrust({
      ...new ResumeFlow(folders, context.globalState).commands(),
      ...checkpointCommands(folders, model),
      ...noteCommands(folders),
      ...fileCommands(folders),
      ...agentCommands(folders, reports, installationOf(context)),
      ...housekeepingCommands(folders),
      'baton.chooseSummaryModel': () => model.choose(),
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
    alertWhenBlocked(folders, context.globalStorageUri, log),
    registerAgentSupport(context, folders, log),
    ...registerCommands(commands, log),
  );
}

export async function deactivate(): Promise<void> {
  await opened?.close();
}
