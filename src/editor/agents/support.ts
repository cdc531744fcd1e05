import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import { installLauncher, refreshLauncher, type Installation } from '../../actions/agents/launcher';
import { messageOf } from '../../session/problem';
import type { Folders } from '../folders';
import { offerMcpServer } from './mcpServer';

export const installationOf = (context: vscode.ExtensionContext): Installation => ({
  bundles: context.asAbsolutePath('dist'),
  runtime: process.execPath,
});

/** What agents and terminals need from the editor. A part that fails is logged, and the others still start. */
export function registerAgentSupport(
  context: vscode.ExtensionContext,
  folders: Folders,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const installation = installationOf(context);
  const attempt = <T>(doing: string, work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      log.error(`${doing} failed: ${messageOf(error)}`);
      return undefined;
    }
  };
  attempt('Updating the command that connected agents run', () => refreshLauncher(homedir(), installation));
  attempt('Putting baton on the terminals’ PATH', () => addToTerminals(context, installation));
  return (
    attempt('Offering the MCP server', () => offerMcpServer(installation, folders, log)) ?? vscode.Disposable.from()
  );
}

function addToTerminals(context: vscode.ExtensionContext, installation: Installation): void {
  const folder = join(context.globalStorageUri.fsPath, 'bin');
  installLauncher(folder, installation);
  const variables = context.environmentVariableCollection;
  variables.description = 'Adds the `baton` command';
  // At the end, so that a `baton` of the user's own comes first. Applied twice, because a login shell may reset PATH.
  variables.append('PATH', delimiter + folder, { applyAtProcessCreation: true, applyAtShellIntegration: true });
}
