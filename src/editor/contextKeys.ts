import * as vscode from 'vscode';
import type { ListedSession } from '../engine/api';
import { isOwnSession } from '../model/session';
import type { OpenFolders } from './folders/openFolders';

/** The keys that hide a command are negative, so that the palette offers everything until the sessions have been read. */
function keysOf(folders: OpenFolders): Record<string, boolean> {
  const all = folders.all();
  const none = (matches: (session: ListedSession) => boolean): boolean =>
    !all.some(({ sessions }) => sessions.some(matches));
  // A damaged lock or store may list nothing, and still needs the commands that mend it.
  const isSound = all.every(({ state }) => state.problems.length === 0);
  return {
    'baton.enabled': all.length > 0 && all.every(({ enabled }) => enabled),
    'baton.someEnabled': all.some(({ enabled }) => enabled),
    'baton.noStore': isSound && !all.some(({ enabled }) => enabled),
    'baton.noCurrent': isSound && none(({ current }) => current),
    'baton.noSessions': none(() => true),
    'baton.noCheckpoints': none(({ mayHaveCheckpoints }) => mayHaveCheckpoints),
    'baton.noPins': none(({ pinned }) => pinned),
    'baton.noDocuments': none(isOwnSession),
  };
}

/** Keeps up the keys by which the manifest shows each command only where it applies. */
export function registerContextKeys(folders: OpenFolders): vscode.Disposable {
  let sent: Record<string, boolean> = {};
  return folders.onDidChange(() => {
    const keys = keysOf(folders);
    for (const [key, value] of Object.entries(keys)) {
      if (sent[key] !== value) void vscode.commands.executeCommand('setContext', key, value);
    }
    sent = keys;
  });
}
