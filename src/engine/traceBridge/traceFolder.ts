import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isOwnSession, type Session } from '../../model/session';
import { lockFile, traceFolder } from '../../sources/tools/agent-trace/files';
import { protectedLines, readUnlocks } from '../../sources/tools/agent-trace/permissions';
import { planLines } from '../../sources/tools/agent-trace/settings';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';

/** The program's config sets how many file changes lie between the checkpoints of any session without turns. */
export const eventsPerCheckpoint = (workspace: Workspace): number => workspace.trace.settings.checkpointEvery;

/** The program's plan document is background for the briefings of Baton's own sessions. */
export async function sharedPlan(workspace: Workspace, session: Session): Promise<string[]> {
  if (!isOwnSession(session)) return [];
  const { settings } = workspace.trace;
  return (await bestEffort(workspace, 'Reading the plan', () => planLines(workspace.root, settings))) ?? [];
}

/** The program guards its documents against every agent that works in its folder, whichever tool records the session. */
export async function protectedDocuments(workspace: Workspace, { checkout }: Session): Promise<string[]> {
  const { root, trace } = workspace;
  if (checkout !== root || trace.settings.documentTypes.size === 0) return [];
  const unlocks = await bestEffort(workspace, 'Reading the unlocked documents', () => readUnlocks(root, Date.now()));
  return protectedLines(trace.settings, unlocks ?? []);
}

const GENERATED = /^(?:AGENT-TRACE|context|running_summary|logs\/[^/]+-\d{8}-\d{6}(?:-\d{3})?)\.md$/;

/** Tells whether the program itself writes a file. It registers its summary once it has begun to write any of them. */
export const isWrittenByTrace = ({ trace }: Workspace, path: string): boolean =>
  GENERATED.test(path) && trace.settings.documentTypes.get('running_summary.md') === 'context';

export const hasSharedRecords = (root: string): boolean =>
  ['locks', 'summary_events.jsonl', 'session_checkpoints', 'baton'].some((name) =>
    existsSync(join(traceFolder(root), name)),
  );

/** Of the program's files, Baton moves only the lock and the exported checkpoints to the trash. */
export const isTrashableSharedFile = (root: string, path: string): boolean =>
  path === lockFile(root) || dirname(path) === join(traceFolder(root), 'session_checkpoints');
