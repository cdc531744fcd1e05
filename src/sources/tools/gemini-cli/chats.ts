import { basename, dirname } from 'node:path';
import type { Problem } from '../../../base/problem';
import type { KnownFile } from '../../files';
import { isDocument, type ChatFile } from './chatFile';

export type Chat = KnownFile<ChatFile>;

/** The files of one session. */
export interface ChatGroup {
  id: string;
  cwd: string;
  main: Chat;
  /** The extra files that interactive resumes leave beside the main file. Each may hold a turn. */
  stubs: Chat[];
  subagents: Chat[];
  /** Earlier forms of the main file, which a newer CLI copied from. */
  copies: Chat[];
}

/** The first eight characters of the session's id, which end the names of all its files. */
const shortIdOf = (path: string): string => /([^-\\/]*)\.jsonl?$/.exec(path)?.[1] ?? '';

export const nameOf = (path: string): string => basename(path).replace(/\.jsonl?$/, '');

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
  const inFolders = files.filter(({ path }) => cwdOf(dirname(dirname(path))) !== undefined);
  const unclaimed = new Set(inFolders);
  const byParent = new Map<string, Chat[]>();
  for (const chat of inFolders.toSorted((a, b) => a.path.localeCompare(b.path))) {
    const parentId = basename(dirname(chat.path));
    byParent.set(parentId, [...(byParent.get(parentId) ?? []), chat]);
  }
  for (const { id, subagents } of byId.values()) {
    // A sub-agent's own sub-agents may be filed under its id. A set's loop also visits what is added to it.
    const family = new Set([id]);
    for (const parentId of family) {
      for (const chat of byParent.get(parentId) ?? []) {
        unclaimed.delete(chat);
        if (!family.has(nameOf(chat.path))) subagents.push(chat);
        family.add(nameOf(chat.path));
      }
    }
  }
  for (const chat of unclaimed) skip(chat, 'it is a sub-agent whose session is not here');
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
