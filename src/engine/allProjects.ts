import { searchSessions } from './search/search';
import type { Problem } from '../base/problem';
import type { Session } from '../model/session';
import { openAllProjects, sessionsAcross } from '../catalog/allProjects';
import type { Workspace, WorkspaceOptions } from '../catalog/workspace';
import { bind, type Methods } from './lookup';

const ACTIONS = {
  /** Newest first, each with the root of its project. */
  sessions: (workspaces: readonly Workspace[]): (Session & { project: string })[] =>
    sessionsAcross(workspaces).map(({ workspace, session }) => ({ ...session, project: workspace.root })),
  problems: (workspaces: readonly Workspace[]): Problem[] => workspaces.flatMap((workspace) => workspace.problems()),
  searchSessions,
};

/** What can be asked of every project on this machine at once. */
export type AllProjectsEngine = Methods<typeof ACTIONS>;

export async function openAllProjectsEngine(options: WorkspaceOptions): Promise<AllProjectsEngine> {
  return bind(await openAllProjects(options), ACTIONS);
}
