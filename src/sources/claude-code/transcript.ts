import type { Stats } from 'node:fs';
import { readEnds } from '../../disk/jsonLines';
import { signatureOf } from '../../disk/read';
import type { Stop } from '../../session/entry';
import { isoTime, parseTime } from '../../session/time';
import type { Scope } from '../scope';
import { turnIn, type Turn } from './liveness';
import { readOpening, type Opening } from './opening';
import { mayBeLastWords } from './rows';
import { readEnding, readTitles } from './transcriptEnds';

/** An opening that cost more than this, as with a pasted image, is not read again while the file only grows. */
const COSTLY_OPENING_BYTES = 256 * 1024;

/** What a list needs from one session's own file. */
export interface Transcript {
  opening: Opening;
  cwd: string;
  titles: ReturnType<typeof readTitles>;
  updatedAt: string;
  stop: Stop | null;
  turn: Turn;
  /** The time of the row that gave the last word on the turn. */
  turnAt: string | null;
  /** The open turn ends in a reply that has no stop reason, so it may be over. */
  mayBeOver: boolean;
  exited: boolean;
  signature: string;
  stats: Pick<Stats, 'ino' | 'size' | 'mtimeMs'>;
}

/** Why a file is not listed. */
export interface PassedOver {
  cause: string;
  damaged?: boolean;
}

export function readTranscript(
  path: string,
  stats: Stats,
  scope: Scope,
  previous: Transcript | PassedOver | undefined,
): Transcript | PassedOver | undefined {
  const { ino, size, mtimeMs } = stats;
  if (size === 0) return { cause: 'it is empty' };
  const grewFrom = previous && 'stats' in previous && previous.stats.ino === ino && previous.stats.size < size;
  const before = grewFrom ? previous : undefined;
  return readEnds(path, (ends) => {
    const kept = before && before.opening.settled && before.opening.bytes > COSTLY_OPENING_BYTES;
    const opening = kept ? before.opening : readOpening(ends);
    const { cwd, holds } = opening;
    if (holds === 'nothing') return { cause: 'none of its lines is a JSON record', damaged: true };
    if (cwd !== undefined && !scope.checkoutOf(cwd)) return { cause: `it ran in another project, ${cwd}` };
    if (holds === 'records') return { cause: 'it has no prompt and no reply' };
    if (cwd === undefined) return { cause: 'it does not record the folder that it ran in' };
    const ending = readEnding(ends);
    const { custom = before?.titles.custom, generated = before?.titles.generated } = readTitles(ends);
    return {
      opening,
      cwd,
      titles: { custom, generated },
      updatedAt: ending.updatedAt ?? isoTime(mtimeMs),
      stop: ending.stop,
      turn: turnIn(ending),
      turnAt: parseTime(ending.lastRow?.timestamp),
      mayBeOver: ending.stop === null && mayBeLastWords(ending.lastRow ?? {}),
      exited: ending.exited,
      signature: signatureOf(stats),
      stats: { ino, size, mtimeMs },
    };
  });
}
