import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { databaseFiles, signatureOfDatabase } from '../../../disk/database';
import { readJson } from '../../../disk/read';
import { asObject, asString } from '../../../base/json';
import { listedText, type FileKind, type Files } from '../../files';
import type { Scope } from '../../scope';
import { cursorHomes, type Report } from './projects';
import type { Stored } from './reader';
import { HAS_MESSAGES } from './terminalResults';

const TITLE: FileKind<string> = {
  savedAs: 'cursor-title',
  read: (path) => listedText(asString(asObject(readJson(path)).title)?.trim() ?? ''),
};

/** What the terminal agent keeps of a chat besides its transcript. */
export interface TerminalChat {
  title: string | null;
  stored?: Stored;
}

/** Gives the folder in which the terminal agent keeps a chat. A chat of the editor has none. */
export function terminalChatFolder(id: string, cwd: string, scope: Scope, files: Files): string | undefined {
  const spellings = new Set([cwd, cwd.replace(/^[a-z]:/, (drive) => drive.toUpperCase())]);
  const hashes = Array.from(spellings, (path) => createHash('md5').update(path).digest('hex'));
  const places = cursorHomes(scope).flatMap((home) => hashes.map((hash) => join(home, 'chats', hash, id)));
  // Nothing watches these folders, so one that was missing may be there now.
  for (const place of places) if (!files.stat(place, [])) files.doubt(place);
  return places.find((place) => files.stat(place, []));
}

/** Gives a function that looks one chat up. A list opens only the first database, to learn whether this Node can. */
export function terminalChats(
  scope: Scope,
  files: Files,
  report: Report,
): (id: string, cwd: string) => TerminalChat | undefined {
  let canRead: boolean | undefined;
  return (id, cwd) => {
    const folder = terminalChatFolder(id, cwd, scope, files);
    if (folder === undefined) return undefined;
    const [meta, database] = [join(folder, 'meta.json'), join(folder, 'store.db')];
    for (const path of [meta, ...databaseFiles(database)]) files.doubt(path);
    const title = files.read(TITLE, meta, report.problems)?.value || null;
    const stats = databaseFiles(database).map((path) => files.stat(path, report.problems));
    if (!stats[0]) return { title };
    canRead ??= hasSqlite(database, files, report);
    const stored: Stored = { database, revision: signatureOfDatabase(stats), writer: 'terminal' };
    return { title, stored: canRead ? stored : undefined };
  };
}

/** Any other failure concerns one chat alone, and its reader reports it. */
function hasSqlite(database: string, files: Files, { skipped }: Report): boolean {
  const before = skipped.length;
  files.query(HAS_MESSAGES, database, { problems: [], skipped });
  return skipped.length === before;
}
