import { UNATTRIBUTED, type Session } from '../../model/session';
import { goalOf, type State } from '../../model/state';
import type { Workspace } from '../../catalog/workspace';

/** Each candidate is read in full, so the search does not go far back. */
const CANDIDATES = 10;

/** Every session starts with a prompt, a task or a plan, so those do not count as work. */
export const hasDoneWork = (state: State): boolean =>
  state.eventCount > 0 ||
  state.compactionSummary !== null ||
  [state.findings, state.decisions, state.deadEnds, state.progress, state.nextSteps].some((notes) => notes.length > 0);

const isWorthResuming = (state: State): boolean =>
  hasDoneWork(state) ||
  state.task !== null ||
  state.todos.length > 0 ||
  (state.stop?.reason ?? 'completed') !== 'completed';

/** The session that an agent most likely means when it asks what it was doing. `own` is the agent's, if it has one. */
export async function likelyWork(
  workspace: Workspace,
  own: Session | undefined,
  checkout: string,
): Promise<Session | undefined> {
  const stateOf = async (session: Session): Promise<State> => (await workspace.log(session)).state();
  if (own && hasDoneWork(await stateOf(own))) return own;
  const continued = own?.continues ? workspace.session(own.continues) : undefined;
  if (continued) return continued;

  const unlikeliness = (session: Session): number =>
    Number(session.id === UNATTRIBUTED.id) * 4 +
    Number(isBusy(workspace, session)) * 2 +
    Number(session.checkout !== checkout);
  const others = workspace.sessions().filter(({ key }) => key !== own?.key);
  let withGoal: Session | undefined;
  for (const session of others.slice(0, CANDIDATES).sort((a, b) => unlikeliness(a) - unlikeliness(b))) {
    const state = await stateOf(session);
    if (isWorthResuming(state)) return session.id === UNATTRIBUTED.id ? (withGoal ?? session) : session;
    if (goalOf(state) !== null) withGoal ??= session;
  }
  return withGoal ?? own;
}

/** A session is busy only while its agent is known to run, since a crash may leave an open turn behind. */
export function isBusy(workspace: Workspace, session: Session): boolean {
  const liveness = workspace.listing(session.key)?.liveness();
  return liveness?.presence === 'running' && (liveness.turn === 'open' || liveness.turn === 'waiting');
}
