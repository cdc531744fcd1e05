import { searchSessions, type SearchOptions } from './search/search';
import { usageOf } from './usage/usage';
import type { Problem } from '../base/problem';
import type { Session } from '../model/session';
import { openAllProjects, sessionsAcross, type AllProjects } from '../catalog/allProjects';
import type { WorkspaceOptions } from '../catalog/workspace';
import { bind, type Methods } from './lookup';

const ACTIONS = {
  /** Newest first, each with the root of its project. */
  sessions: (all: AllProjects): (Session & { project: string })[] =>
    sessionsAcross(all.workspaces()).map(({ workspace, session }) => ({ ...session, project: workspace.root })),
  problems: (all: AllProjects): Problem[] => all.workspaces().flatMap((workspace) => workspace.problems()),
  searchSessions: (all: AllProjects, text: string, options: SearchOptions): Promise<number> =>
    searchSessions(all.workspaces(), text, options),
  usage: (all: AllProjects, since?: string): ReturnType<typeof usageOf> =>
    usageOf(all.workspaces(), all.limits(), since),
};

/** What can be asked of every project on this machine at once. */
export type AllProjectsEngine = Methods<typeof ACTIONS>;

export async function openAllProjectsEngine(options: WorkspaceOptions): Promise<AllProjectsEngine> {
  return bind(await openAllProjects(options), ACTIONS);
}
