export const STATUSES = ['working', 'waiting', 'idle', 'stale', 'ended'] as const;
export type Status = (typeof STATUSES)[number];

export const TURNS = ['open', 'waiting', 'finished', 'unknown'] as const;
export const PRESENCES = ['running', 'held', 'gone', 'closed', 'unknown'] as const;

const ACTIVE_FOR_MS = 60_000;
export const STALE_AFTER_MS = 30 * 60_000;

/** What a tool's files say about whether its agent is there. The clock turns this into a status. */
export interface Liveness {
  turn: (typeof TURNS)[number];
  /**
   * `running`: its process is alive. `held`: a lock or a connection claims it. `gone`: its process died.
   * `closed`: the session has ended.
   */
  presence: (typeof PRESENCES)[number];
  /** The last sign of life. Null for a time that cannot be read, which counts as long ago. */
  seenAt: string | null;
  /** What the open turn runs or waits for. */
  detail?: string;
}

/** What a hook or a connection last told Baton itself. */
export interface Signal extends Omit<Liveness, 'seenAt'> {
  at: string;
  /** The session is alive for as long as this process runs. */
  pid?: number;
  /** The pid holds only on this machine, or in this container. */
  pidSpace?: string;
  /** The start tells the process from a later one with the same pid. */
  startTick?: string;
  /** The size of the context window, which some transcripts lack. */
  contextWindow?: number;
}

/** A tool may still write rows this long after it reports the end of a session, so they do not reopen the session. */
const FAREWELL_MS = 3000;
const REPLY_TAIL_MS = 1000;

/** Combines what a tool's files show with a signal. `alive` is whether the signal's process runs, if that is known. */
export function withSignal(files: Liveness, signal: Signal, alive: boolean | undefined): Liveness {
  const filesAheadMs = files.seenAt === null ? -Infinity : Date.parse(files.seenAt) - Date.parse(signal.at);
  const seenAt = filesAheadMs > 0 ? files.seenAt : signal.at;
  if (signal.presence === 'closed')
    return filesAheadMs > FAREWELL_MS ? files : { ...files, presence: 'closed', seenAt };
  // A request for approval is not written to the tool's files, so they still show an open turn. The end of the reply
  // that asked for approval may be written just after the signal.
  const asking = signal.turn === 'waiting' && files.turn === 'open' && filesAheadMs <= REPLY_TAIL_MS;
  if (asking && files.presence !== 'closed' && alive !== false)
    return { ...files, turn: 'waiting', seenAt, detail: signal.detail };
  // Otherwise a tool that reports on its own running process knows best.
  if (files.presence === 'running') return files;
  // A hook that runs after the files show a closed session means that it was resumed and has written nothing yet.
  const claimed = signal.presence === 'unknown' && files.presence !== 'closed' ? files.presence : signal.presence;
  const presence = alive === undefined ? claimed : alive ? 'running' : 'gone';
  if (filesAheadMs > 0 && signal.presence !== 'held') return alive ? { ...files, presence } : files;
  return { turn: signal.turn, presence, seenAt, detail: signal.detail };
}

export function statusOf({ turn, presence, seenAt }: Liveness, now: number): Status {
  if (presence === 'closed') return 'ended';
  if (presence === 'gone') return turn === 'finished' ? 'ended' : 'stale';
  const quietMs = seenAt === null ? Infinity : now - Date.parse(seenAt);
  if (presence !== 'running' && quietMs > STALE_AFTER_MS) {
    const cutOff = turn === 'open' || turn === 'waiting' || (presence === 'held' && turn === 'unknown');
    return cutOff ? 'stale' : 'ended';
  }
  if (turn === 'waiting') return 'waiting';
  if (turn === 'open') return 'working';
  return turn === 'unknown' && quietMs < ACTIVE_FOR_MS ? 'working' : 'idle';
}

/** When the clock alone will next change this status, if ever. */
export function nextStatusChange(liveness: Liveness, now: number): number | undefined {
  if (liveness.seenAt === null) return undefined;
  const seen = Date.parse(liveness.seenAt);
  const status = statusOf(liveness, now);
  return [seen + ACTIVE_FOR_MS, seen + STALE_AFTER_MS + 1].find((at) => at > now && statusOf(liveness, at) !== status);
}

export const isLive = (status: Status): boolean => status !== 'stale' && status !== 'ended';

/** The agent is in the middle of a turn. */
export const isAtWork = ({ status }: { status: Status }): boolean => status === 'working' || status === 'waiting';
