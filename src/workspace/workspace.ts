import { join } from 'node:path';
import { relativeInside } from '../disk/paths';
import type { Env } from '../disk/processes';
import type { Checkpoint } from '../session/checkpoint';
import type { Entry } from '../session/entry';
import type { Problem } from '../session/problem';
import type { Session } from '../session/session';
import { isLive, statusOf } from '../session/status';
import { SOURCES } from '../sources';
import { agentTrace } from '../sources/agent-trace';
import type { Scope } from '../sources/scope';
import type { WatchTarget } from '../sources/source';
import { CHANGE_MARKS } from '../store/changeMarks';
import { SessionIndex } from '../store/sessionIndex';
import { Store } from '../store/store';
import { Finders } from './finders';
import type { Listing } from './listing';
import { SessionList } from './sessionList';
import type { EntryListener, SessionLog } from './sessionLog';
import { SessionLogs } from './sessionLogs';
import { unarchivedCheckpoint } from './sharedCheckpoint';

const WATCHED_IN_STORE = new RegExp(`^(?:format\\.json|${CHANGE_MARKS}(?:/.+(?<!\\.tmp))?)?$`);

const continuesAnother = ({ handedOver, stored }: Listing): boolean =>
  handedOver !== undefined || stored?.record?.continues !== undefined;

export interface WorkspaceOptions {
  root: string;
  home: string;
  env: Env;
  /** Look only for these sources' sessions, besides those of `agent-trace`. For a command that needs no others. */
  sources?: readonly string[];
  /** Told when something on the side fails while the action itself succeeds. */
  warn?: (message: string) => void;
}

/** One folder's sessions, from every source and from Baton's store. Nothing here writes. */
export class Workspace {
  readonly store: Store;
  readonly finders: Finders;
  readonly logs: SessionLogs;
  readonly warn: WorkspaceOptions['warn'];
  private readonly index: SessionIndex;
  private readonly list: SessionList;
  private readonly listeners = new Set<(keys: ReadonlySet<string>) => void>();
  private queue: Promise<unknown> = Promise.resolve();

  /** Empty until its first `refresh`. */
  constructor({ root, home, env, sources, warn }: WorkspaceOptions, focus?: string) {
    this.warn = warn;
    const wanted = SOURCES.filter((source) => !sources || source === agentTrace || sources.includes(source.id));
    this.finders = new Finders(root, home, env, wanted, focus);
    this.store = new Store(this.root, env);
    this.index = new SessionIndex(this.root);
    this.list = new SessionList(this.store, this.index);
    this.logs = new SessionLogs(this.list, this.finders, this.store);
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const workspace = new Workspace(options);
    await workspace.refresh();
    // A live session inherits from the one that it continues, which may be any agent's.
    const needsAllSources =
      options.sources !== undefined &&
      workspace
        .listings()
        .some((listing) => continuesAnother(listing) && isLive(statusOf(listing.liveness(), Date.now())));
    return needsAllSources ? Workspace.open({ ...options, sources: undefined }) : workspace;
  }

  /**
   * For a process that is about one session: others may be missing, which spares reading them. A session that is part
   * of a chain needs the rest of it, and gets the whole workspace.
   */
  static async openOn(id: string, options: WorkspaceOptions): Promise<Workspace> {
    const source = SOURCES.find((candidate) => id.startsWith(`${candidate.id}:`));
    const focus = source ? id.slice(source.id.length + 1) : id;
    const workspace = new Workspace(options, focus);
    await workspace.refresh();
    const chained = (listing: Listing): boolean =>
      continuesAnother(listing) || workspace.chain(listing.key).later.length > 0;
    const wanted = workspace.listings().filter(({ head }) => head.id.startsWith(focus));
    return wanted.some(chained) ? Workspace.open({ ...options, sources: undefined }) : workspace;
  }

  get scope(): Scope {
    return this.finders.scope;
  }

  /** With links resolved. */
  get root(): string {
    return this.scope.root;
  }

  /** Reads everything again, or with `changed` only what those paths concern. Calls never overlap. */
  refresh(changed?: readonly string[]): Promise<void> {
    const run = async (): Promise<void> => {
      await this.finders.scan(changed);
      await this.index.refresh(changed);
      const reports = this.finders.reports();
      const heads = reports.flatMap((report) => report.sessions);
      const keys = await this.list.merge(heads, new Set(reports.map(({ source }) => source.id)), this.scope);
      for (const listener of this.listeners) listener(keys);
    };
    const result = this.queue.then(run, run);
    this.queue = result;
    return result;
  }

  /** Called after each refresh, with the sessions that came, went or changed. Returns how to stop. */
  onDidRefresh(listener: (keys: ReadonlySet<string>) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Newest first. */
  sessions(now = Date.now()): Session[] {
    const sessions = this.list.all().map((listing) => this.list.session(listing, now));
    return sessions.sort((a, b) =>
      a.updatedAt === b.updatedAt ? (a.key < b.key ? 1 : -1) : a.updatedAt < b.updatedAt ? 1 : -1,
    );
  }

  session(key: string, now = Date.now()): Session | undefined {
    const listing = this.list.get(key);
    return listing && this.list.session(listing, now);
  }

  listing(key: string): Listing | undefined {
    return this.list.get(key);
  }

  listings(): Listing[] {
    return this.list.all();
  }

  /** The sessions that this one continues, and those that continued it, each oldest first. */
  chain(key: string): { earlier: Session[]; later: Session[] } {
    const listing = this.list.get(key);
    if (!listing) return { earlier: [], later: [] };
    const sessionsOf = (listings: Listing[]): Session[] => listings.map((item) => this.list.session(item, Date.now()));
    const later = this.list.all().filter((other) => this.list.ancestors(other).includes(listing));
    return {
      earlier: sessionsOf(this.list.ancestors(listing).reverse()),
      later: sessionsOf(later).sort((a, b) => a.updatedAt.localeCompare(b.updatedAt)),
    };
  }

  /** The session's shared log, brought up to date. */
  log(session: Session, signal?: AbortSignal): Promise<SessionLog> {
    return this.logs.shared(session).update(signal);
  }

  /** A log of the caller's own, which hands every entry to `listener`. Nothing is read until its `update`. */
  openLog(session: Session, listener?: EntryListener): SessionLog {
    return this.logs.open(session, listener);
  }

  /** All of a session's entries at once. A listener on `openLog` needs less memory. */
  async entries(session: Session, signal?: AbortSignal): Promise<Entry[]> {
    let entries: Entry[] = [];
    await this.openLog(session, { entry: (entry) => entries.push(entry), reset: () => (entries = []) }).update(signal);
    return entries;
  }

  /** Oldest first. */
  checkpoints(session: Session): Checkpoint[] {
    if (this.index.refusal) return [];
    const shelf = this.store.session(session).checkpoints;
    const shared = unarchivedCheckpoint(this.finders.trace, shelf, session);
    return [...shelf.list(), ...(shared ? [shared.checkpoint] : [])];
  }

  /** Damage that belongs to no listed session. */
  problems(): Problem[] {
    const orphans = this.index.all().filter((stored) => !stored.record);
    const refusal = this.index.refusal ? [this.index.refusal] : [];
    return [...refusal, ...this.finders.problems(), ...orphans.flatMap((stored) => stored.problems)];
  }

  watchTargets(): WatchTarget[] {
    const { folder } = this.store;
    const ignored = (path: string): boolean => !WATCHED_IN_STORE.test(relativeInside(folder, path) ?? '');
    return [...this.finders.watchTargets(), { folder, depth: 1, ignored }];
  }

  /** The files that Baton itself writes for a session, to refresh after it has. */
  ownPaths(session?: Pick<Session, 'source' | 'id'>): string[] {
    const shared = ['locks', 'session_checkpoints', 'session_recaps'].map((name) =>
      join(this.root, '.agent-trace', name),
    );
    return session ? [...shared, this.store.session(session).path()] : shared;
  }
}
