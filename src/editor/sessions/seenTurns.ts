import type * as vscode from 'vscode';
import { DAY_MS, isoTime } from '../../base/time';
import type { ListedSession } from '../../engine/api';
import { isAtWork } from '../../model/status';

const STATE_KEY = 'baton.seenTurns';
/** A finished turn stops asking for a look after this long. */
const NEW_FOR_MS = DAY_MS;

export type Finished = Pick<ListedSession, 'key' | 'status' | 'finishedAt'>;

interface Seen {
  /** Turns that finished before Baton was first started are no news. */
  since: string;
  /** The end of the last turn that was looked at, by session key. */
  turns: Record<string, string | undefined>;
}

/** Remembers which finished turns the user has looked at, over reloads and for all windows. */
export class SeenTurns {
  constructor(private readonly state: vscode.Memento) {
    if (!state.get(STATE_KEY)) void state.update(STATE_KEY, this.read());
  }

  isUnseen(session: Finished): boolean {
    const { key, finishedAt } = session;
    if (finishedAt === null || isAtWork(session) || isOld(finishedAt)) return false;
    const { since, turns } = this.read();
    return finishedAt > (turns[key] ?? since);
  }

  /** Returns whether any of them was unseen. */
  markSeen(sessions: readonly Finished[]): boolean {
    const unseen = sessions.filter((session) => this.isUnseen(session));
    if (unseen.length === 0) return false;
    const { since, turns } = this.read();
    const kept = Object.entries(turns).filter(([, finishedAt = '']) => !isOld(finishedAt));
    const added = unseen.map(({ key, finishedAt }) => [key, finishedAt] as const);
    void this.state.update(STATE_KEY, { since, turns: Object.fromEntries([...kept, ...added]) });
    return true;
  }

  private read(): Seen {
    return this.state.get<Seen>(STATE_KEY) ?? { since: isoTime(Date.now()), turns: {} };
  }
}

const isOld = (finishedAt: string): boolean => Date.now() - Date.parse(finishedAt) > NEW_FOR_MS;
