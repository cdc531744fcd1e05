import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import type { EngineWorker, Installation } from '../../engine/api';
import { messageOf } from '../../base/problem';
import type { OpenFolders } from '../folders/openFolders';
import { ownEditorVariables } from '../folders/ownEditor';
import { isCancellation } from '../messages';
import { offerMcpServer } from './mcpServer';

export const installationOf = (context: vscode.ExtensionContext): Installation => ({
  bundles: context.asAbsolutePath('dist'),
  runtime: process.execPath,
});

/** What agents and terminals need from the editor. A part that fails is logged, and the others still start. */
export function registerAgentSupport(
  context: vscode.ExtensionContext,
  worker: EngineWorker,
  folders: OpenFolders,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const installation = installationOf(context);
  const failureOf = (doing: string) => (error: unknown) => {
    if (!isCancellation(error)) log.error(`${doing} failed: ${messageOf(error)}`);
  };
  worker.refreshLauncher(installation).catch(failureOf('Updating the command that connected agents run'));
  addToTerminals(context, worker).catch(failureOf('Putting baton on the terminals’ PATH'));
  try {
    return offerMcpServer(installation, ownEditorVariables(context), folders, log);
  } catch (error) {
    failureOf('Offering the MCP server')(error);
    return vscode.Disposable.from();
  }
}

async function addToTerminals(context: vscode.ExtensionContext, worker: EngineWorker): Promise<void> {
  const folder = join(context.globalStorageUri.fsPath, 'bin');
  const variables = context.environmentVariableCollection;
  variables.description = 'Adds the `baton` command, and tells it where this editor keeps its chats';
  // The folder goes last, so that a `baton` of the user's own wins. It is added twice, as a login shell may reset PATH.
  variables.append('PATH', delimiter + folder, { applyAtProcessCreation: true, applyAtShellIntegration: true });
  for (const [name, value] of Object.entries(ownEditorVariables(context))) variables.replace(name, value);
  await worker.installLauncher(folder, installationOf(context));
}
