import type { Session } from './session';

/** What a clean-up would take of one session, and what it would leave. */
export interface CleanupItem {
  session: Session;
  checkpoints: string[];
  /** The file events that go with the session's journal. */
  events: number;
  briefings: number;
  /** The copies of its transcript that Pin or a resume made. */
  copies: number;
  files: string[];
  bytes: number;
  /** A clean-up spares labelled and annotated checkpoints, and the last one where nothing else records the session. */
  spared: string[];
  sparedNotes: number;
  /** The briefings that the user has edited. */
  sparedBriefings: number;
}

/** An old session that keeps all of its data. */
export interface SparedSession {
  session: Session;
  reason: 'pinned' | 'inherited' | 'saved';
}

export interface CleanupPlan {
  /** A session is old if nothing has happened in it since this time, in milliseconds since 1970. */
  cutoff: number;
  items: CleanupItem[];
  spared: SparedSession[];
}

/** What the trash holds, or one item of it. */
export interface TrashContents {
  /** The titles of the sessions that the data belongs to. */
  titles: string[];
  checkpointCount: number;
  /** Saved notes, and checkpoints with Notes. */
  noteCount: number;
  /** The copies of transcripts, which may be the last. */
  copyCount: number;
  bytes: number;
}
