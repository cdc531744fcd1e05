import * as vscode from 'vscode';
import { respell } from '../workspace/folders';

/** Baton resolves links and the editor does not, so it would take a real path for a second file, outside the folder. */
export function editorUri(path: string): vscode.Uri {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  const roots = folders.map(({ uri }) => uri.fsPath);
  return vscode.Uri.file(respell(path, roots));
}
