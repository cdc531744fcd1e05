import { existsSync } from 'node:fs';
import { TURN_CLOSING_REASONS, type Checkpoint } from '../../model/checkpoint';
import type { Session, SessionRef } from '../../model/session';
import { isoTime } from '../../base/time';
import type { CheckpointStore } from '../../store/checkpointStore';
import type { BaselineRecord } from '../../store/schemas';
import { hasWorked, type TurnWork } from '../../catalog/recentTurns';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { captureFiles } from './capture';
import { prepareStore, storeTransaction, type Transaction } from '../transaction';

/** An agent needs at least this long from a prompt to its first edit. */
const FIRST_EDIT_MS = 1500;
/** A hook's baseline counts for a prompt up to this much later, as the hook runs first and may take a while. */
const HOOK_LEAD_MS = 60_000;

type Place = SessionRef & Pick<Session, 'checkout'>;
type Base = NonNullable<Checkpoint['base']>;

export interface TurnStart {
  /** The base is the start of the turn under way, else the session's previous snapshot, even a cleared one. */
  base: Base | null;
  /** This baseline has had no closing checkpoint yet. */
  open?: BaselineRecord;
}

/** `isHere` picks the records of one checkout, since a session can move to another. */
export function startOfTurn(
  checkpoints: CheckpointStore,
  isHere: (checkout: string) => boolean = () => true,
): TurnStart {
  let start: TurnStart = { base: null };
  for (const record of checkpoints.records()) {
    if (record.type === 'export') continue;
    if (record.type === 'checkpoint' && TURN_CLOSING_REASONS.includes(record.reason)) start.open = undefined;
    if (record.snapshot === null || (record.checkout !== undefined && !isHere(record.checkout))) continue;
    if (record.type === 'baseline') {
      const { snapshot, at, late } = record;
      start = { base: { snapshot, at, late }, open: record.turn ? record : undefined };
    } else if (!start.open) start.base = { snapshot: record.snapshot, at: record.createdAt, late: false };
  }
  return start;
}

export function startIn({ store, whereabouts }: Workspace, place: Place): TurnStart {
  return startOfTurn(
    store.session(place).checkpoints,
    (checkout) => whereabouts.presentPath(checkout) === place.checkout,
  );
}

/** A hook runs before the transcript has its prompt, so its baseline is matched with a turn by time. */
export function isBaselineOf(baseline: BaselineRecord | undefined, key: string, turns: readonly TurnWork[]): boolean {
  if (!baseline || baseline.prompt !== undefined) return baseline?.prompt === key;
  const position = turns.findIndex((turn) => turn.key === key);
  const followsLastTurn = baseline.at >= (turns[position - 1]?.lastAt ?? '');
  const precedesNextTurn = position === turns.length - 1 || baseline.at <= (turns[position]?.lastAt ?? '');
  return (
    followsLastTurn &&
    precedesNextTurn &&
    !(Date.parse(turns[position]?.at ?? '') - Date.parse(baseline.at) > HOOK_LEAD_MS)
  );
}

/** Takes a snapshot before an agent works. At `heldUntil` a hook lets the agent go on, whether or not that is done. */
export async function recordBaseline(
  workspace: Workspace,
  place: Place,
  { turn, heldUntil = Infinity }: { turn: boolean; heldUntil?: number },
): Promise<void> {
  await prepareStore(workspace);
  const { snapshot } = await captureFiles(workspace, place.checkout);
  if (snapshot === null) return;
  const now = Date.now();
  const late = now - heldUntil > FIRST_EDIT_MS;
  await storeTransaction(workspace, (tx) => addBaseline(tx, place, { snapshot, at: isoTime(now), late, turn }));
}

/**
 * Gives the turn under way its baseline, unless it has one. Where the agent has begun to work, the last snapshot from
 * before the prompt is used, and what has changed since is doubtful.
 */
export async function recordBaselineOfTurn(workspace: Workspace, session: Session): Promise<void> {
  const { tally } = await workspace.log(session);
  const { turn } = tally;
  if (!turn?.at) return;
  const isCovered = (): boolean => isBaselineOf(startIn(workspace, session).open, turn.key, tally.turns);
  const wasClosed = (): boolean => isClosed(workspace.store.session(session).checkpoints, turn);
  if (isCovered() || wasClosed()) return;
  await prepareStore(workspace);
  const earlier = await snapshotBefore(workspace, session, turn.at);
  const { snapshot } = await captureFiles(workspace, session.checkout);
  if (snapshot === null) return;
  const now = Date.now();
  const seen = (await workspace.log(session)).tally.turns;
  const isSlow = now - Date.parse(turn.at) > FIRST_EDIT_MS;
  const mayHideWork = isSlow && workspace.listing(session.key)?.head.isSavedLate === true;
  const isUnderWay = mayHideWork || seen.at(-1)?.key !== turn.key || seen.slice(-1).some(hasWorked);
  const late = isUnderWay || isSlow;
  const start = (isUnderWay && earlier && (await asEarlyStart(workspace, earlier, snapshot))) || {
    snapshot,
    at: isoTime(now),
    late,
  };
  await storeTransaction(workspace, (tx) => {
    if (!isCovered() && !wasClosed()) addBaseline(tx, session, { ...start, turn: true, prompt: turn.key });
  });
}

/** Whether the turn has had a checkpoint at its end, for whichever reason it ended. */
export function isClosed(checkpoints: CheckpointStore, { key }: TurnWork): boolean {
  const triggers = TURN_CLOSING_REASONS.map((reason) => `${reason}:${key}`);
  return checkpoints.everMade().some(({ trigger = '' }) => triggers.includes(trigger));
}

/** Finds the latest snapshot of the checkout that is from before a moment. Call it before taking another. */
export async function snapshotBefore(workspace: Workspace, place: Place, moment: string): Promise<Base | undefined> {
  const snapshots = workspace.store.snapshots();
  const last = snapshots.lastOf(place.checkout);
  const candidates = [
    last && { snapshot: last.snapshot, at: isoTime(last.takenAt), late: false },
    startIn(workspace, place).base,
  ];
  const found = candidates.find((candidate) => candidate && candidate.at <= moment) ?? undefined;
  const isHeld =
    found && (await bestEffort(workspace, 'Looking for an earlier snapshot', () => snapshots.has(found.snapshot)));
  return isHeld ? { ...found, late: false } : undefined;
}

export function addBaseline(tx: Transaction, place: Place, baseline: Omit<BaselineRecord, 'type' | 'checkout'>): void {
  // Writing the session's record gets its folder listed. Otherwise the snapshot would be deleted as unused.
  const writer = tx.writer(place);
  if (!existsSync(writer.folder.path('session.json'))) writer.update();
  writer.appendToLedger({ type: 'baseline', ...baseline, checkout: place.checkout });
}

function asEarlyStart(
  workspace: Workspace,
  earlier: Base,
  present: string,
): Promise<(Base & { doubtful: string[] }) | undefined> {
  return bestEffort(workspace, 'Comparing the snapshot', async () => {
    const diffs = await workspace.store.snapshots().compare(earlier.snapshot, present);
    return { ...earlier, doubtful: diffs.map(({ path }) => path) };
  });
}
