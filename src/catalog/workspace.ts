import { join } from 'node:path';
import pLimit from 'p-limit';
import { realPath } from '../disk/paths';
import type { Env } from '../disk/processes';
import type { Checkpoint } from '../model/checkpoint';
import type { Entry } from '../model/entry';
import type { Problem } from '../base/problem';
import { OWN_SOURCE, type Session, type SessionRef } from '../model/session';
import { isLive, statusOf } from '../model/status';
import { byNewest } from '../base/time';
import { agentFolders, SOURCES } from '../sources';
import { Trace } from '../sources/tools/agent-trace/trace';
import { Scope } from '../sources/scope';
import type { WatchTarget } from '../sources/source';
import { SessionIndex } from '../store/sessionIndex';
import { Store } from '../store/store';
import { Catalog } from './catalog';
import type { Listing } from './listing';
import { SessionList } from './sessionList';
import type { EntryListener, SessionLog } from './sessionLog';
import { SessionLogs } from './sessionLogs';
import { unarchivedCheckpoint } from './sharedCheckpoint';
import { Whereabouts } from './whereabouts';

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
  /** Told where the store lies when an action other than Enable has turned checkpoints on. */
  onEnabled?: (storeFolder: string) => void;
  /** The scan of all projects that has found this one's sessions already. */
  parent?: ConstructorParameters<typeof Catalog>[2];
}

/** One folder's sessions, from every source and from Baton's store. Nothing here writes. */
export class Workspace {
  readonly store: Store;
  readonly catalog: Catalog;
  whereabouts: Whereabouts;
  /** The files shared with the `agent-trace` program, as the last refresh found them. */
  trace: Trace;
  readonly logs: SessionLogs;
  readonly warn: WorkspaceOptions['warn'];
  readonly onEnabled: WorkspaceOptions['onEnabled'];
  private readonly index = new SessionIndex();
  private readonly list: SessionList;
  private readonly listeners = new Set<(keys: ReadonlySet<string>) => void>();
  private readonly inTurn = pLimit(1);

  /** Empty until its first `refresh`. */
  constructor(
    private readonly options: WorkspaceOptions,
    private readonly focus?: string,
  ) {
    const { root, home, env, sources, warn, parent } = options;
    this.warn = warn;
    this.onEnabled = options.onEnabled;
    const wanted = SOURCES.filter((source) => !sources || source.id === OWN_SOURCE || sources.includes(source.id));
    this.store = new Store(realPath(root), { home, env, excluded: agentFolders(new Scope({ root, home, env })) });
    this.whereabouts = new Whereabouts(this.store, { root, home, env, focus });
    this.catalog = new Catalog(this.whereabouts.scope, wanted, parent);
    this.trace = new Trace(this.root);
    this.list = new SessionList(this.store, this.index);
    this.logs = new SessionLogs(this.list, this.catalog, this.store);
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
    return needsAllSources ? workspace.withAllSessions() : workspace;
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
    return wanted.some(chained) ? workspace.withAllSessions() : workspace;
  }

  /** This workspace, or a new look at it where it was opened on only some of its sessions. */
  async withAllSessions(): Promise<Workspace> {
    const isWhole = this.focus === undefined && this.options.sources === undefined;
    return isWhole ? this : Workspace.open({ ...this.options, sources: undefined });
  }

  get scope(): Scope {
    return this.catalog.scope;
  }

  /** With links resolved. */
  get root(): string {
    return this.scope.root;
  }

  /** Reads everything again, or with `changed` only what those paths concern. Calls never overlap. */
  refresh(changed?: readonly string[]): Promise<void> {
    return this.inTurn(async () => {
      const hasMoved = this.followMoves(changed);
      await this.catalog.scan(hasMoved ? undefined : changed);
      this.trace = await Trace.read(this.root, this.catalog.files);
      await this.index.refresh(this.store.current, changed);
      const keys = await this.list.merge(this.catalog.reports(), this.scope, this.whereabouts);
      for (const listener of this.listeners) listener(keys);
    });
  }

  /** Called after each refresh, with the sessions that came, went or changed. Returns how to stop. */
  onDidRefresh(listener: (keys: ReadonlySet<string>) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Newest first. */
  sessions(now = Date.now()): Session[] {
    const sessions = this.list.all().map((listing) => this.list.session(listing, now));
    return sessions.sort((a, b) => byNewest(a.updatedAt, b.updatedAt) || (a.key < b.key ? 1 : -1));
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

  /** Every session that has a record in the store, listed or not. */
  storedSessions(): SessionRef[] {
    return this.index.all().flatMap(({ record }) => record ?? []);
  }

  /** The sessions that this one continues, and those that continued it, each oldest first. */
  chain(key: string): { earlier: Session[]; later: Session[] } {
    const listing = this.list.get(key);
    if (!listing) return { earlier: [], later: [] };
    const sessionsOf = (listings: Listing[]): Session[] => listings.map((item) => this.list.session(item, Date.now()));
    const later = this.list.descendants(listing);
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
    const checkpointStore = this.store.session(session).checkpoints;
    const shared = unarchivedCheckpoint(this.trace, checkpointStore, session);
    return [...checkpointStore.list(), ...(shared ? [shared.checkpoint] : [])];
  }

  /** Damage that belongs to no listed session. */
  problems(): Problem[] {
    const orphans = this.index.all().filter((stored) => !stored.record);
    const refusal = this.index.refusal ? [this.index.refusal] : [];
    return [
      ...refusal,
      ...this.whereabouts.problems,
      ...this.catalog.reports().flatMap((report) => report.problems),
      ...orphans.flatMap((stored) => stored.problems),
    ];
  }

  watchTargets(): WatchTarget[] {
    return [...this.catalog.reports().flatMap(({ watch }) => watch), ...this.whereabouts.watchTargets()];
  }

  /** The files that Baton itself writes for a session, to refresh after it has. */
  ownPaths(session?: Pick<Session, 'source' | 'id'>): string[] {
    const shared = ['locks', 'session_checkpoints', 'session_recaps'].map((name) =>
      join(this.root, '.agent-trace', name),
    );
    return session ? [...shared, this.store.session(session).path()] : shared;
  }

  /** True where a checkout has come, gone or moved, which gives the catalog another scope. */
  private followMoves(changed?: readonly string[]): boolean {
    const before = this.whereabouts;
    if (changed && !before.mayBeOutdatedBy(changed)) return false;
    const { root, home, env } = this.options;
    this.store.relocate();
    this.whereabouts = new Whereabouts(this.store, { root, home, env, focus: this.focus });
    if (this.whereabouts.signature === before.signature) return false;
    this.catalog.scope = this.whereabouts.scope;
    return true;
  }
}
