import type { Checkpoint } from '../../model/checkpoint';
import type { StopReason } from '../../model/entry';
import { isOwnSession, sessionKey, UNATTRIBUTED, type Session, type SessionRef } from '../../model/session';
import { isContextFull } from '../../model/state';
import { isAtWork, isLive } from '../../model/status';
import { sourceById } from '../../sources';
import type { SessionLog } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { wrapUpOwnSession } from '../sessions/ownSession';
import { needsArchiving } from '../traceBridge/archive';
import { eventsPerCheckpoint } from '../traceBridge/traceFolder';
import { archiveSharedFiles } from '../transaction';
import { recordBaseline, recordBaselineOfTurn, startIn } from './baseline';
import { areFilesCurrent, checkpointOnce, isHappeningNow } from './create';
import { closeTurns, STOP_CHECKPOINTS, turnEnded, type Due } from './turnEnds';

// The automatic checkpoints. Hooks, the command line and any number of windows may all call these for the same moment:
// each moment has a trigger, and a trigger fires once. None of it runs in a workspace that is not enabled.

/** Copies what the `agent-trace` program has written, if anything is new. */
export async function archiveIfNeeded(workspace: Workspace, session: Session): Promise<void> {
  if (workspace.store.isEnabled() && (await needsArchiving(workspace, session))) {
    await archiveSharedFiles(workspace, session);
  }
}

/** Does whatever is due for a session that has just changed. */
export async function upkeep(workspace: Workspace, session: Session): Promise<void> {
  if (!workspace.store.isEnabled()) return;
  await archiveIfNeeded(workspace, session);
  // The original of a copied project keeps its own checkpoints.
  if (workspace.scope.isTaken(workspace.listing(session.key)?.head.cwd ?? session.cwd)) return;
  const log = await workspace.log(session);
  if (sourceById(session.source)?.hasTurns) {
    const withFiles = isHappeningNow(workspace, session);
    await closeTurns(workspace, session, { stop: log.state().stop?.reason, withFiles });
    if (withFiles) await joinTurn(workspace, session);
  }
  const due = dueCheckpoint(workspace, session, log);
  if (due) await checkpointOnce(workspace, session, due);
}

function dueCheckpoint(workspace: Workspace, session: Session, log: SessionLog): Due | undefined {
  const checkpointStore = workspace.store.session(session).checkpoints;
  const { stop, context, eventCount } = log.state();
  const hasTurns = sourceById(session.source)?.hasTurns ?? false;
  const every = eventsPerCheckpoint(workspace);
  const round = Math.floor(eventCount / every) * every;
  const candidates = [
    stop && !hasTurns && STOP_CHECKPOINTS[stop.reason] !== 'turn' && turnEnded(checkpointStore, log, stop.reason),
    isContextFull(context) && { reason: 'context' as const, trigger: `context:${log.tally.compactions}` },
    !hasTurns &&
      round > 0 &&
      !checkpointStore.everMade().some(({ covers }) => covers.events >= round) && {
        reason: 'events' as const,
        trigger: `events:${round}`,
      },
  ];
  return candidates
    .filter((due) => typeof due === 'object' && due !== null)
    .find(({ trigger }) => !checkpointStore.hasFired(trigger));
}

/** Makes the last checkpoint of a session that was live and has now ended or gone stale. */
export async function wrapUp(workspace: Workspace, session: Session): Promise<void> {
  if (!workspace.store.isEnabled() || isLive(session.status) || session.id === UNATTRIBUTED.id) return;
  if (isOwnSession(session)) return wrapUpOwnSession(workspace, session, isHappeningNow(workspace, session));
  const how = session.status === 'stale' ? 'stale' : 'ended';
  const checkpointStore = workspace.store.session(session).checkpoints;
  const log = await workspace.log(session);
  const { stop } = log.state();
  const { entries } = log.coverage();
  const covered = checkpointStore.everMade().some(({ covers }) => covers.entries >= entries);
  if (
    entries === 0 ||
    covered ||
    (stop && checkpointStore.hasFired(turnEnded(checkpointStore, log, stop.reason).trigger))
  )
    return;
  await checkpointOnce(workspace, session, { reason: how, trigger: `end:${entries}` });
}

/** Takes a snapshot for each agent that is in the middle of a turn, as when checkpoints have just been turned on. */
export async function joinTurnsUnderWay(workspace: Workspace): Promise<void> {
  for (const session of workspace.sessions().filter(isAtWork)) {
    await bestEffort(workspace, 'The snapshot of a turn under way', () => joinTurn(workspace, session));
  }
}

export async function joinTurn(workspace: Workspace, session: Session): Promise<void> {
  if (!sourceById(session.source)?.hasTurns || workspace.listing(session.key)?.isElsewhere) return;
  if (!(await workspace.log(session)).state().stop) await recordBaselineOfTurn(workspace, session);
}

/** The hook began at `startedAt`, and lets the agent go on at `heldUntil`. */
interface HookTimes {
  startedAt?: number;
  heldUntil?: number;
}

/** A hook calls this before the agent sees a prompt. The session need not be listed yet. */
export async function beginTurn(
  workspace: Workspace,
  session: SessionRef,
  cwd: string,
  times: HookTimes = {},
): Promise<void> {
  if (!workspace.store.isEnabled()) return;
  const listed = workspace.session(sessionKey(session));
  if (listed && (await hasMovedOn(workspace, listed, times))) return upkeep(workspace, listed);
  if (listed) await bestEffort(workspace, 'The last turn’s checkpoint', () => endUnreportedTurn(workspace, listed));
  const checkout = workspace.scope.checkoutOf(cwd) ?? workspace.root;
  await recordBaseline(workspace, { ...session, checkout }, { turn: true, heldUntil: times.heldUntil });
}

/** A hook calls this when its agent has gone to another folder in the middle of a turn. */
export async function followAgent(
  workspace: Workspace,
  session: SessionRef,
  cwd: string,
  { heldUntil }: HookTimes,
): Promise<void> {
  const checkout = workspace.scope.checkoutOf(cwd);
  if (checkout === undefined || startIn(workspace, { ...session, checkout }).open) return;
  await recordBaseline(workspace, { ...session, checkout }, { turn: true, heldUntil });
}

/**
 * Makes the checkpoint of a turn that was cancelled or ended in an error, which no hook reports, or whose own hook is
 * still at work. The next hook calls this.
 */
export async function endUnreportedTurn(workspace: Workspace, session: Session): Promise<void> {
  if (!workspace.store.isEnabled() || !session.stop) return;
  if (session.stop.reason === 'completed' && !startIn(workspace, session).open) return;
  // The transcript's time decides, because this hook's own signal has just made the session look active.
  const stop = session.stop.reason;
  await closeTurns(workspace, session, {
    stop,
    withFiles: areFilesCurrent(session.updatedAt),
    isAfterUser: stop !== 'completed',
  });
}

/** A hook calls this, since it may know of a turn's end before the transcript does. */
export async function endTurn(
  workspace: Workspace,
  session: Session,
  stop: StopReason = 'completed',
  times: HookTimes = {},
): Promise<Checkpoint | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  const logged = (await workspace.log(session)).state().stop?.reason;
  const isAwaited = !(await hasMovedOn(workspace, session, times));
  return closeTurns(workspace, session, { stop: isAwaited ? (logged ?? stop) : logged, withFiles: true, isAwaited });
}

/** A hook that has overrun its time finds a turn that began after the hook did. */
async function hasMovedOn(
  workspace: Workspace,
  session: Session,
  { startedAt = Infinity }: HookTimes,
): Promise<boolean> {
  const began = Date.parse((await workspace.log(session)).tally.turn?.at ?? '');
  return began > startedAt && began <= Date.now();
}

export async function beforeCompaction(workspace: Workspace, session: Session): Promise<Checkpoint | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  const { compactions, turn } = (await workspace.log(session)).tally;
  const trigger = `compaction:${compactions}:${turn?.key ?? ''}`;
  return checkpointOnce(workspace, session, { reason: 'compaction', trigger }, true);
}
