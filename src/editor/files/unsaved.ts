import * as vscode from 'vscode';
import { asObject } from '../../session/json';
import { listOf, plural } from '../../session/text';
import { pathInCheckout } from '../../workspace/sessionStream';
import type { Workspace } from '../../workspace/workspace';
import { confirm } from '../messages';

const NAMED_FILES = 10;

/**
 * Saves the edited files of a checkout, if the user agrees. Baton can only keep and merge what is on disk, and an editor
 * that was saved later would overwrite the result.
 */
export async function saveFirst(checkout: string, matters: (path: string) => boolean = () => true): Promise<boolean> {
  const unsaved = new Map<string, vscode.Uri>();
  for (const uri of unsavedFiles()) {
    const path = pathInCheckout({ cwd: checkout, checkout }, uri.fsPath);
    if (path && matters(path)) unsaved.set(path, uri);
  }
  if (unsaved.size === 0) return true;
  const detail = `Baton can only keep edits that are on disk.\n\n${listOf([...unsaved.keys()], NAMED_FILES)}`;
  if (!(await confirm(`Save ${plural(unsaved.size, 'edited file')} first?`, detail, 'Save and Continue'))) return false;
  for (const [path, uri] of unsaved) {
    const document = vscode.workspace.textDocuments.find((item) => item.uri.toString() === uri.toString());
    const saved = document ? !document.isDirty || (await document.save()) : await vscode.workspace.save(uri);
    if (!saved) throw new Error(`${path} could not be saved, so nothing was changed.`);
  }
  return true;
}

/** Saves the edited checkpoints of a workspace, since a briefing reads their Notes from the disk. */
export async function saveNotes({ store }: Workspace): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    const inStore = pathInCheckout({ cwd: store.folder, checkout: store.folder }, document.uri.fsPath);
    if (!inStore?.includes('/checkpoints/')) continue;
    if (!(await document.save()))
      throw new Error(`${document.fileName} could not be saved, so the briefing would lack its Notes.`);
  }
}

/** Tabs also tell of notebooks and custom editors; documents, of edits that have no tab. */
function unsavedFiles(): vscode.Uri[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(({ isDirty }) => isDirty);
  const documents = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  return [...tabs.map(({ input }) => asObject(input).uri), ...documents.map(({ uri }) => uri)]
    .filter((uri) => uri instanceof vscode.Uri)
    .filter(({ scheme }) => scheme === 'file');
}
