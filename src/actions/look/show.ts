import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FileError } from '../../disk/fileError';
import { realPath, relativeInside } from '../../disk/paths';
import { exportEntry, renderExport } from '../../session/exportText';
import { formatProblem, type Problem } from '../../session/problem';
import type { Detail, Session } from '../../session/session';
import { goalOf, type State } from '../../session/state';
import { compactView } from '../../session/views/compact';
import { ContextBreakdown, contextView } from '../../session/views/context';
import { prioritySnapshot } from '../../session/views/prioritySnapshot';
import type { SessionLog } from '../../workspace/sessionLog';
import { pathInCheckout } from '../../workspace/sessionStream';
import type { Workspace } from '../../workspace/workspace';

export const VIEW_FORMATS = ['compact', 'snapshot', 'context', 'markdown'] as const;
export type ViewFormat = (typeof VIEW_FORMATS)[number];

export async function detailOf(workspace: Workspace, session: Session, signal?: AbortSignal): Promise<Detail> {
  return detailFromLog(workspace, session, await workspace.log(session, signal));
}

/** For a caller that follows the session with a log of its own. */
export async function detailFromLog(workspace: Workspace, session: Session, log: SessionLog): Promise<Detail> {
  const state = log.state();
  const { task, files, todos, findings, decisions, facts, progress, nextSteps, errors, subagents } = state;
  const { counters, context, eventCount, lastTest } = state;
  return {
    ...session,
    ...{ task, files, todos, findings, decisions, facts, progress, nextSteps, errors, subagents },
    ...{ counters, context, eventCount, lastTest },
    goal: goalOf(await withInheritedGoal(workspace, session, state)),
    stopReason: (session.stop ?? (session.current ? null : state.stop))?.reason ?? null,
    problems: problemsOf(workspace, session, log).map(formatProblem),
  };
}

/** All damage that concerns a session, each once. */
export function problemsOf(workspace: Workspace, session: Session, log: SessionLog): Problem[] {
  const listing = workspace.listing(session.key);
  const all = [
    ...(listing?.head.problems ?? []),
    ...(listing?.stored?.problems ?? []),
    ...log.problems,
    ...(listing?.stored?.record ? workspace.store.session(session).checkpoints.ledger.read().problems : []),
  ];
  return [...new Map(all.map((problem) => [formatProblem(problem), problem])).values()];
}

/** Where a file that a session names is now. No path and no link leads outside the session's checkout. */
export function sessionFile(session: Session, path: string): string {
  const relative = pathInCheckout({ cwd: session.checkout, checkout: session.checkout }, path);
  const file = relative === undefined ? undefined : join(session.checkout, relative);
  if (file === undefined || relativeInside(session.checkout, realPath(file)) === undefined) {
    throw new FileError(path, 'it lies outside the workspace, so Baton does not open it');
  }
  if (!existsSync(file)) throw new FileError(path, 'it no longer exists');
  return file;
}

/** A session that took over from another has the goal that the first was given. */
async function withInheritedGoal(workspace: Workspace, session: Session, state: State): Promise<State> {
  if (state.task || session.continues === null) return state;
  for (const earlier of workspace.chain(session.key).earlier) {
    const goal = goalOf((await workspace.log(earlier)).state());
    if (goal !== null) return { ...state, firstPrompt: goal };
  }
  return state;
}

/** A session as masked text. */
export async function viewOf(
  workspace: Workspace,
  session: Session,
  format: ViewFormat,
  signal?: AbortSignal,
): Promise<string> {
  const stateIn = (log: SessionLog): Promise<State> => withInheritedGoal(workspace, session, log.state());
  if (format === 'compact') return compactView(session, await stateIn(await workspace.log(session, signal)));
  if (format === 'snapshot') return prioritySnapshot(await stateIn(await workspace.log(session, signal)));
  let breakdown = new ContextBreakdown();
  let parts: string[] = [];
  const log = workspace.openLog(session, {
    entry: (entry) => {
      if (format === 'context') breakdown.add(entry);
      else parts.push(exportEntry(entry, session.agent) ?? '');
    },
    reset: () => ([breakdown, parts] = [new ContextBreakdown(), []]),
  });
  await log.update(signal);
  return format === 'context'
    ? contextView(breakdown.rows(), log.state().context)
    : renderExport(session, await stateIn(log), parts.filter(Boolean));
}
