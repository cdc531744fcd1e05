import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { checkoutsOf, findRoot, repositoryAt } from '../disk/gitFolders';
import { realPath } from '../disk/paths';
import { attempt, formatProblem, type Problem } from '../base/problem';
import { foldersOf, isOwnSession, type Session } from '../model/session';
import { byNewest } from '../base/time';
import { SOURCES } from '../sources';
import { Scope } from '../sources/scope';
import type { FoundSession } from '../sources/source';
import { Catalog } from './catalog';
import { Workspace, type WorkspaceOptions } from './workspace';

/**
 * One workspace for each project on this machine. A project is known by a session in an agent's own folder, or by being
 * the one of `options.root`. The workspaces share one scan, and do not follow later changes.
 */
export async function openAllProjects(options: WorkspaceOptions): Promise<Workspace[]> {
  const sources = SOURCES.filter(({ keptInProject }) => !keptInProject);
  const catalog = new Catalog(new Scope({ ...options, allProjects: true }), sources);
  await catalog.scan();
  const problems: Problem[] = catalog.reports().flatMap((report) => report.problems);
  const roots = new Map<string, string>();
  const rootOf = (cwd: string): string => {
    const root = roots.get(cwd) ?? attempt(problems, cwd, () => projectOf(cwd)) ?? cwd;
    roots.set(cwd, root);
    return root;
  };
  const projects = new Map<string, FoundSession[]>([[rootOf(options.root), []]]);
  for (const head of catalog.reports().flatMap((report) => report.sessions)) {
    for (const root of new Set(foldersOf(head).map(rootOf))) {
      if (!projects.has(root)) projects.set(root, []);
      projects.get(root)?.push(head);
    }
  }
  for (const problem of problems) options.warn?.(formatProblem(problem));

  const workspaces: Workspace[] = [];
  for (const [root, sessions] of projects)
    workspaces.push(await Workspace.open({ ...options, root, parent: { catalog, sessions } }));
  return workspaces;
}

interface Listed {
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
  if (!isAbsolute(cwd)) return cwd;
  const root = findRoot(realPath(cwd));
  const repository = repositoryAt(root);
  return (repository && checkoutsOf(repository).present[0]?.path) ?? root;
}
