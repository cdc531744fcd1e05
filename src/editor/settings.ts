import * as vscode from 'vscode';
import { LAUNCH_BUDGET } from '../render/briefing/compose';
import { asCount, asObject, asString } from '../base/json';

const MB = 1024 * 1024;

const section = (scope?: vscode.Uri): vscode.WorkspaceConfiguration =>
  vscode.workspace.getConfiguration('baton', scope);

/** A value of the wrong type gives the manifest's default. */
function count(name: string, scope?: vscode.Uri): number | undefined {
  return asCount(section(scope).get(name)) ?? asCount(section(scope).inspect(name)?.defaultValue);
}

/** The manifest has a setting for each agent that Baton can start. */
const agentNames = (): string[] => Object.keys(asObject(section().inspect('agents')?.defaultValue));

export const settings = {
  briefingBudget: (): number => count('briefing.budgetBytes') ?? LAUNCH_BUDGET,

  /** These are machine-scoped, so that a workspace cannot name a program. */
  agentPrograms: (): Record<string, string | undefined> =>
    Object.fromEntries(agentNames().map((name) => [name, asString(section().get(`agents.${name}`))?.trim()])),

  snapshotLimits: (folder: vscode.Uri): { maxFileBytes: number; maxStoreBytes: number } => ({
    maxFileBytes: (count('snapshots.maxFileSizeMB', folder) ?? 0) * MB,
    maxStoreBytes: (count('snapshots.maxStoreSizeMB', folder) ?? 0) * MB,
  }),

  showsStatusBar: (): boolean => section().get('statusBar.enabled') !== false,

  notifiesWhenBlocked: (): boolean => section().get('notifications.blocked') !== false,

  silenceBlocked: (): Thenable<void> =>
    section().update('notifications.blocked', false, vscode.ConfigurationTarget.Global),
};
