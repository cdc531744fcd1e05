import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { asArray, asObject, asString } from '../../base/json';
import { windowStorage } from '../folders/ownEditor';
import { localFolders, realFolder } from '../folders/uris';

/** What decides which agents this window can reach. Its paths have their links resolved. */
export interface ThisWindow {
  has(command: string): boolean;
  folders: string[];
  /** The folder where the editor keeps this window's chats. A window without a folder has none. */
  storage: string | undefined;
}

/** `storageUri` is Baton's own folder in the window's storage. */
export async function lookAtWindow(storageUri: vscode.Uri | undefined): Promise<ThisWindow> {
  // An extension that has not started yet has registered nothing, but one of its declared commands would start it.
  const declared = vscode.extensions.all.flatMap(({ packageJSON }) =>
    asArray(asObject(asObject(packageJSON).contributes).commands).map((item) => asString(asObject(item).command)),
  );
  const commands = new Set([...(await vscode.commands.getCommands(true)), ...declared]);
  const storage = storageUri && windowStorage(storageUri);
  return {
    has: (command) => commands.has(command),
    folders: localFolders().map(realFolder),
    storage: storage && existsSync(storage) ? realpathSync.native(storage) : undefined,
  };
}
