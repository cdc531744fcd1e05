import { basename, dirname } from 'node:path';
import type { Problem } from '../../session/problem';
import type { Indexed } from '../fileIndex';
import { isDocument, type ChatFile } from './chatFile';

export type Chat = Indexed<ChatFile>;

/** The files of one session. */
export interface ChatGroup {
  id: string;
  cwd: string;
  main: Chat;
  /** An interactive resume leaves one, which may hold a turn. */
  stubs: Chat[];
  subagents: Chat[];
  /** Earlier forms of the main file, which a newer CLI copied from. */
  copies: Chat[];
}

/** The first eight characters of the session's id, which end the names of all its files. */
const shortIdOf = (path: string): string => /([^-\\/]*)\.jsonl?$/.exec(path)?.[1] ?? '';

export const placeOf = (chat: ChatFile): unknown[] => [chat.sessionId, chat.isSubagent, chat.hasWork, chat.startedAt];

/** Sorts files into sessions. `cwdOf` places a `chats` folder, and knows only those of this workspace. */
export function groupChats(
  files: readonly Chat[],
  cwdOf: (folder: string) => string | undefined,
): { groups: ChatGroup[]; skipped: Problem[] } {
  const byId = new Map<string, ChatGroup>();
  const byShortId = new Map<string, ChatGroup>();
  const skipped: Problem[] = [];
  const skip = ({ path }: Chat, cause: string): void => void skipped.push({ file: path, cause });

  for (const chat of files.toSorted(bestFirst)) {
    const { path, value } = chat;
    const folder = dirname(path);
    const cwd = cwdOf(folder);
    if (cwd === undefined) continue;
    const shortId = `${cwd}\n${shortIdOf(path)}`;
    const group = value.sessionId === undefined ? byShortId.get(shortId) : byId.get(value.sessionId);
    if (value.isSubagent) skip(chat, 'it is a sub-agent that does not name its session');
    else if (group && isCopy(chat, group)) group.copies.push(chat);
    else if (group) group.stubs.push(chat);
    else if (!value.hasWork) skip(chat, 'nothing was said in it');
    else {
      const id = value.sessionId ?? shortIdOf(path);
      const created = { id, cwd, main: chat, stubs: [], subagents: [], copies: [] };
      byId.set(id, created);
      byShortId.set(shortId, created);
    }
  }
  for (const chat of files.toSorted((a, b) => a.path.localeCompare(b.path))) {
    const folder = dirname(chat.path);
    if (cwdOf(dirname(folder)) === undefined) continue;
    const subagents = byId.get(basename(folder))?.subagents;
    if (!subagents) skip(chat, 'it is a sub-agent whose session is not here');
    else if (!subagents.some(({ path }) => basename(path) === basename(chat.path))) subagents.push(chat);
  }
  return { groups: [...byId.values()], skipped };
}

/** A session's main file comes before its others: it has a header, the newer format and the earlier start. */
function bestFirst(a: Chat, b: Chat): number {
  const rank = ({ path, value }: Chat): number =>
    (value.hasWork ? 0 : 4) + (value.sessionId === undefined ? 2 : 0) + (isDocument(path) ? 1 : 0);
  const order = (first: string | null, second: string | null): number =>
    Number((first ?? '') > (second ?? '')) - Number((first ?? '') < (second ?? ''));
  return (
    rank(a) - rank(b) ||
    order(a.value.startedAt, b.value.startedAt) ||
    order(b.value.updatedAt, a.value.updatedAt) ||
    order(a.path, b.path)
  );
}

const isCopy = ({ path, value }: Chat, { main, stubs }: ChatGroup): boolean =>
  isDocument(path) ||
  (value.sessionId !== undefined && value.startedAt === main.value.startedAt) ||
  stubs.some((stub) => basename(stub.path) === basename(path));
