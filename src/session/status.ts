export const STATUSES = ['working', 'waiting', 'idle', 'stale', 'ended'] as const;
export type Status = (typeof STATUSES)[number];

export const ACTIVE_FOR_MS = 60_000;
export const STALE_AFTER_MS = 30 * 60_000;

/** What a tool's files say about whether its agent is there. The clock turns this into a status. */
export interface Liveness {
  turn: 'open' | 'waiting' | 'finished' | 'unknown';
  /**
   * `running`: its process is alive. `held`: a lock or a connection claims it. `gone`: its process died.
   * `closed`: it said goodbye.
   */
  presence: 'running' | 'held' | 'gone' | 'closed' | 'unknown';
  /** The last sign of life. Null for a time that cannot be read, which counts as long ago. */
  seenAt: string | null;
  /** What the open turn runs or waits for. */
  detail?: string;
}

export function statusOf({ turn, presence, seenAt }: Liveness, now: number): Status {
  if (presence === 'closed') return 'ended';
  if (presence === 'gone') return turn === 'finished' ? 'ended' : 'stale';
  const quietMs = seenAt === null ? Infinity : now - Date.parse(seenAt);
  if (presence !== 'running' && quietMs > STALE_AFTER_MS) {
    const cutOff = turn === 'open' || turn === 'waiting' || presence === 'held';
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
