import { sessionsAcross, type Listed } from '../../catalog/allProjects';
import type { Workspace } from '../../catalog/workspace';
import { pacer } from '../../disk/pace';
import type { AgentLimit } from '../../model/limits';
import { addSpent, dayOf, nothingSpent, totalOf, type Usage, type UsageRow } from '../../model/usage';
import { spentOn } from './spending';
import { WorkCache, type Work } from './work';

/** Every time zone starts its days on a quarter of an hour. */
const QUARTER_MS = 15 * 60_000;

export interface Worked extends Listed {
  work: Work;
}

export interface ReadOptions {
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

/** Adds its work to each session. The first call reads them all, and later ones find them in the index. */
export async function withWork(
  sessions: readonly Listed[],
  cache: WorkCache,
  { signal, onProgress }: ReadOptions = {},
): Promise<Worked[]> {
  const pace = pacer();
  const worked: Worked[] = [];
  try {
    for (const listed of sessions) {
      worked.push({ ...listed, work: await cache.of(listed.workspace, listed.session, signal) });
      onProgress?.(worked.length, sessions.length);
      await pace();
    }
  } finally {
    // What was read before a cancellation need not be read again.
    for (const index of new Set(sessions.map(({ workspace }) => workspace.catalog.index))) index.save(false);
  }
  return worked;
}

/** A request that several sessions hold, as a fork and its parent do, counts for the one that started first. */
export function usageRows(sessions: readonly Worked[], sinceMs: number): UsageRow[] {
  const startOf = ({ session }: Worked): string => `${session.startedAt ?? ''} ${session.updatedAt}`;
  const counted = new Set<number>();
  const days = new Map<number, string>();
  const rows = new Map<string, UsageRow>();
  for (const { workspace, session, work } of sessions.toSorted((a, b) => (startOf(a) < startOf(b) ? -1 : 1))) {
    for (const { model, requests } of work.models) {
      let row: UsageRow | undefined;
      for (const request of requests) {
        const [identity, atMs] = request;
        if (atMs < sinceMs || counted.has(identity)) continue;
        counted.add(identity);
        const quarter = Math.floor(atMs / QUARTER_MS);
        const day = days.get(quarter) ?? dayOf(atMs);
        days.set(quarter, day);
        if (row?.day !== day) row = rowIn(rows, { day, project: workspace.root, agent: session.agent, model });
        addSpent(row, spentOn(request));
      }
    }
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

function rowIn(rows: Map<string, UsageRow>, names: Pick<UsageRow, 'day' | 'project' | 'agent' | 'model'>): UsageRow {
  const key = [names.day, names.project, names.agent, names.model].join('\n');
  const row = rows.get(key) ?? { ...names, ...nothingSpent() };
  rows.set(key, row);
  return row;
}

/** What the sessions of some workspaces have spent since a time. `problems` names what could not be read of them. */
export async function usageOf(
  workspaces: readonly Workspace[],
  limits: AgentLimit[],
  since = '',
): Promise<{ usage: Usage; problems: string[] }> {
  const recent = sessionsAcross(workspaces).filter(({ session }) => session.updatedAt >= since);
  const worked = await withWork(recent, new WorkCache());
  const rows = usageRows(worked, since === '' ? 0 : Date.parse(since));
  const problems = worked.flatMap(({ session, work }) => [...session.problems, ...work.problems]);
  return { usage: { totals: totalOf(rows), rows, limits }, problems };
}
