import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';

/** The window's folders that lie on this machine's disk. */
export const localFolders = (): vscode.WorkspaceFolder[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');

/** A folder's path with links resolved, as the engine spells it. */
export const realFolder = ({ uri: { fsPath } }: vscode.WorkspaceFolder): string =>
  existsSync(fsPath) ? realpathSync.native(fsPath) : fsPath;

/**
 * Turns a path with links resolved into the editor's spelling. The editor does not resolve links, so it would take the
 * resolved path for a second file outside the folder.
 */
export function editorUri(path: string): vscode.Uri {
  for (const folder of localFolders()) {
    const inside = relative(realFolder(folder), path);
    const leadsOutside = inside.split(sep)[0] === '..' || isAbsolute(inside);
    if (!leadsOutside) return vscode.Uri.file(join(folder.uri.fsPath, inside));
  }
  return vscode.Uri.file(path);
}
