import { TURN_CLOSING_REASONS } from '../../model/checkpoint';
import type { Session, SessionRef } from '../../model/session';
import { isoTime } from '../../base/time';
import type { CheckpointStore } from '../../store/checkpointStore';
import type { Workspace } from '../../catalog/workspace';
import { captureFiles } from './capture';
import { prepareStore, storeTransaction } from '../transaction';

/** An agent needs at least this long from a prompt to its first edit. */
const FIRST_EDIT_MS = 1500;
/** A hook's baseline counts for a prompt up to this much later, as the hook runs first and may take a while. */
const HOOK_LEAD_MS = 60_000;

type Place = SessionRef & Pick<Session, 'checkout'>;

interface Start {
  turn: boolean;
  /** The prompt is set where a transcript showed it. A hook runs before the agent does, and passes none. */
  prompt?: { key: string; at: string; hasWorked(): Promise<boolean> };
  /** At this time a hook lets the agent go on, whether or not the snapshot is done. */
  heldUntil?: number;
}

/** Takes a snapshot before an agent works, so that the agent's changes can be told from the user's. */
export async function recordBaseline(
  workspace: Workspace,
  session: Place,
  { turn, prompt, heldUntil = Infinity }: Start,
): Promise<void> {
  const covered = (): boolean =>
    prompt !== undefined && hasBaseline(workspace.store.session(session).checkpoints, prompt);
  if (covered()) return;
  await prepareStore(workspace);
  const { snapshot, checkout } = await captureFiles(workspace, session.checkout);
  if (snapshot === null) return;
  const now = Date.now();
  const late =
    now - (prompt ? Date.parse(prompt.at) : heldUntil) > FIRST_EDIT_MS || (await prompt?.hasWorked()) === true;
  await storeTransaction(workspace, (tx) => {
    if (covered()) return;
    // Writing the session's record gets its folder listed. Otherwise the snapshot would be deleted as unused.
    const writer = tx.writer(session);
    writer.update();
    writer.appendToLedger({ type: 'baseline', snapshot, checkout, at: isoTime(now), late, turn, prompt: prompt?.key });
  });
}

function hasBaseline(checkpointStore: CheckpointStore, prompt: { key: string; at: string }): boolean {
  const { records } = checkpointStore.ledger.read();
  if (records.some((record) => record.type === 'baseline' && record.prompt === prompt.key)) return true;
  const last = records.findLast(
    (record) =>
      record.type === 'baseline' || (record.type === 'checkpoint' && TURN_CLOSING_REASONS.includes(record.reason)),
  );
  return (
    last?.type === 'baseline' && last.prompt === undefined && Date.parse(prompt.at) - Date.parse(last.at) < HOOK_LEAD_MS
  );
}
