import { basename, join } from 'node:path';
import { pacer } from '../../../disk/pace';
import { relativeInside } from '../../../disk/paths';
import type { Problem } from '../../../base/problem';
import { userFolders, VS_CODE } from '../../editorFolders';
import { DESCRIPTIONS, folderNamed, projectOf } from '../../editorProjects';
import type { Files, KnownFile } from '../../files';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type FoundSession, type Source } from '../../source';
import { isDocument } from './chatLog';
import { OUTLINE, type Outline } from './outline';
import { chatReader } from './reader';

const CHATS = 'chatSessions';
const CHAT_NAME = /\.jsonl?$/;

export const vscodeChat: Source<null> = {
  id: 'vscode-chat',
  label: 'VS Code Chat',
  hasTurns: true,
  find,
  reader: chatReader,
  ownFolders: (scope) => userFolders(scope, VS_CODE).map(storagesIn),
};

const storagesIn = (user: string): string => join(user, 'workspaceStorage');

async function find(scope: Scope, files: Files): Promise<Found<null>> {
  const found: Found<null> = { sessions: [], looked: [], skipped: [], problems: [], watch: [] };
  for (const user of userFolders(scope, VS_CODE)) {
    const folder = storagesIn(user);
    const foreign = new Set<string>();
    for (const entry of files.list(folder, found.problems)) {
      const mayBeOurs = !entry.isFile() && (await addChats(join(folder, entry.name), found, scope, files));
      if (!mayBeOurs) foreign.add(entry.name);
    }
    const ignored = (path: string): boolean => {
      const [storage = '', child] = relativeInside(folder, path)?.split('/') ?? [];
      return foreign.has(storage) || ![undefined, CHATS, ...DESCRIPTIONS].includes(child);
    };
    found.looked.push(folder);
    // One target covers all projects, so that a new one is followed from its first file on.
    found.watch.push({ folder, depth: 2, ignored });
    const homeless = join(user, 'globalStorage', 'emptyWindowChatSessions');
    if (files.list(homeless, found.problems).length > 0)
      found.skipped.push({ file: homeless, cause: 'its chats were held in windows without a folder' });
  }
  return found;
}

/** Adds the chats of one window's storage. The result is false where that is known to be another project's. */
async function addChats(storage: string, found: Found<null>, scope: Scope, files: Files): Promise<boolean> {
  const folder = join(storage, CHATS);
  const names = files.list(folder, found.problems).flatMap(({ name }) => (CHAT_NAME.test(name) ? name : []));
  // Most storages hold no chat, and are not worth a mention.
  const skipped = names.length > 0 ? found.skipped : [];
  // Damage to a description may be any project's, so it is no problem of this one.
  const project = projectOf(storage, scope, files, skipped);
  const problems: Problem[] = [];
  const { name, remote } = project;
  const early = name === undefined ? undefined : await chatsIn(folder, names, files, problems);
  const paths = early?.flatMap(({ value }) => value.serverPaths) ?? [];
  const folders = name === undefined ? project.folders : [folderNamed(name, paths, scope) ?? []].flat();
  const cwd = folders.find((candidate) => scope.includes(candidate));
  if (cwd === undefined) {
    const other = remote ?? folders[0];
    skipped.push(
      other ? inAnotherProject(folder, other) : { file: folder, cause: 'it does not say which project it belongs to' },
    );
    return other === undefined;
  }

  found.looked.push(folder);
  for (const chat of early ?? (await chatsIn(folder, names, files, problems))) {
    if (chat.value.hasRequests) found.sessions.push(headOf(chat, cwd, folders));
    else found.skipped.push({ file: chat.path, cause: 'nothing was said in it' });
  }
  found.problems.push(...problems);
  return true;
}

async function chatsIn(
  folder: string,
  names: readonly string[],
  files: Files,
  problems: Problem[],
): Promise<KnownFile<Outline>[]> {
  const chats: KnownFile<Outline>[] = [];
  const pace = pacer();
  // The editor leaves a document behind when it goes on in a log.
  for (const name of names.filter((one) => !isDocument(one) || !names.includes(`${one}l`))) {
    const chat = files.read(OUTLINE, join(folder, name), problems);
    if (chat) chats.push(chat);
    await pace();
  }
  return chats;
}

/** A chat of a window with several folders works in them all, so each of their projects takes its own for `cwd`. */
function headOf({ path, signature, value }: KnownFile<Outline>, cwd: string, folders: string[]): FoundSession<null> {
  const { title, firstPrompt, startedAt, updatedAt, progress, stop } = value;
  const others = folders.filter((folder) => folder !== cwd);
  return {
    source: 'vscode-chat',
    // The editor opens a chat by the name of its file.
    id: basename(path).replace(CHAT_NAME, ''),
    agent: 'copilot',
    title,
    firstPrompt,
    cwd,
    ...(others.length > 0 && { earlierCwds: others }),
    startedAt,
    updatedAt,
    liveness: { ...progress, presence: 'unknown', seenAt: updatedAt },
    stop,
    file: path,
    files: [path],
    isSavedLate: true,
    revision: signature,
    problems: [],
    parts: null,
  };
}
