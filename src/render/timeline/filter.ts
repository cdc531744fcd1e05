import { entryText, type Entry } from '../../model/entry';

export const FILTER_KINDS = ['conversation', 'files', 'commands', 'notes', 'errors', 'checkpoints'] as const;
export type FilterKind = (typeof FILTER_KINDS)[number];

export interface Filter {
  text: string;
  /** None means all. */
  kinds: FilterKind[];
}

export const NO_FILTER: Filter = { text: '', kinds: [] };

export const isFiltering = ({ text, kinds }: Filter): boolean => text.trim() !== '' || kinds.length > 0;

/** Finds the filter's text, whatever its case. */
export const textPattern = (text: string, flags = ''): RegExp =>
  new RegExp(text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), `i${flags}`);

export interface Matcher {
  entry(entry: Entry): boolean;
  checkpoint(title: string): boolean;
}

export function matcherFor({ text, kinds }: Filter): Matcher {
  const pattern = text.trim() === '' ? undefined : textPattern(text);
  return {
    entry(entry) {
      if (kinds.length > 0 && !kinds.some((kind) => isOfKind(entry, kind))) return false;
      // Nobody said the system text, so it shows only to someone who looks for it.
      return pattern ? pattern.test(entryText(entry)) : entry.kind !== 'system';
    },
    checkpoint: (title) => (kinds.length === 0 || kinds.includes('checkpoints')) && (pattern?.test(title) ?? true),
  };
}

function isOfKind(entry: Entry, kind: FilterKind): boolean {
  switch (kind) {
    case 'conversation':
      return ['prompt', 'reply', 'compaction', 'rewind'].includes(entry.kind);
    case 'files':
      return entry.kind === 'file';
    case 'commands':
      return entry.kind === 'command' || entry.kind === 'tool';
    case 'notes':
      return entry.kind === 'note' || entry.kind === 'plan';
    case 'errors':
      return isFailure(entry);
    case 'checkpoints':
      return false;
  }
}

export function isFailure(entry: Entry): boolean {
  switch (entry.kind) {
    case 'error':
      return true;
    case 'command':
    case 'tool':
      return entry.failed;
    case 'note': {
      const { kind, result, passed, total = 0, failed = total - (passed ?? total) } = entry.note;
      return kind === 'error' || (result ? result === 'fail' : failed > 0);
    }
    case 'turn_end':
      return entry.reason !== 'completed' && entry.reason !== 'interrupted';
    default:
      return false;
  }
}
