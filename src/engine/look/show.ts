import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FileError } from '../../disk/fileError';
import { realPath, relativeInside } from '../../disk/paths';
import { exportEntry, renderExport } from '../../render/formats/exportText';
import type { Memory } from '../../render/memory/memory';
import { joinedWords } from '../../render/memory/sections';
import { formatProblem, type Problem } from '../../base/problem';
import type { Detail, Fact, Session } from '../../model/session';
import { goalOf, type Saved } from '../../model/state';
import { compactView } from '../../render/formats/compact';
import { ContextBreakdown, contextView } from '../../render/formats/context';
import { prioritySnapshot } from '../../render/formats/prioritySnapshot';
import type { SessionLog } from '../../catalog/sessionLog';
import { pathInCheckout } from '../../catalog/sessionStream';
import type { Workspace } from '../../catalog/workspace';
import { memoryOf } from '../sessions/memory';
import { storyOf, turnInFull } from './turns';

export const VIEW_FORMATS = ['compact', 'snapshot', 'context', 'markdown', 'story'] as const;
export type ViewFormat = (typeof VIEW_FORMATS)[number];

/** A session as `show --json` gives it. `memory` is that of the same log. */
export function detailOf(workspace: Workspace, session: Session, log: SessionLog, memory: Memory): Detail {
  const { task, files, outsideFiles, findings, decisions, progress, nextSteps, errors, subagents } = memory;
  const { counters, context, eventCount, lastTest, unresolvedTest } = memory;
  const facts = (kind: Fact['kind'], saved: readonly Saved[]): Fact[] =>
    saved.map(({ summary, author }) => ({ kind, text: summary, from: author }));
  return {
    ...session,
    ...{ task, files, outsideFiles, findings, decisions, progress, nextSteps, errors, subagents },
    ...{ counters, context, eventCount, lastTest },
    goal: goalOf(memory),
    lastRequest: joinedWords(memory.request) || null,
    lastReply: memory.lastReply?.text ?? null,
    turnCount: log.state().turns.at(-1)?.number ?? 0,
    todos: memory.todos.map(({ text, status }) => ({ text, status })),
    facts: [
      ...facts('instruction', memory.instructions),
      ...facts('decision', decisions),
      ...facts('dead_end', memory.deadEnds),
    ],
    failingTest: lastTest?.result === 'fail' ? lastTest : (unresolvedTest ?? null),
    stopReason: (session.stop ?? (session.current ? null : memory.stop))?.reason ?? null,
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
    ...(listing?.stored?.record ? workspace.store.session(session).checkpoints.problems() : []),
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

/** Masked text has no place for what could not be read, so that comes beside it. */
export interface View {
  text: string;
  problems: string[];
}

/** `log` is the one that the text was made from. The default is the session's shared log. */
async function withProblems(workspace: Workspace, session: Session, text: string, log?: SessionLog): Promise<View> {
  const problems = problemsOf(workspace, session, log ?? (await workspace.log(session)));
  return { text, problems: problems.map(formatProblem) };
}

export async function viewOfTurn(workspace: Workspace, session: Session, number: number): Promise<View> {
  return withProblems(workspace, session, await turnInFull(workspace, session, number));
}

export async function viewOf(
  workspace: Workspace,
  session: Session,
  format: ViewFormat,
  signal?: AbortSignal,
): Promise<View> {
  const view = (text: string, log?: SessionLog): Promise<View> => withProblems(workspace, session, text, log);
  if (format === 'compact') return view(compactView(session, await memoryOf(workspace, session, { signal })));
  if (format === 'snapshot') return view(prioritySnapshot(await memoryOf(workspace, session, { signal })));
  if (format === 'story') return view(await storyOf(workspace, session, { signal }));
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
  if (format === 'context') return view(contextView(breakdown.rows(), log.state().context), log);
  const memory = await memoryOf(workspace, session, { state: log.state(), signal });
  return view(renderExport(session, memory, parts.filter(Boolean)), log);
}
