import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { editorVariables } from '../../model/editorWindow';
import { localFolders } from './uris';

/** The variables that tell where this editor keeps its data, and which part of it is this window's. */
export function ownEditorVariables({ globalStorageUri, storageUri }: vscode.ExtensionContext): Record<string, string> {
  // A second window on a folder gets a numbered storage for its extensions, and keeps its chats in the first.
  const storageId = storageUri && basename(dirname(storageUri.fsPath)).replace(/(?<=.)-\d+$/, '');
  const folder = vscode.workspace.workspaceFile ? undefined : localFolders()[0]?.uri.fsPath;
  const window = storageId && folder ? { storageId, folder } : undefined;
  return editorVariables(dirname(dirname(globalStorageUri.fsPath)), window);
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
