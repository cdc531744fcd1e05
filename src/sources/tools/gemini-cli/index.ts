import { basename, dirname, join } from 'node:path';
import { pacer } from '../../../disk/pace';
import { relativeInside } from '../../../disk/paths';
import type { Problem } from '../../../base/problem';
import { latest } from '../../../base/time';
import type { Files } from '../../files';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type FoundSession, type Source, type WatchTarget } from '../../source';
import { CHAT_FILE } from './chatFile';
import { groupChats, type Chat, type ChatGroup } from './chats';
import { geminiAgent } from './cli';
import { connector } from './connector';
import { geminiHome, PROJECT_ROOT_FILE, readProjects, sandboxHome, type Projects } from './projects';
import { ChatReader, type ChatPaths } from './reader';

const CHAT_NAME = /\.jsonl?$/;

export const geminiCli: Source<ChatPaths> = {
  id: 'gemini-cli',
  label: 'Gemini CLI',
  hasTurns: true,
  joinsParts: true,
  guessesFolders: true,
  find,
  reader: (head, files) => new ChatReader(() => head().parts, files),
  ownFolders: (scope) => homesOf(scope).flatMap((home) => [home, join(home, 'tmp')]),
  cli: geminiAgent,
  connector,
};

const homesOf = (scope: Scope): string[] => [geminiHome(scope), sandboxHome(scope)];

async function find(scope: Scope, files: Files): Promise<Found<ChatPaths>> {
  const problems: Problem[] = [];
  const all = await Promise.all(homesOf(scope).map((home) => readProjects(home, scope, files, problems)));
  const ours = new Map(all.flatMap((projects) => [...projects.ours]));
  const foreign = new Map(all.flatMap((projects) => [...projects.foreign]));
  const unplaced = all.flatMap((projects) => projects.unplaced);
  const chatFolders = [...ours.keys()].map((project) => join(project, 'chats'));
  const chats: Chat[] = [];
  const pace = pacer();
  for (const path of chatFolders.flatMap((chatFolder) => chatsIn(chatFolder, files, problems))) {
    const chat = await files.readAsync(CHAT_FILE, path, problems);
    if (chat) chats.push(chat);
    await pace();
  }
  const { groups, skipped } = groupChats(chats, (path) =>
    basename(path) === 'chats' ? ours.get(dirname(path)) : undefined,
  );
  return {
    sessions: groups.map(headOf),
    looked: [...all.map(({ folder }) => folder), ...chatFolders],
    skipped: [
      ...skipped,
      ...Array.from(foreign, ([project, root]) => inAnotherProject(project, root)),
      ...unplaced.map((file) => ({ file, cause: 'it does not say which project it belongs to' })),
    ],
    problems,
    watch: all.map(watchTarget),
  };
}

/** One target covers all projects, so that a new one is followed from its first file on. */
function watchTarget({ folder, foreign }: Projects): WatchTarget {
  const ignored = (path: string): boolean => {
    const [project, child] = relativeInside(folder, path)?.split('/') ?? [];
    if (!project) return false;
    return foreign.has(join(folder, project)) || ![undefined, 'chats', PROJECT_ROOT_FILE].includes(child);
  };
  return { folder, depth: 3, ignored };
}

/** A sub-agent's chat lies in a folder that is named after its parent. */
function chatsIn(folder: string, files: Files, problems: Problem[]): string[] {
  return files.list(folder, problems).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('session-') && CHAT_NAME.test(entry.name)) return path;
    const inside = entry.isFile() ? [] : files.list(path, problems);
    return inside.flatMap(({ name }) => (CHAT_NAME.test(name) ? join(path, name) : []));
  });
}

function headOf({ id, cwd, main, stubs, subagents }: ChatGroup): FoundSession<ChatPaths> {
  const spoken = stubs.filter(({ value }) => value.hasWork);
  const {
    progress: own,
    stop,
    spokeAt,
  } = spoken.reduce((last, stub) => (stub.value.spokeAt > last.value.spokeAt ? stub : last), main).value;
  // A sub-agent that was cut off leaves its turn open too, so only one that spoke after the last reply counts.
  const atWork = subagents.find(({ value }) => value.progress.turn === 'open' && value.spokeAt > spokeAt);
  const progress = stop?.reason === 'completed' && atWork ? atWork.value.progress : own;
  const updatedAt = latest(main.value.updatedAt, ...[...spoken, ...subagents].map(({ value }) => value.updatedAt));
  const paths = (chats: readonly Chat[]): string[] => chats.map(({ path }) => path);
  return {
    source: 'gemini-cli',
    id,
    agent: 'gemini',
    title: main.value.title,
    firstPrompt: main.value.firstPrompt,
    cwd,
    startedAt: main.value.startedAt,
    updatedAt,
    // The CLI keeps no lock or status file.
    liveness: { ...progress, presence: 'unknown', seenAt: updatedAt },
    stop,
    file: main.path,
    files: paths([main, ...stubs, ...subagents]),
    revision: [main, ...stubs, ...subagents].map(({ signature }) => signature).join(),
    problems: [],
    parts: { main: main.path, stubs: paths(stubs), subagents: paths(subagents) },
  };
}
