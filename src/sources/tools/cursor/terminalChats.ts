import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { databaseFiles, signatureOfDatabase } from '../../../disk/database';
import { realPath } from '../../../disk/paths';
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
  const parents = cursorHomes(scope).map((home) => realPath(join(home, 'chats')));
  const places = parents.flatMap((parent) => hashes.map((hash) => join(parent, hash, id)));
  // A project's chats are watched only once one is found, so a folder that was missing may be there now.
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
    if (!report.watch.some((target) => target.folder === dirname(folder)))
      report.watch.push({ folder: dirname(folder), depth: 1, ignored: (path) => path.endsWith('-shm') });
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
