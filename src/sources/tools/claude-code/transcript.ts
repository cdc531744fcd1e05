import { FileError } from '../../../disk/fileError';
import { readEnds } from '../../../disk/jsonLines';
import type { Stop } from '../../../model/entry';
import { maskAll } from '../../../analysis/secrets/mask';
import { isoTime, parseTime } from '../../../base/time';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { readFolders, type Folders } from './folders';
import { turnIn, type Turn } from './liveness';
import { readOpening, type Opening } from './opening';
import { mayBeLastWords } from './rows';
import { readEnding, readTitles } from './transcriptEnds';

/** An opening that cost more than this, as with a pasted image, is not read again while the file only grows. */
const COSTLY_OPENING_BYTES = 256 * 1024;

/** What a list needs from one session's own file. */
export interface Transcript {
  opening: Opening;
  folders: Folders;
  titles: ReturnType<typeof readTitles>;
  updatedAt: string;
  stop: Stop | null;
  turn: Turn;
  /** The time of the last row that says whether the turn is open or has ended. */
  turnAt: string | null;
  /** The open turn ends in a reply that has no stop reason, so it may be over. */
  mayBeOver: boolean;
  exited: boolean;
  /** Together they tell whether the file has only grown. */
  inode: number;
  size: number;
}

export const OPENING: FileKind<Opening, Opening | undefined> = {
  savedAs: 'claude-opening',
  read: (path) => readEnds(path, readOpening),
};

type Outline = Transcript | { skipped: string };

export const TRANSCRIPT: FileKind<Outline, Outline | undefined> = {
  savedAs: 'claude-transcript',
  read(path, { ino, size, mtimeMs }, previous) {
    if (size === 0) return { skipped: 'it is empty' };
    const hasGrown = previous && 'size' in previous && previous.inode === ino && previous.size < size;
    const before = hasGrown ? previous : undefined;
    return readEnds(path, (ends): Outline => {
      const isKept = before && before.opening.settled && before.opening.bytes > COSTLY_OPENING_BYTES;
      const opening = isKept ? before.opening : readOpening(ends);
      const { cwd, holds } = opening;
      if (holds === 'nothing') throw new FileError(path, NO_RECORDS);
      if (holds === 'records') return { skipped: 'it has no prompt and no reply' };
      if (cwd === undefined) return { skipped: 'it does not record the folder that it ran in' };
      const ending = readEnding(ends);
      const { custom = before?.titles.custom, generated = before?.titles.generated } = readTitles(ends);
      return {
        opening,
        folders: readFolders(path, ends, cwd, before?.folders),
        titles: { custom: custom && listedText(custom), generated: generated && listedText(generated) },
        updatedAt: ending.updatedAt ?? isoTime(mtimeMs),
        stop: ending.stop?.message === undefined ? ending.stop : maskAll(ending.stop),
        turn: turnIn(ending),
        turnAt: parseTime(ending.lastRow?.timestamp),
        mayBeOver: ending.stop === null && mayBeLastWords(ending.lastRow ?? {}),
        exited: ending.exited,
        inode: ino,
        size,
      };
    });
  },
};
