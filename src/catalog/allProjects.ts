import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { checkoutsOf, findRoot, repositoryAt } from '../disk/gitFolders';
import { isLocalPath, realPath } from '../disk/paths';
import { attempt, formatProblem, type Problem } from '../base/problem';
import { agentLimits, type AgentLimit } from '../model/limits';
import { foldersOf, isOwnSession, type Session } from '../model/session';
import { byNewest, DAY_MS, isoTime } from '../base/time';
import { SOURCES } from '../sources';
import { Scope } from '../sources/scope';
import type { FoundSession, WatchTarget } from '../sources/source';
import { Catalog, isWatched } from './catalog';
import type { Listing } from './listing';
import type { Watched } from './watcher';
import { Workspace, type WorkspaceOptions } from './workspace';

/** A project's own files are watched only if it has had a session within this time. */
const WATCHED_FOR_MS = 7 * DAY_MS;

interface Project {
  workspace: Workspace;
  parent: NonNullable<WorkspaceOptions['parent']>;
}

const machineCatalog = (options: ConstructorParameters<typeof Scope>[0]): Catalog =>
  new Catalog(
    new Scope({ ...options, allProjects: true }),
    SOURCES.filter(({ keptInProject }) => !keptInProject),
  );

/**
 * One workspace for each project on this machine. A project is known by a session in an agent's own folder, or by being
 * the one of `options.root`. The workspaces share one scan.
 */
export class AllProjects implements Watched {
  readonly catalog: Catalog;
  problems: Problem[] = [];
  private projects = new Map<string, Project>();
  private readonly roots = new Map<string, string>();
  private readonly listeners = new Set<() => void>();
  private readonly inTurn = pLimit(1);

  /** Empty until its first `refresh`. */
  constructor(private readonly options: WorkspaceOptions) {
    this.catalog = machineCatalog(options);
  }

  workspaces(): Workspace[] {
    return Array.from(this.projects.values(), ({ workspace }) => workspace);
  }

  limits(now = Date.now()): AgentLimit[] {
    return agentLimits(this.catalog.sessions(), now);
  }

  refresh(changed?: readonly string[]): Promise<void> {
    return this.inTurn(async () => {
      await this.catalog.scan(changed);
      this.problems = this.catalog.reports().flatMap((report) => report.problems);
      const projects = new Map<string, Project>();
      for (const [root, sessions] of this.sessionsByProject())
        projects.set(root, await this.follow(root, sessions, changed));
      this.projects = projects;
      for (const listener of this.listeners) listener();
    });
  }

  onDidRefresh(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  listings(): Listing[] {
    return this.workspaces().flatMap((workspace) => workspace.listings());
  }

  watchTargets(): WatchTarget[] {
    const shared = this.catalog.reports().flatMap(({ watch }) => watch);
    const folders = new Set(shared.map(({ folder }) => folder));
    const since = isoTime(Date.now() - WATCHED_FOR_MS);
    const active = this.workspaces().filter((one) => one.listings().some(({ head }) => head.updatedAt > since));
    const own = active.flatMap((workspace) => workspace.watchTargets());
    return [...shared, ...own.filter(({ folder }) => !folders.has(folder))];
  }

  private sessionsByProject(): Map<string, FoundSession[]> {
    const projects = new Map<string, FoundSession[]>([[this.rootOf(this.options.root), []]]);
    for (const head of this.catalog.sessions()) {
      for (const root of new Set(foldersOf(head).map((cwd) => this.rootOf(cwd)))) {
        if (!projects.has(root)) projects.set(root, []);
        projects.get(root)?.push(head);
      }
    }
    return projects;
  }

  private rootOf(cwd: string): string {
    const root = this.roots.get(cwd) ?? attempt(this.problems, cwd, () => projectOf(cwd)) ?? cwd;
    this.roots.set(cwd, root);
    return root;
  }

  /** Opens a project, or reads it again if its sessions or its own files have changed. */
  private async follow(root: string, sessions: FoundSession[], changed?: readonly string[]): Promise<Project> {
    const known = this.projects.get(root);
    if (!known) {
      const parent = { catalog: this.catalog, sessions };
      return { parent, workspace: await Workspace.open({ ...this.options, root, parent }) };
    }
    const { workspace, parent } = known;
    const isSame =
      sessions.length === parent.sessions.length && sessions.every((one, at) => one === parent.sessions[at]);
    parent.sessions = sessions;
    const targets = workspace.watchTargets();
    const isTouched = changed?.some((path) => isWatched(path, targets)) ?? true;
    if (!isSame || isTouched) await workspace.refresh();
    return known;
  }
}

/** For one command, which does not follow later changes. */
export async function openAllProjects(options: WorkspaceOptions): Promise<AllProjects> {
  const projects = new AllProjects(options);
  await projects.refresh();
  for (const problem of projects.problems) options.warn?.(formatProblem(problem));
  return projects;
}

/** A limit belongs to an agent, so it takes every project's sessions to know it. */
export async function limitsOnMachine(workspace: Workspace): Promise<AgentLimit[]> {
  const { root, home, env } = workspace.scope;
  const catalog = machineCatalog({ root, home, env });
  await catalog.scan();
  return agentLimits([...catalog.sessions(), ...workspace.catalog.sessions()], Date.now());
}

export interface Listed {
  workspace: Workspace;
  session: Session;
}

/** The sessions of several workspaces, each once and newest first. */
export function sessionsAcross(workspaces: readonly Workspace[]): Listed[] {
  const found = new Map<string, Listed>();
  for (const workspace of workspaces) {
    for (const session of workspace.sessions()) {
      const recorded = isOwnSession(session) ? undefined : workspace.listing(session.key)?.head.cwd;
      const identity = `${session.key}\n${recorded ?? session.cwd}`;
      const rival = found.get(identity);
      if (!rival || isCloser({ workspace, session }, rival)) found.set(identity, { workspace, session });
    }
  }
  return [...found.values()].sort((a, b) => byNewest(a.session.updatedAt, b.session.updatedAt));
}

/** Of two projects that list a session, it goes to one that exists, then to the one it works in, then to the inner one. */
function isCloser(one: Listed, rival: Listed): boolean {
  const merits = [
    ({ workspace }: Listed) => Number(existsSync(workspace.root)),
    ({ workspace, session }: Listed) => Number(!workspace.listing(session.key)?.isElsewhere),
    ({ session }: Listed) => session.checkout.length,
  ];
  return (merits.map((merit) => merit(one) - merit(rival)).find(Boolean) ?? 0) > 0;
}

/** A worktree belongs to its main checkout. A path of another system is a project of its own. */
function projectOf(cwd: string): string {
  if (!isLocalPath(cwd)) return cwd;
  const root = findRoot(realPath(cwd));
  const repository = repositoryAt(root);
  return (repository && checkoutsOf(repository).present[0]?.path) ?? root;
}
