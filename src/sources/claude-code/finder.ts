import { basename, dirname, join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { FileCache } from '../../disk/fileCache';
import { readEnds } from '../../disk/jsonLines';
import { pacer } from '../../disk/pace';
import { realPath } from '../../disk/paths';
import { listFolder } from '../../disk/read';
import { isHandoff } from '../../session/handoff';
import { attempt, type Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import { isLive, statusOf } from '../../session/status';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import {
  configFolder,
  isCallLog,
  isSessionFile,
  projectNameMatcher,
  SUBAGENT_DEPTH,
  subagentFolder,
  subagentId,
  TRANSCRIPT_SUFFIX,
} from './layout';
import { readOpening } from './opening';
import { ProcessTable, type AgentProcess } from './processes';
import { ClaudeReader } from './reader';
import { Roster } from './roster';
import { SessionFiles } from './sessionFiles';
import { looseSubagent } from './subagents';

/** How many transcripts of a folder are tried for one that names the folder it ran in. */
const SAMPLED_TRANSCRIPTS = 3;

export class ClaudeFinder implements Finder {
  private readonly projects: string;
  private readonly isNamedAfterScope: (name: string) => boolean;
  private readonly processTable: ProcessTable;
  private readonly looseSubagents = new FileCache(looseSubagent);
  private readonly looseOwners = new Map<string, SessionFiles>();
  /** By the transcript's path. */
  private readonly sessions = new Map<string, SessionFiles>();
  /** Those whose sub-agents may be writing. */
  private readonly live = new Set<SessionFiles>();
  private roster = new Roster([]);
  private processes = new Map<string, AgentProcess>();
  /** The names of the project folders that may hold this workspace's sessions. Undefined before the first scan. */
  private folders: Set<string> | undefined;
  private folderProblems: Problem[] = [];

  constructor(private readonly scope: Scope) {
    this.projects = realPath(join(configFolder(scope), 'projects'));
    this.processTable = new ProcessTable(realPath(join(configFolder(scope), 'sessions')));
    this.isNamedAfterScope = projectNameMatcher(scope);
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const problems: Problem[] = [];
    const touched = changed && this.touchedBy(changed, problems);
    const due = touched ?? (await this.discover());
    // A process dies without touching a file, so the few there are get asked on every scan.
    const moved = this.readProcesses(problems);
    if (moved.size > 0) for (const session of this.sessions.values()) if (moved.has(session.id)) due.add(session);
    const pace = pacer();
    for (const session of due) {
      session.refresh(this.processes.get(session.id));
      if (isAlive(session)) this.live.add(session);
      await pace();
    }
    if (!touched || ![...due].every((session) => this.roster.replace(session))) {
      this.roster = new Roster(this.sessions.values());
    }
    const folders = [...(this.folders ?? [])].map((name) => join(this.projects, name));
    return {
      sessions: this.roster.sessions(),
      looked: [this.projects, ...folders, this.processTable.folder],
      skipped: this.roster.skipped,
      problems: [...this.folderProblems, ...problems, ...this.roster.damaged],
    };
  }

  watchTargets(): WatchTarget[] {
    for (const session of this.live) if (!isAlive(session)) this.live.delete(session);
    return [
      { folder: this.projects, depth: 1, ignored: this.isIgnored },
      { folder: this.processTable.folder, depth: 0 },
      ...[...this.live].map(({ path }) => ({
        folder: subagentFolder(path),
        depth: SUBAGENT_DEPTH,
        ignored: isCallLog,
      })),
    ];
  }

  reader(head: SessionHead): SessionReader {
    return new ClaudeReader(head, () => this.sessions.get(head.file));
  }

  private readonly isIgnored = (path: string): boolean => {
    const [folder = '', name] = this.partsOf(path) ?? [];
    return folder !== '' && !(this.mayBeOurs(folder) && (name === undefined || name.endsWith(TRANSCRIPT_SUFFIX)));
  };

  private mayBeOurs(folder: string): boolean {
    return this.folders?.has(folder) === true || this.isNamedAfterScope(folder);
  }

  /** A path's steps below the projects folder. Undefined for one elsewhere. */
  private partsOf(path: string): string[] | undefined {
    return isWithin(this.projects, path) ? relative(this.projects, path).split(sep) : undefined;
  }

  /** The sessions that these paths belong to. Undefined where a whole folder came or went. */
  private touchedBy(changed: readonly string[], problems: Problem[]): Set<SessionFiles> | undefined {
    if (!this.folders || changed.some((path) => isWithin(path, this.projects))) return undefined;
    const touched = new Set<SessionFiles>();
    for (const path of changed) {
      const [folder, name, ...rest] = this.partsOf(path) ?? [];
      if (folder === undefined || !this.mayBeOurs(folder)) continue;
      if (name === undefined) return undefined;
      this.folders.add(folder);
      const inSessionFolder = rest.length > 0 || !name.endsWith(TRANSCRIPT_SUFFIX);
      const session = inSessionFolder
        ? this.sessions.get(join(this.projects, folder, name + TRANSCRIPT_SUFFIX))
        : this.ownerOf(path, problems);
      if (session) touched.add(session);
    }
    return touched;
  }

  /** Lists every folder afresh, and gives all the sessions. */
  private async discover(): Promise<Set<SessionFiles>> {
    const pace = pacer();
    const found = new Set<SessionFiles>();
    const folders = new Set<string>();
    this.folderProblems = [];
    for (const name of this.namesIn(this.projects)) {
      const folder = join(this.projects, name);
      await pace();
      if (!this.isNamedAfterScope(name) && !this.ranInScope(folder)) continue;
      folders.add(name);
      for (const file of this.namesIn(folder)) {
        if (this.isBesideThePoint(folder, file)) continue;
        const session = this.ownerOf(folder + sep + file, this.folderProblems);
        if (session) found.add(session);
        if (!isSessionFile(file)) await pace();
      }
    }
    for (const session of this.sessions.values()) {
      if (found.has(session)) continue;
      this.sessions.delete(session.path);
      this.live.delete(session);
    }
    this.folders = folders;
    return found;
  }

  private isBesideThePoint(folder: string, file: string): boolean {
    const { focus } = this.scope;
    if (focus === undefined || file.startsWith(focus) || !isSessionFile(file)) return false;
    const opening = attempt(this.folderProblems, folder, () => readEnds(folder + sep + file, readOpening));
    return !isHandoff(opening?.firstPrompt ?? '');
  }

  private namesIn(folder: string): string[] {
    return (attempt(this.folderProblems, folder, () => listFolder(folder)) ?? []).map(({ name }) => name);
  }

  /** A folder under any other name may be ours all the same, if the project was reached through a link. */
  private ranInScope(folder: string): boolean {
    // What cannot be read in another project's folder is no problem of this workspace.
    const elsewhere: Problem[] = [];
    const names = attempt(elsewhere, folder, () => listFolder(folder).map(({ name }) => name)) ?? [];
    for (const name of names.filter(isSessionFile).slice(0, SAMPLED_TRANSCRIPTS)) {
      const cwd = attempt(elsewhere, folder, () => readEnds(join(folder, name), readOpening)?.cwd);
      if (cwd !== undefined) return attempt(elsewhere, folder, () => this.scope.checkoutOf(cwd)) !== undefined;
    }
    return false;
  }

  /** The session that a file in a project folder is the transcript of, or a sub-agent of. */
  private ownerOf(path: string, problems: Problem[]): SessionFiles | undefined {
    if (isSessionFile(basename(path))) return this.sessionAt(path);
    if (subagentId(basename(path)) === undefined) return undefined;
    const formerOwner = this.looseOwners.get(path);
    formerOwner?.loose.delete(path);
    const subagent = attempt(problems, path, () => this.looseSubagents.get(path));
    if (!subagent) return formerOwner;
    // The id comes from the file, and must not lead out of the folder.
    const owner = this.sessionAt(join(dirname(path), basename(subagent.sessionId + TRANSCRIPT_SUFFIX)));
    owner.loose.set(path, subagent);
    this.looseOwners.set(path, owner);
    return owner;
  }

  private sessionAt(path: string): SessionFiles {
    const session = this.sessions.get(path) ?? new SessionFiles(path, this.scope);
    this.sessions.set(path, session);
    return session;
  }

  /** Gives the ids of the sessions whose process has changed. */
  private readProcesses(problems: Problem[]): Set<string> {
    const before = this.processes;
    const now = attempt(problems, this.processTable.folder, () => this.processTable.read(problems)) ?? before;
    this.processes = now;
    return new Set([...before.keys(), ...now.keys()].filter((id) => !isDeepStrictEqual(before.get(id), now.get(id))));
  }
}

const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);

const isAlive = ({ head }: SessionFiles): boolean => head !== undefined && isLive(statusOf(head.liveness, Date.now()));
