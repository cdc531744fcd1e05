import { pacer } from '../../disk/pace';
import { isFileChange, type Entry } from '../../model/entry';
import { attempt, formatProblem, UsageError } from '../../base/problem';
import { SearchQuery } from '../../analysis/searchQuery';
import type { Session } from '../../model/session';
import { sessionsAcross } from '../../catalog/allProjects';
import { pathInCheckout } from '../../catalog/sessionStream';
import type { Workspace } from '../../catalog/workspace';
import { indexFolder } from '../../catalog/searchFolders';
import { leaveJob, startInProcess } from './indexer';
import { checkpointMatches, entryMatches, newestFirst, titleMatches, type Match } from './matches';
import { Prefilter } from './prefilter';

export interface Hit extends Match {
  sessionId: string;
  source: string;
  sessionKey: string;
  agent: string;
  title: string;
  /** The root of the workspace that it was found in. */
  project: string;
}

export interface SearchOptions {
  onHit(hit: Hit): void;
  /** The most hits to give for one session. The others still count. */
  perSession?: number;
  /** The earliest time to look at. */
  since?: string;
  /** Starts an indexer for the job that the search has left. The default runs in this process. */
  startIndexer?: (warn: (message: string) => void) => void;
  signal?: AbortSignal;
}

/** Fewer bytes than this are scanned so quickly that an index of them is not worth the disk space. */
const WORTH_INDEXING_BYTES = 32 * 1024 * 1024;

/** Looks through the content of every session, newest first, and gives the number of matches. */
export async function searchSessions(
  workspaces: readonly Workspace[],
  text: string,
  options: SearchOptions,
): Promise<number> {
  if (text.trim() === '') throw new UsageError('Give some text to search for.');
  const { perSession, since = '', signal } = options;
  const query = new SearchQuery(text);
  const pace = pacer(signal);
  const prefilters = new Map(
    workspaces.map((workspace) => [
      workspace,
      new Prefilter(workspace, indexFolder(workspace.scope), query.terms, pace),
    ]),
  );
  let found = 0;
  try {
    for (const { workspace, session } of sessionsAcross(workspaces)) {
      if (session.updatedAt < since) break;
      await pace();
      const mayMatch = await prefilters.get(workspace)?.mayMatch(session);
      const entries = mayMatch ? await entryMatches(workspace, session, query, signal) : [];
      const own = [...entries, ...checkpointMatches(workspace, session, query)];
      const matches = (own.length > 0 ? own : titleMatches(session, query)).filter(
        ({ at }) => at === null || at >= since,
      );
      found += matches.length;
      const { id: sessionId, key: sessionKey, source, agent, title } = session;
      for (const match of newestFirst(matches).slice(0, perSession))
        options.onHit({ sessionId, source, sessionKey, agent, title, ...match, project: workspace.root });
    }
  } finally {
    updateIndex(prefilters, options);
  }
  return found;
}

function updateIndex(prefilters: ReadonlyMap<Workspace, Prefilter>, { startIndexer }: SearchOptions): void {
  const searched = Array.from(prefilters, ([workspace, prefilter]) => ({ workspace, prefilter }));
  const [first] = searched;
  if (!first) return;
  const index = indexFolder(first.workspace.scope);
  const warn = (message: string): void => first.workspace.warn?.(`Searching may be slow: ${message}`);
  for (const { workspace, prefilter } of searched) prefilter.forgetDeleted(workspace.sessions());
  const problems = searched.flatMap(({ prefilter }) => prefilter.problems);
  const bytes = searched
    .flatMap(({ prefilter }) => [...prefilter.unindexed.values()])
    .reduce((sum, size) => sum + size, 0);
  attempt(problems, index, () => {
    if (bytes <= WORTH_INDEXING_BYTES) return;
    const files = new Map(
      searched.map(({ workspace, prefilter }) => [workspace.root, [...prefilter.unindexed.keys()]]),
    );
    if (!leaveJob(index, files)) return;
    if (startIndexer) startIndexer(warn);
    else startInProcess(index, warn);
  });
  // One fault of the cache folder fails every filter in it, so the first problem stands for the rest.
  if (problems[0]) warn(formatProblem(problems[0]));
}

/** The sessions that changed a file, newest first, as they are found. */
export async function sessionsThatChanged(
  workspace: Workspace,
  path: string,
  onFound: (session: Session, entry: Entry) => void,
  signal?: AbortSignal,
): Promise<void> {
  const wanted = pathInCheckout({ cwd: workspace.root, checkout: workspace.root }, path);
  for (const session of workspace.sessions()) {
    let last: Entry | undefined;
    const entry = (candidate: Entry): void => {
      if (isFileChange(candidate) && candidate.path === wanted) last = candidate;
    };
    await workspace.logs.stream(session).read({ entry, problem: () => undefined, reset: () => undefined }, signal);
    if (last) onFound(session, last);
  }
}
