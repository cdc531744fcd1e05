import { basename, dirname, join, resolve } from 'node:path';
import { relativeInside } from '../../disk/paths';
import type { Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import { clip } from '../../session/text';
import { latest } from '../../session/time';
import { FileIndex } from '../fileIndex';
import { HeadCache } from '../headCache';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { readChatFile } from './chatFile';
import { groupChats, placeOf, type Chat, type ChatGroup } from './chats';
import { PROJECT_ROOT_FILE, Projects } from './projects';
import { ChatReader } from './reader';

const CHAT_FILE = /[\\/]chats[\\/](?:session-|[^\\/]+[\\/])[^\\/]*\.jsonl?$/;
const DETAIL_CHARS = 2000;

export class GeminiFinder implements Finder {
  private readonly projects: Projects;
  private readonly chats = new FileIndex(CHAT_FILE, readChatFile, placeOf);
  private readonly heads = new HeadCache();
  private groups = new Map<string, ChatGroup>();
  private skipped: Problem[] = [];
  /** The files that the groups were made from. Undefined before the first scan. */
  private grouped: readonly Chat[] | undefined;

  constructor(scope: Scope) {
    this.projects = new Projects(scope);
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const { projects } = this;
    const known = new Set(projects.ours.keys());
    const inChatsOnly = this.grouped && changed?.every((path) => !this.mayChangeProjects(path));
    if (!inChatsOnly) await projects.update();
    for (const project of projects.ours.keys()) {
      await this.chats.update(join(project, 'chats'), 1, known.has(project) ? changed : undefined);
    }
    if (!inChatsOnly || this.grouped !== this.chats.files()) this.regroup();
    return {
      sessions: this.heads.reuse([...this.groups.values()].map(headOf)),
      looked: [projects.folder, ...[...projects.ours.keys()].map((project) => join(project, 'chats'))],
      skipped: this.skipped,
      problems: [...projects.problems, ...this.chats.problems()],
    };
  }

  /** One target for all projects, so that a new one is followed from its first file on. */
  watchTargets(): WatchTarget[] {
    const { folder } = this.projects;
    const ignored = (path: string): boolean => {
      const [project, child] = relativeInside(folder, resolve(path))?.split('/') ?? [];
      if (!project) return false;
      return (
        this.projects.foreign.has(join(folder, project)) || ![undefined, 'chats', PROJECT_ROOT_FILE].includes(child)
      );
    };
    return [{ folder, depth: 3, ignored }];
  }

  reader(head: SessionHead): SessionReader {
    const paths = (chats: Chat[] = []): string[] => chats.map(({ path }) => path);
    return new ChatReader(() => {
      const group = this.groups.get(head.id);
      return { main: group?.main.path ?? head.file, stubs: paths(group?.stubs), subagents: paths(group?.subagents) };
    });
  }

  private regroup(): void {
    const { ours, foreign, unplaced } = this.projects;
    this.grouped = this.chats.files();
    const { groups, skipped } = groupChats(this.grouped, (folder) =>
      basename(folder) === 'chats' ? ours.get(dirname(folder)) : undefined,
    );
    this.groups = new Map(groups.map((group) => [group.id, group]));
    this.skipped = [
      ...skipped,
      ...[...foreign].map(([file, root]) => ({ file, cause: `it belongs to another project (${root})` })),
      ...unplaced.map((file) => ({ file, cause: 'it does not say which project it belongs to' })),
    ];
  }

  private mayChangeProjects(path: string): boolean {
    const { folder, ours, foreign } = this.projects;
    const [name, child] = relativeInside(folder, path)?.split('/') ?? [];
    if (name === undefined) return relativeInside(path, folder) !== undefined;
    return child !== 'chats' || !(ours.has(join(folder, name)) || foreign.has(join(folder, name)));
  }
}

function headOf({ id, cwd, main, stubs, subagents }: ChatGroup): SessionHead {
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
  const detail = progress.detail && clip(progress.detail, DETAIL_CHARS);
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
    liveness: { turn: progress.turn, presence: 'unknown', seenAt: updatedAt, detail },
    stop,
    file: main.path,
    revision: [main, ...stubs, ...subagents].map(({ signature }) => signature).join(),
    problems: [],
  };
}
