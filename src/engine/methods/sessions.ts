import { findSession, findSessionOrCheckpoint, findSessionToSaveIn } from '../sessions/find';
import { describeDiagnosis, diagnose, type Diagnosis } from '../look/doctor';
import { searchSessions, sessionsThatChanged, type SearchOptions } from '../search/search';
import { detailOf, problemsOf, sessionFile, viewOf, viewOfTurn } from '../look/show';
import { storyOf, turnInFull } from '../look/turns';
import { memoryOf } from '../sessions/memory';
import { connect, disconnect } from '../sessions/connect';
import { pinSession, renameSession } from '../sessions/label';
import { addNote } from '../sessions/note';
import { recordEvent, type RecordRequest } from '../sessions/record';
import { documentsOf } from '../traceBridge/documents';
import { usageOf } from '../usage/usage';
import { limitsOnMachine } from '../../catalog/allProjects';
import type { Checkpoint } from '../../model/checkpoint';
import type { SessionDocuments } from '../../model/documents';
import { isOpen, type Todo } from '../../model/entry';
import type { Memory } from '../../render/memory/memory';
import { memorySections, type MemorySection } from '../../render/memory/sections';
import type { Problem } from '../../base/problem';
import type { Detail, Session } from '../../model/session';
import type { Workspace } from '../../catalog/workspace';
import { onSession, sessionAt } from '../lookup';

/** What the sidebar shows under a session. It leaves out the turns, which can be megabytes. */
export interface SessionContents extends Pick<Memory, 'subagents' | 'counters'> {
  sections: MemorySection[];
  problems: Problem[];
  /** The sessions that it continues, and those that continued it, each oldest first. */
  earlier: Session[];
  later: Session[];
  checkpoints: Checkpoint[];
  documents: SessionDocuments;
}

async function contents(workspace: Workspace, session: Session): Promise<SessionContents> {
  const log = await workspace.log(session);
  const memory = await memoryOf(workspace, session);
  const documents = await documentsOf(workspace, session);
  return {
    ...workspace.chain(session.key),
    sections: memorySections(memory),
    subagents: memory.subagents,
    counters: memory.counters,
    problems: [...problemsOf(workspace, session, log), ...documents.problems],
    checkpoints: workspace.checkpoints(session),
    documents,
  };
}

async function detail(workspace: Workspace, session: Session): Promise<{ detail: Detail; sections: MemorySection[] }> {
  const memory = await memoryOf(workspace, session);
  const log = await workspace.log(session);
  return { detail: detailOf(workspace, session, log, memory), sections: memorySections(memory) };
}

async function openTodos(workspace: Workspace, session: Session, signal?: AbortSignal): Promise<Todo[]> {
  const { todos } = await memoryOf(workspace, session, { signal });
  return todos.filter(isOpen);
}

async function doctor(...args: Parameters<typeof diagnose>): Promise<{ diagnosis: Diagnosis; text: string }> {
  const diagnosis = await diagnose(...args);
  return { diagnosis, text: describeDiagnosis(diagnosis) };
}

function record(workspace: Workspace, request: Omit<RecordRequest, 'session'>, key?: string): Promise<Session> {
  const session = key === undefined ? undefined : sessionAt(workspace, key);
  return recordEvent(workspace, { ...request, session });
}

export const sessionActions = {
  /** The workspace's folder, with links resolved. */
  root: (workspace: Workspace): string => workspace.root,
  /** Reads everything again, or with `changed` only what those paths concern. */
  refresh: (workspace: Workspace, changed?: string[]): Promise<void> => workspace.refresh(changed),
  /** Newest first. */
  sessions: (workspace: Workspace): Session[] => workspace.sessions(),
  /** Damage that belongs to no listed session. */
  problems: (workspace: Workspace): Problem[] => workspace.problems(),
  findSession,
  findSessionToSaveIn,
  findSessionOrCheckpoint,

  detail: onSession(detail),
  contents: onSession(contents),
  openTodos: onSession(openTodos),
  viewOf: onSession(viewOf),
  viewOfTurn: onSession(viewOfTurn),
  storyOf: onSession(storyOf),
  turnInFull: onSession(turnInFull),
  sessionFile: onSession((_workspace: Workspace, session: Session, path: string) => sessionFile(session, path)),
  searchSessions: (workspace: Workspace, text: string, options: SearchOptions): Promise<number> =>
    searchSessions([workspace], text, options),
  sessionsThatChanged,
  diagnose: doctor,
  usage: async (workspace: Workspace, since?: string): ReturnType<typeof usageOf> =>
    usageOf([workspace], await limitsOnMachine(workspace), since),

  addNote: onSession(addNote),
  renameSession: onSession(renameSession),
  pinSession: onSession(pinSession),
  recordEvent: record,
  connect,
  disconnect: (workspace: Workspace): Promise<Session | undefined> => disconnect(workspace),
};
