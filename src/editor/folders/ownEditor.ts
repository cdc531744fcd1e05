import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { editorVariables } from '../../model/editorWindow';
import { localFolders } from './uris';

/** The variables that tell where this editor keeps its data, and which part of it is this window's. */
export function ownEditorVariables({ globalStorageUri, storageUri }: vscode.ExtensionContext): Record<string, string> {
  const storageId = storageUri && basename(windowStorage(storageUri));
  const folder = vscode.workspace.workspaceFile ? undefined : localFolders()[0]?.uri.fsPath;
  const window = storageId && folder ? { storageId, folder } : undefined;
  return editorVariables(dirname(dirname(globalStorageUri.fsPath)), window);
}

/**
 * Gives the folder that holds the window's chats, from Baton's own folder in the window's storage. While another
 * extension host holds the storage `ID`, extensions get `ID-1` or `ID-2`, and the chats stay in `ID`.
 */
export function windowStorage(storageUri: vscode.Uri): string {
  const given = dirname(storageUri.fsPath);
  return join(dirname(given), basename(given).replace(/(?<=.)-\d+$/, ''));
}

/** Says why chats are missing where the window runs on one machine and Baton on another. */
export function remoteChatsNotice(): string | undefined {
  const { remoteName, uiKind } = vscode.env;
  if (remoteName === undefined || uiKind !== vscode.UIKind.Desktop) return undefined;
  return [
    `This is a remote window (${remoteName})`,
    '  The editor saves its chats on the machine that shows the window, and Baton runs on the one that has the folder.',
    '  This window’s chats are therefore not listed. Agents that run in its terminals are.',
    '  To hand a chat over, choose Copy All in its context menu and paste that to the next agent.',
  ].join('\n');
}
