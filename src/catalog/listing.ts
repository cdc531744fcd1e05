import { digest } from '../disk/digest';
import { isSameProcess, pidSpace } from '../disk/processes';
import { handedOver, isHandoff } from '../model/handoff';
import { limitEnd } from '../model/limits';
import { maskAndClip } from '../analysis/secrets/mask';
import { formatProblem } from '../base/problem';
import { titleFrom } from '../model/prompts';
import {
  isOwnSession,
  sessionKey,
  UNATTRIBUTED,
  type Session,
  type SessionFolders,
  type SessionHead,
} from '../model/session';
import { isLive, statusOf, withSignal, type Liveness, type Signal } from '../model/status';
import { copiedTitle } from '../render/story/copy';
import { baseName, clip, oneLine } from '../base/text';
import { latest } from '../base/time';
import type { StoredSession } from '../store/sessionIndex';
import { sessionPlace, type SessionPlace } from './sessionPlace';
import type { Whereabouts } from './whereabouts';

const TITLE_CHARS = 80;

const shown = (text: string): string => clip(oneLine(maskAndClip(text, 4 * TITLE_CHARS)), TITLE_CHARS);

/** What a briefing's tag calls a session. */
export const sessionDigest = (key: string): string => digest(key, 12);

/** One session, as its tool and Baton's store describe it together. Replaced whenever either changes. */
export class Listing {
  readonly key: string;
  /** The digest of the session that its first prompt hands over. */
  readonly handedOver: string | undefined;
  /** Undefined where it has nothing to be called by but the session that it continues. */
  readonly ownTitle: string | undefined;
  /**
   * Its agent works outside the workspace's checkouts: in another project, in the original of this copy, or in a
   * worktree that has been removed. The files here then say nothing of its turns.
   */
  readonly isElsewhere: boolean;
  readonly place: SessionPlace;
  private readonly fixed: Omit<Session, 'status' | 'activity' | 'title' | 'continues'>;

  /** `head` is the source's, or what Baton remembers of it where `inSource` is false. */
  constructor(
    readonly head: SessionHead,
    readonly inSource: boolean,
    readonly stored: StoredSession | undefined,
    whereabouts: Whereabouts,
  ) {
    const { scope } = whereabouts;
    const record = stored?.record;
    const own = isOwnSession(head);
    const facts = own ? ownFacts(head, record, whereabouts) : toolFacts(head, record);
    this.place = sessionPlace(facts, scope, inSource ? scope.root : facts.cwd);
    const { cwd, checkout } = this.place;
    this.isElsewhere = this.place.isElsewhere;
    const title = record?.name ?? facts.title;
    this.key = sessionKey(head);
    this.handedOver = head.firstPrompt === null ? undefined : handedOver(head.firstPrompt);
    this.ownTitle = (title && shown(title)) || undefined;
    this.fixed = {
      key: this.key,
      id: head.id,
      source: head.source,
      agent: shown(facts.agent),
      startedAt: facts.startedAt,
      updatedAt: latest(facts.updatedAt, record?.activeAt),
      cwd,
      checkout,
      worktree: checkout === scope.root ? null : baseName(checkout),
      stop: maskedStop(facts.stop),
      current: head.current ?? false,
      pinned: record?.pinned ?? false,
      transcriptGone: !inSource && !own && !record?.received,
      ...(record?.received && { sharedBy: { name: shown(record.received.by), from: shown(record.received.from) } }),
      ...(record?.incoming?.waiting && {
        incomingFiles: { name: shown(record.incoming.by), count: record.incoming.count },
      }),
      ...(stored?.hasCopy && record?.copied && { copiedThrough: record.copied.through }),
      problems: [...head.problems, ...(stored?.problems ?? [])].map(formatProblem),
    };
  }

  liveness(): Liveness {
    const signal = this.stored?.signal;
    if (!signal) return this.head.liveness;
    return withSignal(this.head.liveness, signal, isHolderAlive(signal));
  }

  /** When it completed the turn that it rests after. A note or a hook's signal does not move this time. */
  finishedAt(): string | null {
    return this.fixed.stop?.reason === 'completed' ? this.head.updatedAt : null;
  }

  session(now: number, title: string, continues: string | null): Session {
    const liveness = this.liveness();
    const status = statusOf(liveness, now);
    const activity = isLive(status) && liveness.detail ? shown(liveness.detail) : null;
    const isOver = (limitEnd(this.fixed.stop, this.head.updatedAt) ?? Infinity) <= now;
    return { ...this.fixed, title, status, activity, continues, ...(isOver && { limitOver: true }) };
  }
}

/** Gives undefined where the signal's process cannot be asked, which leaves the status to the clock. */
function isHolderAlive({ pid, pidSpace: space, startTick, at }: Signal): boolean | undefined {
  const isElsewhere = space !== undefined && space !== pidSpace();
  return pid === undefined || isElsewhere ? undefined : isSameProcess({ pid, startTick, seenAtMs: Date.parse(at) });
}

type Facts = Pick<SessionHead, 'agent' | 'title' | keyof SessionFolders | 'startedAt' | 'updatedAt' | 'stop'>;

/** The facts of a tool's session come from the tool. The store adds only its task, as a title where there is none. */
function toolFacts(head: SessionHead, record: StoredSession['record']): Facts {
  const prompt = head.firstPrompt ?? '';
  const request = isHandoff(prompt) ? copiedTitle(prompt) : titleFrom(prompt);
  return { ...head, title: head.title ?? record?.task ?? request ?? null };
}

/** The store is the record of Baton's own session. The shared log knows less, such as which worktree it is in. */
function ownFacts(head: SessionHead, record: StoredSession['record'], whereabouts: Whereabouts): Facts {
  const { scope } = whereabouts;
  const saved = record?.head;
  const isUnattributed = head.id === UNATTRIBUTED.id;
  const checkout = saved && scope.checkoutOf(whereabouts.presentPath(saved.cwd));
  const task = isUnattributed ? undefined : record?.task;
  return {
    agent: saved && !isUnattributed ? saved.agent : head.agent,
    title: task ?? head.title ?? saved?.title ?? null,
    // Work that no session claims is about the checkout from which it is looked at.
    cwd: isUnattributed ? scope.root : (checkout ?? head.cwd),
    startedAt: saved?.startedAt ?? head.startedAt,
    updatedAt: latest(head.updatedAt, saved?.updatedAt),
    stop: head.current ? head.stop : (saved?.stop ?? null),
  };
}

const maskedStop = (stop: Session['stop']): Session['stop'] =>
  stop?.message ? { ...stop, message: oneLine(maskAndClip(stop.message, 300)) } : stop;

/** A session that its tool no longer has, or that only Baton ever knew. */
export function rememberedHead(
  { record }: StoredSession,
  whereabouts: Whereabouts,
  storeFolder: string,
): SessionHead | undefined {
  if (!record?.head) return undefined;
  const { scope, isSubfolder } = whereabouts;
  const cwd = record.id === UNATTRIBUTED.id ? scope.root : whereabouts.presentPath(record.head.cwd);
  const known = scope.checkoutOf(cwd) !== undefined;
  // The store also holds the sessions of the rest of the repository.
  if (!known && isSubfolder) return undefined;
  return {
    ...record.head,
    source: record.source,
    id: record.id,
    cwd: known ? cwd : scope.root,
    firstPrompt: null,
    liveness: { turn: 'unknown', presence: 'closed', seenAt: record.head.updatedAt },
    file: storeFolder,
    revision: '',
    problems: [],
  };
}
