import * as vscode from 'vscode';
import { agentCommands } from './editor/agents/commands';
import { installationOf, registerAgentSupport } from './editor/agents/support';
import { checkpointCommands } from './editor/checkpoints/commands';
import { SummaryModel } from './editor/checkpoints/summaryModel';
import type { Commands } from './editor/commandIds';
import { needingTrust, registerCommands, titleBarCommands } from './editor/commands';
import { registerContextKeys } from './editor/contextKeys';
import { fileCommands } from './editor/files/commands';
import { documentCommands } from './editor/files/documents';
import { SnapshotFiles } from './editor/files/snapshotFiles';
import { OpenFolders } from './editor/folders/openFolders';
import { ownEditorVariables } from './editor/folders/ownEditor';
import { notify } from './editor/messages';
import { OverviewPanel } from './editor/overviewPanel';
import { Reports } from './editor/reports';
import { ResumeFlow } from './editor/resume/resumeFlow';
import { lookCommands } from './editor/sessions/look';
import { noteCommands } from './editor/sessions/notes';
import { searchCommands } from './editor/sessions/search';
import { SeenTurns } from './editor/sessions/seenTurns';
import { sharingCommands } from './editor/sharing';
import { registerAlerts } from './editor/status/alerts';
import { StatusBar } from './editor/status/statusBar';
import { tidyCommands } from './editor/tidy/commands';
import { repairCommands } from './editor/tidy/repair';
import { TimelinePanel } from './editor/timeline/panel';
import { SessionTree } from './editor/tree/sessionTree';
import { EngineWorker } from './engine/worker/engineWorker';

/** This is kept outside `subscriptions`, because the editor waits only for `deactivate`. */
let running: EngineWorker | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Baton', { log: true });
  const reload = { 'Reload Window': () => vscode.commands.executeCommand('workbench.action.reloadWindow') };
  // The worker shares this process's environment.
  Object.assign(process.env, ownEditorVariables(context));
  const worker = new EngineWorker(context.asAbsolutePath('dist/worker.js'), {
    log,
    gaveUp: (message) => notify('error', `Baton: ${message}`, { ...reload, 'Show Log': () => log.show() }),
  });
  running = worker;
  const folders = new OpenFolders(worker, new SeenTurns(context.globalState), log);
  const tree = new SessionTree(folders, context.workspaceState);
  const timeline = new TimelinePanel(folders, context.extensionUri, log);
  const overview = new OverviewPanel(folders, worker, context.extensionUri);
  const reports = new Reports();
  const model = new SummaryModel(context.secrets, log);

  const commands: Commands = {
    ...lookCommands(folders, { tree, timeline, reports, log }),
    ...overview.commands(),
    ...searchCommands(folders, worker, timeline),
    ...documentCommands(folders),
    ...titleBarCommands,
    ...needingTrust({
      ...new ResumeFlow(folders, context, log).commands(),
      ...checkpointCommands(folders, model),
      ...noteCommands(folders),
      ...fileCommands(folders),
      ...agentCommands(folders, reports, installationOf(context)),
      ...sharingCommands(folders, reports),
      ...tidyCommands(folders),
      ...repairCommands(folders, reports),
    }),
  };

  context.subscriptions.push(
    log,
    folders,
    tree,
    timeline,
    overview,
    reports,
    new StatusBar(folders),
    new SnapshotFiles(folders),
    registerContextKeys(folders),
    registerAlerts(folders, worker, context.globalStorageUri, log),
    registerAgentSupport(context, worker, folders, log),
    ...registerCommands(commands, log),
  );
}

export async function deactivate(): Promise<void> {
  await running?.close();
}
