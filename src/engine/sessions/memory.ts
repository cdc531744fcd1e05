import { withChanges, workingMemory, type Link, type Memory } from '../../render/memory/memory';
import type { Session } from '../../model/session';
import type { FileState, State } from '../../model/state';
import type { CheckpointRecord } from '../../store/schemas';
import type { Workspace } from '../../catalog/workspace';
import { isWrittenByTrace } from '../traceBridge/traceFolder';

export interface SessionLink extends Link {
  session: Session;
}

export interface MemoryOptions {
  /** The session's own state, where that is not the one of its shared log now. */
  state?: State;
  /** The checkpoints that belong to that state. */
  checkpoints?: readonly CheckpointRecord[];
  signal?: AbortSignal;
}

/** What is known of a session's work, with all that it inherits. It only reads. */
export async function memoryOf(workspace: Workspace, session: Session, options: MemoryOptions = {}): Promise<Memory> {
  return workingMemory(await chainOf(workspace, session, options));
}

/** The sessions that a session's memory is made of: those that it continues, those that gave work back, and itself. */
export async function chainOf(
  workspace: Workspace,
  session: Session,
  options: MemoryOptions,
): Promise<[...SessionLink[], SessionLink]> {
  const { signal } = options;
  const earlier = await linksOf(workspace, workspace.chain(session.key).earlier, signal);
  const own = await linkOf(workspace, session, options);
  const line = [...earlier, own];
  const known = new Set(line.map(({ key }) => key));
  const returned = new Map<SessionLink, SessionLink[]>();
  for (const link of line.toReversed()) {
    const others = workspace.chain(link.key).later.filter(({ key }) => !known.has(key));
    for (const { key } of others) known.add(key);
    const candidates = await linksOf(
      workspace,
      others.filter((other) => beganDuring(other, link)),
      signal,
    );
    const finished = candidates.filter((other) => lastAskedAt(other) < lastAskedAt(link));
    returned.set(
      link,
      finished.map((other) => ({ ...other, returnedTo: link.key })),
    );
  }
  const before = (link: SessionLink): SessionLink[] => returned.get(link) ?? [];
  return [...earlier.flatMap((link) => [...before(link), link]), ...before(own), own];
}

export const linksOf = (workspace: Workspace, sessions: Session[], signal?: AbortSignal): Promise<SessionLink[]> =>
  Promise.all(sessions.map((session) => linkOf(workspace, session, { signal })));

export const lastAskedAt = ({ state, session }: SessionLink): string => state.turns.at(-1)?.at ?? session.updatedAt;

/** Every checkpoint that a session ever had, up to and with this one. */
export function checkpointsUpTo(workspace: Workspace, session: Session, id: string): CheckpointRecord[] {
  const all = everMade(workspace, session);
  return all.slice(0, all.findIndex((record) => record.id === id) + 1);
}

function beganDuring({ startedAt }: Session, { state }: SessionLink): boolean {
  const [first, last] = [state.turns[0]?.at, state.turns.at(-1)?.at];
  return startedAt !== null && startedAt > (first ?? startedAt) && startedAt < (last ?? startedAt);
}

async function linkOf(workspace: Workspace, session: Session, options: MemoryOptions): Promise<SessionLink> {
  const state = options.state ?? (await workspace.log(session, options.signal)).state();
  const seen = (options.checkpoints ?? everMade(workspace, session)).flatMap(({ changed = [], createdAt }) =>
    changed
      .filter(({ path }) => !isWrittenByTrace(workspace, path))
      .map((file): FileState => ({ ...file, modified: true, reads: 0, changedAt: createdAt, bySnapshot: true })),
  );
  return {
    session,
    key: session.key,
    agent: session.agent,
    state: { ...state, files: withChanges(state.files, seen) },
  };
}

const everMade = (workspace: Workspace, session: Session): CheckpointRecord[] =>
  workspace.listing(session.key)?.stored?.record ? workspace.store.session(session).checkpoints.everMade() : [];
