/** What would leave the machine if a session were shared. */
export interface SharePreview {
  /** The name in the user's git settings. */
  sharedBy: string;
  bytes: number;
  /** The session itself comes first, and then the rest of its chain. */
  sessions: { id: string; agent: string; title: string; turnCount: number; noteCount: number }[];
  files?: {
    commit: string;
    branch?: string;
    /** A remote branch holds the commit, as far as the last fetch knew. */
    isCommitOnRemote: boolean;
    /** A file that was deleted has no size. */
    changes: { path: string; bytes: number | null }[];
    leftOut: { path: string; reason: string }[];
  };
}

/** One record that has arrived. */
export interface Arrival {
  /** The shared session's key. */
  key: string;
  id: string;
  agent: string;
  title: string;
  sharedBy: string;
  /** It brought something that was not here yet. */
  isNew: boolean;
  /** So many uncommitted files wait to be brought in. */
  fileCount: number;
}

export interface Receipt {
  arrivals: Arrival[];
  /** Each names a record that was refused, and says why. */
  problems: string[];
}
