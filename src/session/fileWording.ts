import type { Checkpoint, FileDiff } from './checkpoint';
import { clip, listOf, oneLine } from './text';

const NAME_CHARS = 48;

export const CHANGE_LETTERS: Record<FileDiff['change'], string> = { added: 'A', modified: 'M', deleted: 'D' };

/** What a restore, a revert or an undo does to a file. */
export const CHANGE_VERBS: Record<FileDiff['change'], string> = {
  added: 'create',
  modified: 'change',
  deleted: 'delete',
};

export const describeLines = ({ added, removed }: Pick<FileDiff, 'added' | 'removed'>): string =>
  added === null || removed === null ? 'binary' : `+${added} −${removed}`;

/** "a (why) and b (why)". */
export const listReasons = (files: readonly { path: string; reason: string }[], most: number): string =>
  listOf(
    files.map(({ path, reason }) => `${oneLine(path)} (${reason})`),
    most,
  );

/** Short enough for a title. */
export const quotedName = ({ label, title }: Checkpoint): string => `“${clip(oneLine(label ?? title), NAME_CHARS)}”`;
