import { LastSent } from '../../base/lastSent';
import { agentLimits, type AgentLimit } from '../../model/limits';
import { sharedFiles } from '../../model/overview';
import type { Problem } from '../../base/problem';
import type { ContextUse, Session } from '../../model/session';
import type { State } from '../../model/state';
import type { Workspace } from '../../catalog/workspace';

/** Receiving one message of this many sessions takes the extension host about a millisecond. */
const BATCH_SESSIONS = 200;

/** A session with all that a view needs to draw it. */
export interface ListedSession extends Session {
  /** Its last sign of life. */
  seenAt: string;
  /** When it completed the turn that it rests after. */
  finishedAt: string | null;
  /** Judged from the list alone, without opening the session's ledger. */
  mayHaveCheckpoints: boolean;
  /** Known only while it is live. */
  context: ContextUse | null;
  /** The files that it has changed and other live sessions have changed too. */
  sharedFiles: { path: string; agents: string[] }[];
}

export interface FolderState {
  /** The folder has a store. */
  enabled: boolean;
  storeFolder: string;
  /** Damage that belongs to no listed session. */
  problems: Problem[];
  /** The limits of the agents, as far as this folder's sessions tell. */
  limits: AgentLimit[];
}

export interface FolderChange {
  /** The sessions that came, went or changed. With no keys, anything about the folder may have. */
  keys: string[];
  /** The sessions that differ from what was last sent, besides those already given to `onSessions`. */
  sessions: ListedSession[];
  /** Every session's key, newest first. Left out where it is as before, and so is `state`. */
  order?: string[];
  state?: FolderState;
}

/** Each call is awaited before the next, so a busy listener gets fewer and larger changes. */
export interface ChangeListener {
  /** An early part of a large change, which takes effect with the next `onDidChange`. */
  onSessions: (sessions: ListedSession[]) => unknown;
  onDidChange: (change: FolderChange) => unknown;
}

/** Tells a listener in another thread how a folder's list differs from what it was last told. */
export class ChangeFeed {
  private readonly sentSessions = new LastSent();
  private readonly sentParts = new LastSent();
  private readonly keys = new Set<string>();
  private wholeFolder = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly liveStates: ReadonlyMap<string, State>,
    private readonly listener: ChangeListener,
  ) {}

  noteChanged(keys: ReadonlySet<string>): void {
    if (keys.size === 0) this.wholeFolder = true;
    for (const key of keys) this.keys.add(key);
  }

  /** Calls must not overlap. */
  async send(): Promise<void> {
    const change = this.takeChange();
    while (change.sessions.length > BATCH_SESSIONS) {
      await this.listener.onSessions(change.sessions.splice(0, BATCH_SESSIONS));
    }
    await this.listener.onDidChange(change);
  }

  private takeChange(): FolderChange {
    const { workspace } = this;
    // Every session is compared, because the clock or a dead process changes a status without a refresh.
    const all = this.list();
    const order = all.map(({ key }) => key);
    const sessions = this.sentSessions.changed(Object.fromEntries(all.map((session) => [session.key, session])));
    this.sentSessions.keepOnly(order);
    const { store } = workspace;
    const limits = agentLimits(workspace.catalog.sessions(), Date.now());
    const state = { enabled: store.isEnabled(), storeFolder: store.folder, problems: workspace.problems(), limits };
    const change = {
      keys: this.wholeFolder ? [] : [...this.keys],
      sessions: Object.values(sessions).filter((session) => session !== undefined),
      ...this.sentParts.changed({ order, state }),
    };
    this.wholeFolder = false;
    this.keys.clear();
    return change;
  }

  private list(): ListedSession[] {
    const { workspace, liveStates } = this;
    const sessions = workspace.sessions();
    const live = sessions.flatMap((session) => {
      const state = liveStates.get(session.key);
      return state ? [{ session, state }] : [];
    });
    return sessions.map((session) => {
      const listing = workspace.listing(session.key);
      const state = liveStates.get(session.key);
      const shared = state ? [...sharedFiles(session, live)] : [];
      return {
        ...session,
        seenAt: listing?.liveness().seenAt ?? session.updatedAt,
        finishedAt: listing?.finishedAt() ?? null,
        mayHaveCheckpoints: session.source === 'agent-trace' || (listing?.stored?.hasContent ?? false),
        context: state?.context ?? null,
        sharedFiles: shared.map(([path, others]) => ({ path, agents: others.map(({ agent }) => agent) })),
      };
    });
  }
}
