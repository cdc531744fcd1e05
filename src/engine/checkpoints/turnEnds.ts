import { statIfPresent } from '../../disk/read';
import type { Checkpoint, CheckpointReason } from '../../model/checkpoint';
import type { StopReason } from '../../model/entry';
import type { Session } from '../../model/session';
import { isoTime } from '../../base/time';
import type { CheckpointStore } from '../../store/checkpointStore';
import { FORMAT_FILE } from '../../store/layout';
import { hasWorked, type TurnWork } from '../../catalog/recentTurns';
import { replay, withContextWindow, type SessionLog } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { prepareStore, transaction } from '../transaction';
import { addBaseline, isBaselineOf, isClosed, snapshotBefore, startIn } from './baseline';
import type { CapturedFiles } from './capture';
import { areFilesCurrent, captureFor, makeRoom } from './create';
import { presentMoment, writeCheckpoint, type Moment } from './write';

/** A snapshot that comes later than this after a turn's end may hold the user's own edits. */
const PROMPT_SNAPSHOT_MS = 10_000;
const MIXED_NOTE = 'Its files cannot be told apart from those of the next turn, which had begun.';

const SAVED_LATE_NOTE = 'The agent saved the end of this turn late, so the snapshot may hold later edits too.';

const withNote = (capture: CapturedFiles, note: string): CapturedFiles => ({
  ...capture,
  filesNote: [capture.filesNote, note].filter(Boolean).join(' '),
});

export const STOP_CHECKPOINTS: Record<StopReason, CheckpointReason> = {
  completed: 'turn',
  interrupted: 'turn',
  rate_limit: 'limit',
  context_full: 'error',
  error: 'error',
};

export interface Due {
  reason: CheckpointReason;
  trigger: string;
}

interface Ending {
  /** The latest turn has ended for this reason. Without it, only the turns before are closed. */
  stop: StopReason | undefined;
  /** The files on disk are still as the agent left them. */
  withFiles: boolean;
  /** The agent waits for this, so nothing has happened since the turn's end. */
  isAwaited?: boolean;
  /** The user has typed a prompt since the turn's end, and may have edited files too. */
  isAfterUser?: boolean;
}

/**
 * Names the checkpoint that is due at a turn's end. A turn can go on after it seemed to end, so it gets a new trigger
 * if it has changed more files since its first checkpoint.
 */
export function turnEnded(checkpointStore: CheckpointStore, log: SessionLog, stop: StopReason): Due {
  const reason = STOP_CHECKPOINTS[stop];
  const trigger = `${reason}:${log.tally.turn?.key ?? ''}`;
  const { events } = log.coverage();
  const earlier = checkpointStore.everMade().find((record) => record.trigger === trigger);
  return { reason, trigger: earlier && earlier.covers.events < events ? `${trigger}+${events}` : trigger };
}

/**
 * Gives each turn that has just ended its checkpoint, and returns the last. The next prompt may come before or during
 * the snapshot, so the log is read again afterwards, and what later turns did is taken out of it.
 */
export async function closeTurns(
  workspace: Workspace,
  session: Session,
  ending: Ending,
): Promise<Checkpoint | undefined> {
  const log = await workspace.log(session);
  const dues = dueTurns(workspace, session, log, ending.stop);
  const [first] = dues;
  if (!first) return undefined;
  await prepareStore(workspace);
  const firstAt = log.tally.turns.find(({ key }) => key === first.key)?.at;
  const earlier = firstAt ? await snapshotBefore(workspace, session, firstAt) : undefined;
  const delay = ending.isAwaited ? 0 : Date.now() - Date.parse(session.updatedAt);
  const isLate = ending.isAfterUser === true || delay > PROMPT_SNAPSHOT_MS;
  const taken = await captureFor(workspace, session, ending.withFiles);
  const mayHoldMore = isLate && taken.snapshot !== null && workspace.listing(session.key)?.head.isSavedLate;
  const capture = mayHoldMore ? withNote(taken, SAVED_LATE_NOTE) : taken;
  const present = await presentMoment(workspace, session);
  const turns = structuredClone(log.tally.turns);
  let made: Checkpoint | undefined;
  for (const due of dues) {
    const position = turns.findIndex(({ key }) => key === due.key);
    const closing = { due, turns, position, present, capture, isLate, earlier: due === first ? earlier : undefined };
    made = (await closeTurn(workspace, session, closing)) ?? made;
  }
  await makeRoom(workspace, made);
  return made;
}

function dueTurns(
  workspace: Workspace,
  session: Session,
  log: SessionLog,
  stop: StopReason | undefined,
): (Due & { key?: string })[] {
  const { store } = workspace;
  const { checkpoints } = store.session(session);
  const { turns, turn: latest } = log.tally;
  const { open } = startIn(workspace, session);
  const enabledAt = isoTime(statIfPresent(store.path(FORMAT_FILE))?.mtimeMs ?? 0);
  // The ledger is in the order of the turns, so none is closed once a later one has a baseline or a checkpoint.
  const started = turns.findLastIndex(({ key }) => isBaselineOf(open, key, turns));
  const closed = turns.findLastIndex((turn) => isClosed(checkpoints, turn));
  const missed = turns
    .slice(Math.max(started, closed + 1), -1)
    .filter(({ lastAt, at }) => lastAt !== null && lastAt !== at && lastAt >= enabledAt && areFilesCurrent(lastAt))
    .map(({ key, stop: why = 'completed' }) => ({
      key,
      reason: STOP_CHECKPOINTS[why],
      trigger: `${STOP_CHECKPOINTS[why]}:${key}`,
    }));
  const own = stop ? [{ key: latest?.key, ...turnEnded(checkpoints, log, stop) }] : [];
  return [...missed, ...own].filter(({ trigger }) => !checkpoints.hasFired(trigger));
}

interface Closing {
  due: Due;
  /** These are the session's last turns, as they were right after the snapshot. */
  turns: readonly TurnWork[];
  position: number;
  present: Moment;
  capture: CapturedFiles;
  isLate: boolean;
  /** This snapshot is the base where the turn has no baseline. */
  earlier: Checkpoint['base'] | undefined;
}

async function closeTurn(workspace: Workspace, session: Session, closing: Closing): Promise<Checkpoint | undefined> {
  const { due, turns, position, present, capture, isLate, earlier } = closing;
  const turn = turns[position];
  const later = turn ? turns.slice(position + 1) : [];
  const [next] = later;
  const start = startIn(workspace, session);
  const hasBaseline = turn !== undefined && isBaselineOf(start.open, turn.key, turns);
  const base = hasBaseline ? start.base : (earlier ?? start.base);
  const whose = whoseFiles(turn, later, hasBaseline && !isLate);
  const own = later.some(hasWorked) ? await withoutLaterTurns(workspace, capture, base, whose.isLaters) : capture;
  const left = turn && checkoutLeftIn(workspace, session, turn, turns);
  const files = left ? withNote(own, `The turn began in ${left}, and what it changed there stays as it is.`) : own;
  const moment = turn?.covers ? await momentAt(workspace, session, { ...present, covers: turn.covers, turn }) : present;
  const span = turn?.at ? { since: turn.at, until: next?.at ?? isoTime(Date.now()) } : undefined;

  return transaction(workspace, session, async (tx) => {
    if (workspace.store.session(session).checkpoints.hasFired(due.trigger)) return undefined;
    const { snapshot } = files;
    if (!hasBaseline && earlier && snapshot !== null)
      addBaseline(tx, session, { ...earlier, turn: true, prompt: turn?.key });
    const checkpoint = await writeCheckpoint(
      tx,
      tx.session,
      { ...due, moment, span, isDoubtful: whose.isDoubtful },
      files,
    );
    const late = later.some(hasWorked) && (checkpoint.base === null || checkpoint.doubtful !== undefined);
    if (next && snapshot !== null)
      addBaseline(tx, session, { snapshot, at: checkpoint.createdAt, late, turn: true, prompt: next.key });
    return checkpoint;
  });
}

/** Finds the checkout in which a turn began, if its agent has gone on to another. */
function checkoutLeftIn(
  workspace: Workspace,
  session: Session,
  turn: TurnWork,
  turns: readonly TurnWork[],
): string | undefined {
  const others = workspace.scope.checkouts.filter((checkout) => checkout !== session.checkout);
  return others.find((checkout) => isBaselineOf(startIn(workspace, { ...session, checkout }).open, turn.key, turns));
}

/** A file is a turn's if the session names it there. One that it never names goes to the turn that ran a command. */
function whoseFiles(
  turn: TurnWork | undefined,
  later: readonly TurnWork[],
  isExact: boolean,
): Record<'isLaters' | 'isDoubtful', (path: string) => boolean> {
  const own = new Set(turn?.edits);
  const theirs = new Set(later.flatMap(({ edits }) => edits));
  const theyRanTools = later.some(({ ranTools }) => ranTools);
  return {
    isLaters: (path) => !own.has(path) && (theirs.has(path) || (theyRanTools && !turn?.ranTools)),
    isDoubtful: (path) => theirs.has(path) || (!own.has(path) && (theyRanTools || !isExact)),
  };
}

async function withoutLaterTurns(
  workspace: Workspace,
  capture: CapturedFiles,
  base: Checkpoint['base'],
  isLaters: (path: string) => boolean,
): Promise<CapturedFiles> {
  const { snapshot } = capture;
  if (snapshot === null) return capture;
  const blended =
    base &&
    (await bestEffort(workspace, 'Telling two turns apart', () =>
      workspace.store.snapshots().blend(base.snapshot, snapshot, isLaters),
    ));
  return blended ? { ...capture, snapshot: blended } : withNote(capture, MIXED_NOTE);
}

/** The present state stands in where the entries cannot be read again as they were. */
async function momentAt(workspace: Workspace, session: Session, moment: Moment): Promise<Moment> {
  const replayed = await replay(workspace.logs.stream(session), moment.covers);
  return replayed
    ? { ...moment, state: withContextWindow(replayed.state, moment.state.context?.total ?? undefined) }
    : moment;
}
