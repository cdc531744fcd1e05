import { join } from 'node:path';
import { CURSOR, userFolders } from '../../editorFolders';
import { projectOf } from '../../editorProjects';
import type { Files } from '../../files';
import { databaseWatch } from '../../readers/rowsReader';
import type { Scope } from '../../scope';
import { inAnotherProject } from '../../source';
import { CHAT_LIST, OUTLINES, WINDOW_CHATS, type Header } from './chatList';
import { chatKey, unreadable, type ChatOutline } from './chatRows';
import type { Report } from './projects';

const DATABASE = 'state.vscdb';

/** What the editor's database knows of one chat. */
export interface EditorChat {
  database: string;
  header?: Header;
  /** Undefined for a chat that only its transcript places. */
  cwd?: string;
  /** Undefined where the database has none of its messages. */
  outline?: ChatOutline;
  revision: string;
}

/** Finds the chats of the scope's projects, those with these transcripts, and the sub-agents of both. */
export function findEditorChats(
  withTranscripts: ReadonlySet<string>,
  scope: Scope,
  files: Files,
  report: Report,
): Map<string, EditorChat> {
  // The running editor's folder is always offered, and another editor's database must be left alone.
  const users = userFolders(scope, CURSOR).filter((folder) => /cursor/i.test(folder));
  return new Map(users.flatMap((user) => chatsOf(user, withTranscripts, scope, files, report)));
}

function chatsOf(
  user: string,
  withTranscripts: ReadonlySet<string>,
  scope: Scope,
  files: Files,
  report: Report,
): [string, EditorChat][] {
  const database = join(user, 'globalStorage', DATABASE);
  report.looked.push(database);
  report.watch.push(databaseWatch(database));
  const list = files.query(CHAT_LIST, database, report);
  if (!list) return [];
  const windows = windowsOf(user, scope, files, report);
  const headers = withOlderHeaders(list.headers, windows, files, report);
  const folderOf = (id: string): string | undefined => {
    const { folder, workspace = '' } = headers.get(id) ?? {};
    return folder ?? windows.get(workspace)?.cwd;
  };
  const isOurs = (id: string): boolean => withTranscripts.has(id) || scope.includes(folderOf(id) ?? '');
  const wanted = [...list.stamps].filter(([id]) => isOurs(headers.get(id)?.parent ?? id));
  const elsewhere = new Set([...headers.keys()].flatMap((id) => (isOurs(id) ? [] : (folderOf(id) ?? []))));
  report.skipped.push(...Array.from(elsewhere, (cwd) => inAnotherProject(database, cwd)));

  const outlines = wanted.length > 0 ? files.query(OUTLINES, database, report, wanted) : undefined;
  return wanted.map(([id]) => {
    const { outline, revision = '' } = outlines?.get(id) ?? {};
    if (outline === 'damaged') report.problems.push({ file: database, cause: unreadable(chatKey(id)) });
    const known = typeof outline === 'object' ? outline : undefined;
    return [id, { database, header: headers.get(id), cwd: folderOf(id), outline: known, revision }];
  });
}

/** The scope's windows, by the names of their folders in `workspaceStorage`. */
type Windows = Map<string, { cwd: string; database: string }>;

function windowsOf(user: string, scope: Scope, files: Files, report: Report): Windows {
  const storage = join(user, 'workspaceStorage');
  const windows: Windows = new Map();
  // Nothing watches this folder, and a new window shows itself by a write to the database.
  files.doubt(storage);
  for (const { name } of files.list(storage, report.problems).filter((entry) => entry.isDirectory())) {
    const cwd = projectOf(join(storage, name), scope, files, []).folders.find((folder) => scope.includes(folder));
    if (cwd !== undefined) windows.set(name, { cwd, database: join(storage, name, DATABASE) });
  }
  return windows;
}

function withOlderHeaders(
  newer: ReadonlyMap<string, Header>,
  windows: Windows,
  files: Files,
  report: Report,
): Map<string, Header> {
  const headers = new Map(newer);
  for (const [workspace, { database }] of windows) {
    report.watch.push(databaseWatch(database));
    for (const [id, header] of files.query(WINDOW_CHATS, database, report) ?? []) {
      if (headers.get(id)?.workspace === undefined) headers.set(id, { ...header, workspace });
    }
  }
  return headers;
}
