export const CHECKPOINT_REASONS = [
  'manual',
  'events',
  'turn',
  'limit',
  'error',
  'context',
  'compaction',
  'ended',
  'stale',
  'handoff',
  'regenerated',
  'cleanup',
  'imported',
] as const;
export type CheckpointReason = (typeof CHECKPOINT_REASONS)[number];

/** A clean-up takes the checkpoints of sessions this old, unless the user says otherwise. */
export const DEFAULT_CLEANUP_DAYS = 7;

export const REASON_LABELS: Record<CheckpointReason, string> = {
  manual: 'by hand',
  events: 'automatic',
  turn: 'end of turn',
  limit: 'usage limit',
  error: 'error',
  context: 'context nearly full',
  compaction: 'before compaction',
  ended: 'session ended',
  stale: 'went stale',
  handoff: 'before resuming',
  regenerated: 'regenerated',
  cleanup: 'before cleaning up',
  imported: 'written by agent-trace',
};

/** Which entries a checkpoint covers. */
export interface Coverage {
  /**
   * Holds the last covered key of each stream, since the transcript, each sub-agent and Baton's journal grow
   * separately.
   */
  streams: Record<string, string>;
  entries: number;
  events: number;
  /** A timeline shows the checkpoint after this entry. */
  lastKey: string | null;
}

export interface Checkpoint {
  id: string;
  sessionId: string;
  source: string;
  createdAt: string;
  reason: CheckpointReason;
  label: string | null;
  /** What happened since the checkpoint before. */
  title: string;
  /** This is the absolute path of the checkpoint's Markdown file. */
  path: string;
  covers: Coverage;
  hasSnapshot: boolean;
  snapshot: string | null;
  /** The snapshot was taken of this folder, which may have moved since. */
  checkout?: string;
  /** The snapshot that Revert goes back to. `late`: it may have missed the turn's first edit. */
  base: { snapshot: string; at: string; late: boolean } | null;
  /** These files differ from its base, and that may not be this turn's doing. */
  doubtful?: string[];
  /** Its turn lasted this long. */
  span?: { since: string; until: string };
  /** The note says why the checkpoint holds no files, which files it left out, or why some are doubtful. */
  filesNote: string | null;
}

/** How one file differs between two snapshots. */
export interface FileDiff {
  path: string;
  change: 'added' | 'modified' | 'deleted';
  /** The line counts are null for a binary file. */
  added: number | null;
  removed: number | null;
}

/** How the workspace has moved on since a checkpoint. */
export interface Drift {
  branch?: { then: string; now: string };
  /** The commits are listed newest first, each as "abc1234 Subject". */
  newCommits: string[];
  changed: string[];
  gone: string[];
  /** A file was edited after the last test ran. */
  testOutdated: boolean;
}

export const TURN_CLOSING_REASONS: readonly CheckpointReason[] = ['turn', 'limit', 'error', 'ended', 'stale'];

/** Finds the last checkpoint from before a checkpoint's turn. Those in the middle of that turn share its base. */
export function checkpointBefore(all: readonly Checkpoint[], { id, base }: Checkpoint): Checkpoint | undefined {
  const position = all.findIndex((checkpoint) => checkpoint.id === id);
  return all.slice(0, position).findLast((earlier) => earlier.base?.at !== base?.at);
}
