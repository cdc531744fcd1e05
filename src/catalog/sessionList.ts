import { pacer } from '../disk/pace';
import { formatProblem } from '../base/problem';
import { sessionKey, UNTITLED, type Session, type SessionHead } from '../model/session';
import type { Scope } from '../sources/scope';
import type { SessionIndex, StoredSession } from '../store/sessionIndex';
import type { Store } from '../store/store';
import type { SourceReport } from './catalog';
import { Listing, rememberedHead, sessionDigest } from './listing';
import type { Whereabouts } from './whereabouts';

/** The sources' sessions and the store's, merged so that each is listed once. */
export class SessionList {
  private listings = new Map<string, Listing>();
  /** The records of sources that annotate, by the id of the session that they belong to. */
  private joined = new Map<string, SessionHead>();
  /** Why a source could not read its database, by the source's id. */
  private unread = new Map<string, string>();
  private scope?: Scope;
  private keysByDigest?: Map<string, string>;
  /** The sessions that directly continue each one, by its key. */
  private successors?: Map<string, Listing[]>;

  constructor(
    private readonly store: Store,
    private readonly index: SessionIndex,
  ) {}

  /** Returns the keys of the sessions that came, went or changed. */
  async merge(reports: readonly SourceReport[], scope: Scope, whereabouts: Whereabouts): Promise<Set<string>> {
    const before = this.listings;
    const hasMoved = scope !== this.scope;
    this.scope = scope;
    const listings = new Map<string, Listing>();
    const pace = pacer();
    /** Lists a session. Returns true where it had to build a new `Listing`, so that the caller can pace itself. */
    const add = (key: string, head: SessionHead, inSource: boolean, stored: StoredSession | undefined): boolean => {
      const known = hasMoved ? undefined : before.get(key);
      const same =
        known && known.stored === stored && known.inSource === inSource && (known.head === head || !inSource);
      listings.set(key, same ? known : new Listing(head, inSource, stored, whereabouts));
      return !same;
    };
    const sources = new Set(reports.map(({ source }) => source.id));
    const ids = new Set(
      reports.flatMap(({ source, sessions }) => (source.annotates ? [] : sessions.map(({ id }) => id))),
    );
    const joined = new Map<string, SessionHead>();
    for (const { source, sessions } of reports) {
      for (const head of sessions) {
        const stored = this.index.get(head);
        // The original of a copied project goes on to have sessions of its own.
        if (!stored && scope.isTaken(head.cwd)) continue;
        if (source.annotates && ids.has(head.id)) joined.set(head.id, head);
        else if (add(sessionKey(head), head, true, stored)) await pace();
      }
    }
    for (const stored of this.index.all()) {
      if (!stored.record || !sources.has(stored.record.source)) continue;
      const key = sessionKey(stored.record);
      const head = listings.has(key) ? undefined : rememberedHead(stored, whereabouts, this.store.folder);
      if (head && stored.hasContent && add(key, head, false, stored)) await pace();
    }
    const changed = [...listings.values(), ...before.values()].filter(
      ({ key, head }) => before.get(key) !== listings.get(key) || this.joined.get(head.id) !== joined.get(head.id),
    );
    if (changed.some(({ key }) => before.has(key) !== listings.has(key))) this.keysByDigest = undefined;
    if (changed.length > 0) this.successors = undefined;
    this.listings = listings;
    this.joined = joined;
    this.unread = new Map(
      reports.flatMap(({ source, unread }) => (unread ? [[source.id, formatProblem(unread)]] : [])),
    );
    return new Set(changed.map(({ key }) => key));
  }

  get(key: string): Listing | undefined {
    return this.listings.get(key);
  }

  all(): Listing[] {
    return [...this.listings.values()];
  }

  annotationOf(id: string): SessionHead | undefined {
    return this.joined.get(id);
  }

  session(listing: Listing, now: number): Session {
    const named = listing.ownTitle ?? this.ancestors(listing).find((ancestor) => ancestor.ownTitle)?.ownTitle;
    const session = listing.session(now, named ?? UNTITLED, this.predecessor(listing)?.key ?? null);
    const unread = session.transcriptGone ? this.unread.get(session.source) : undefined;
    return unread === undefined ? session : { ...session, unread };
  }

  /** The sessions that this one continues, nearest first. */
  ancestors(listing: Listing): Listing[] {
    const chain = new Set([listing]);
    for (let link = this.predecessor(listing); link && !chain.has(link); link = this.predecessor(link)) chain.add(link);
    return [...chain].slice(1);
  }

  /** The sessions that continue this one, directly or through others. */
  descendants(listing: Listing): Listing[] {
    this.successors ??= this.findSuccessors();
    const chain = new Set([listing]);
    // A set's loop also visits what is added to it, and nothing twice.
    for (const link of chain) this.successors.get(link.key)?.forEach((successor) => chain.add(successor));
    return [...chain].slice(1);
  }

  private findSuccessors(): Map<string, Listing[]> {
    const successors = new Map<string, Listing[]>();
    for (const listing of this.listings.values()) {
      const key = this.predecessor(listing)?.key;
      if (key !== undefined) successors.set(key, [...(successors.get(key) ?? []), listing]);
    }
    return successors;
  }

  private predecessor(listing: Listing): Listing | undefined {
    const key = listing.stored?.record?.continues ?? (listing.handedOver && this.keyOf(listing.handedOver));
    return key && key !== listing.key ? this.listings.get(key) : undefined;
  }

  private keyOf(digest: string): string | undefined {
    this.keysByDigest ??= new Map([...this.listings.keys()].map((key) => [sessionDigest(key), key]));
    return this.keysByDigest.get(digest);
  }
}
