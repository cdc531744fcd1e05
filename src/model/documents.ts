import type { Problem } from '../base/problem';
import type { FileDiff } from './checkpoint';

/** What a session made of one file, in the history that the `agent-trace` program keeps. */
export interface DocumentChange extends Pick<FileDiff, 'path' | 'change'> {
  /** The id is that of its first commit with its path, so it stays while further writes join it. */
  id: string;
  /** The time of the last of its writes. */
  at: string;
  writes: number;
  /** The ids of the two contents. A side is null where the file did not exist. */
  before: string | null;
  after: string | null;
}

/** An agent's write to a protected document, which the program has recorded as a violation. All text is masked. */
export interface RevertedWrite {
  /** The id of the commit that records it. */
  id: string;
  at: string;
  path: string;
  agent: string;
  reason: string;
  /** False where the history had no version to put back, so that the write stayed. */
  restored: boolean;
  /** What the agent wrote, where the program kept it. */
  text: string | null;
  /** Why there is no text. */
  textNote: string | null;
}

/** Both lists are oldest first. */
export interface SessionDocuments {
  changes: DocumentChange[];
  reverted: RevertedWrite[];
  problems: Problem[];
}

export const verdictOf = ({ restored }: RevertedWrite): string => (restored ? 'Write reverted' : 'Write not allowed');

export const rejectedTextOf = ({ text, textNote }: RevertedWrite): string =>
  text === null ? (textNote ?? '') : `Rejected text:\n${text}`;
