import type { FileDiff } from './checkpoint';

export const CHANGE_LETTERS: Record<FileDiff['change'], string> = { added: 'A', modified: 'M', deleted: 'D' };

/** What a restore, a revert or an undo does to a file. */
export const CHANGE_VERBS: Record<FileDiff['change'], string> = {
  added: 'create',
  modified: 'change',
  deleted: 'delete',
};

export const describeLines = ({ added, removed }: Pick<FileDiff, 'added' | 'removed'>): string =>
  added === null || removed === null ? 'binary' : `+${added} −${removed}`;
