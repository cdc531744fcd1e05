import { isOpen } from '../../model/entry';
import { isCutOff } from '../../model/ranking';
import { UNATTRIBUTED, type Session } from '../../model/session';
import { sourceById } from '../../sources';
import type { Workspace } from '../../catalog/workspace';
import { memoryOf } from '../sessions/memory';

export const isByAgent = (session: Session, agent: string): boolean =>
  [session.agent, session.source, sourceById(session.source)?.cli?.name].some(
    (name) => name?.toLowerCase() === agent.toLowerCase(),
  );

/** The newest session with open todos, or that was cut off. One that another has taken over no longer counts. */
export async function findUnfinished(
  workspace: Workspace,
  agent?: string,
  signal?: AbortSignal,
): Promise<Session | undefined> {
  const sessions = workspace.sessions();
  // The newest successor comes last, so the map keeps its time.
  const continuedAt = new Map(sessions.toReversed().map(({ continues, updatedAt }) => [continues, updatedAt]));
  for (const session of sessions) {
    const isTakenOver = (continuedAt.get(session.key) ?? '') > session.updatedAt;
    const isWanted = agent === undefined || isByAgent(session, agent);
    if (session.id === UNATTRIBUTED.id || isTakenOver || !isWanted) continue;
    if (isCutOff(session)) return session;
    if ((await memoryOf(workspace, session, { signal })).todos.some(isOpen)) return session;
  }
  return undefined;
}
