import { mask } from '../analysis/secrets/mask';
import type { Coverage } from '../model/checkpoint';
import { isFileChange, opensTurn, type Entry, type StopReason } from '../model/entry';

/** Only a turn that has just ended can still get its checkpoint, so few are kept. */
const KEPT_TURNS = 8;

/** What one turn did to files, as far as its entries tell. */
export interface TurnWork {
  /** The key and time of the entry that opened it. */
  key: string;
  at: string | null;
  /** The time of the agent's last reply or use of a tool. */
  lastAt: string | null;
  /** The session names these files as changed. */
  edits: string[];
  /** It ran a command or another tool, which may change any file. */
  ranTools: boolean;
  stop?: StopReason;
  /** These entries came before the next turn. The latest turn has none. */
  covers?: Coverage;
}

export const hasWorked = ({ edits, ranTools }: TurnWork): boolean => ranTools || edits.length > 0;

export const maskedTurn = (turn: TurnWork): TurnWork => ({ ...turn, edits: turn.edits.map((path) => mask(path)) });

/** Adds an entry to a session's last turns, which are oldest first. `coverage` tells of the entries before it. */
export function addToTurns(turns: TurnWork[], entry: Entry, coverage: () => Coverage): void {
  const latest = turns.at(-1);
  if (entry.subagent === undefined && opensTurn(entry)) {
    if (latest) latest.covers = coverage();
    turns.push({ key: entry.key, at: entry.at, lastAt: entry.at, edits: [], ranTools: false });
    if (turns.length > KEPT_TURNS) turns.shift();
    return;
  }
  // A sub-agent's transcript is read apart from the main one, so only its times tell the turn.
  const turn = entry.subagent === undefined ? latest : turns.findLast(({ at }) => (at ?? '') <= (entry.at ?? '~'));
  if (!turn) return;
  const isTool = entry.kind === 'command' || entry.kind === 'tool';
  turn.ranTools ||= isTool;
  if (isFileChange(entry) && !entry.outside && !turn.edits.includes(entry.path)) turn.edits.push(entry.path);
  if (entry.subagent !== undefined) return;
  if (isTool || entry.kind === 'file' || entry.kind === 'reply') turn.lastAt = entry.at;
  if (entry.kind === 'turn_end') turn.stop = entry.reason;
}
