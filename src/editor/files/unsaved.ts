import * as vscode from 'vscode';
import { asObject } from '../../base/json';
import { listOf, plural } from '../../base/text';
import type { FolderModel } from '../folders/folderModel';
import { editorUri } from '../folders/uris';
import { confirm } from '../messages';
import { checkpointsOf } from '../sessions/pick';
import type { Located } from '../sessions/target';

const NAMED_FILES = 10;

/**
 * Saves the edited files of a checkout, if the user agrees. Baton can only keep and merge what is on disk, and an editor
 * that was saved later would overwrite the result.
 */
export async function saveFirst(
  { engine }: FolderModel,
  checkout: string,
  matters: (path: string) => boolean = () => true,
): Promise<boolean> {
  const unsaved = new Map<string, vscode.Uri>();
  for (const uri of unsavedFiles()) {
    const path = await engine.pathInCheckout({ cwd: checkout, checkout }, uri.fsPath);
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
export async function saveAllNotes({ engine, state: { storeFolder } }: FolderModel): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    const inStore = await engine.pathInCheckout({ cwd: storeFolder, checkout: storeFolder }, document.uri.fsPath);
    if (!inStore?.includes('/checkpoints/')) continue;
    if (!(await document.save()))
      throw new Error(`${document.fileName} could not be saved, so the briefing would lack its Notes.`);
  }
}

/** Saves a session's edited checkpoints before they are rewritten or cleared, so that their Notes are not lost. */
export async function saveNotesOf(located: Located): Promise<void> {
  const edited = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  if (edited.length === 0) return;
  const paths = new Set((await checkpointsOf(located)).map(({ path }) => editorUri(path).fsPath));
  for (const document of edited.filter(({ uri }) => paths.has(uri.fsPath))) {
    if (!(await document.save())) throw new Error(`${document.uri.fsPath} has changes that could not be saved.`);
  }
}

/** Both lists are needed: only tabs include notebooks and custom editors, and only documents include edits with no tab. */
function unsavedFiles(): vscode.Uri[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(({ isDirty }) => isDirty);
  const documents = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
  return [...tabs.map(({ input }) => asObject(input).uri), ...documents.map(({ uri }) => uri)]
    .filter((uri) => uri instanceof vscode.Uri)
    .filter(({ scheme }) => scheme === 'file');
}
