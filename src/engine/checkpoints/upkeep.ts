import type { Checkpoint, CheckpointReason } from '../../model/checkpoint';
import type { StopReason } from '../../model/entry';
import { isOwnSession, sessionKey, UNATTRIBUTED, type Session, type SessionRef } from '../../model/session';
import { isContextFull } from '../../model/state';
import { isLive } from '../../model/status';
import { sourceById } from '../../sources';
import type { CheckpointStore } from '../../store/checkpointStore';
import type { SessionLog } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { wrapUpOwnSession } from '../sessions/ownSession';
import { needsArchiving } from '../traceBridge/archive';
import { eventsPerCheckpoint } from '../traceBridge/traceFolder';
import { archiveSharedFiles } from '../transaction';
import { recordBaseline } from './baseline';
import { areFilesCurrent, checkpointOnce, isHappeningNow } from './create';

// The automatic checkpoints. Hooks, the command line and any number of windows may all call these for the same moment:
// each moment has a trigger, and a trigger fires once. None of it runs in a workspace that is not enabled.

const REASONS: Record<StopReason, CheckpointReason> = {
  completed: 'turn',
  interrupted: 'turn',
  rate_limit: 'limit',
  context_full: 'error',
  error: 'error',
};

interface Due {
  reason: CheckpointReason;
  trigger: string;
}

/**
 * Names the checkpoint that is due at a turn's end. A turn can go on after it seemed to end, so it gets a new trigger
 * if it has changed more files since its first checkpoint.
 */
function turnEnded(checkpointStore: CheckpointStore, log: SessionLog, stop: StopReason): Due {
  const reason = REASONS[stop];
  const trigger = `${reason}:${log.tally.turn?.key ?? ''}`;
  const { events } = log.coverage();
  const earlier = checkpointStore.everMade().find((record) => record.trigger === trigger);
  return { reason, trigger: earlier && earlier.covers.events < events ? `${trigger}+${events}` : trigger };
}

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
  const log = await workspace.log(session);
  const { turn } = log.tally;
  if (sourceById(session.source)?.hasTurns && turn?.at && !log.state().stop && isHappeningNow(workspace, session)) {
    const hasWorked = async (): Promise<boolean> => (await log.update()).tally.turn !== turn || turn.worked;
    await recordBaseline(workspace, session, { turn: true, prompt: { key: turn.key, at: turn.at, hasWorked } });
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
    stop && (hasTurns || REASONS[stop.reason] !== 'turn') && turnEnded(checkpointStore, log, stop.reason),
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

/** A hook calls this before the agent sees a prompt. The session need not be listed yet. */
export async function beginTurn(
  workspace: Workspace,
  session: SessionRef,
  cwd: string,
  heldUntil = Infinity,
): Promise<void> {
  if (!workspace.store.isEnabled()) return;
  const listed = workspace.session(sessionKey(session));
  if (listed) await bestEffort(workspace, 'The last turn’s checkpoint', () => endUnreportedTurn(workspace, listed));
  const checkout = workspace.scope.checkoutOf(cwd) ?? workspace.root;
  await recordBaseline(workspace, { ...session, checkout }, { turn: true, heldUntil });
}

/**
 * Makes the checkpoint of a turn that was cancelled or ended in an error. No hook reports those, so the next hook calls
 * this.
 */
export async function endUnreportedTurn(workspace: Workspace, session: Session): Promise<void> {
  if (!workspace.store.isEnabled() || !session.stop || session.stop.reason === 'completed') return;
  const checkpointStore = workspace.store.session(session).checkpoints;
  const due = turnEnded(checkpointStore, await workspace.log(session), session.stop.reason);
  // The transcript's time decides, because this hook's own signal has just made the session look active.
  await checkpointOnce(workspace, session, due, areFilesCurrent(session.updatedAt));
}

/** A hook calls this, since it may know of a turn's end before the transcript does. */
export async function endTurn(
  workspace: Workspace,
  session: Session,
  stop: StopReason = 'completed',
): Promise<Checkpoint | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  const log = await workspace.log(session);
  const checkpointStore = workspace.store.session(session).checkpoints;
  return checkpointOnce(workspace, session, turnEnded(checkpointStore, log, log.state().stop?.reason ?? stop), true);
}

export async function beforeCompaction(workspace: Workspace, session: Session): Promise<Checkpoint | undefined> {
  if (!workspace.store.isEnabled()) return undefined;
  const { compactions, turn } = (await workspace.log(session)).tally;
  const trigger = `compaction:${compactions}:${turn?.key ?? ''}`;
  return checkpointOnce(workspace, session, { reason: 'compaction', trigger }, true);
}
