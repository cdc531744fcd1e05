import type { Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { digest } from '../disk/digest';
import { SETTLED_MS } from '../disk/jsonLines';
import { signatureOf, statIfPresent } from '../disk/read';
import { attempt, type Problem } from '../base/problem';
import { isOwnSession, type Session } from '../model/session';
import { CopyReader } from '../render/story/copy';
import { sourceById } from '../sources';
import type { SessionReader } from '../sources/source';
import { LinesReader } from '../sources/readers/linesReader';
import type { Store } from '../store/store';
import { TranscriptCopy } from '../store/transcriptCopy';
import { wordsAddedToBriefing } from './briefingFolders';
import type { Catalog } from './catalog';
import type { SessionList } from './sessionList';
import { SessionLog, type EntryListener, type SavedResult } from './sessionLog';
import { SessionStream, type SessionParts } from './sessionStream';
import type { Seed, TallyResult } from './tally';
import { SessionPaths } from './sessionPlace';
import { copyReader, TranscriptCopier } from './transcriptCopier';

/** A log holds a state and no entries, so this many are cheap to keep. */
const KEPT_LOGS = 64;
/** A smaller session is read so soon that neither a saved result nor an early look at its end is worth having. */
const LONG_SESSION_BYTES = 4 * 1024 * 1024;

/** Opens sessions for reading, and keeps the logs used last so that the next look reads only what is new. */
export class SessionLogs {
  private readonly kept = new LRUCache<string, SessionLog>({ max: KEPT_LOGS });
  private readonly copiers = new LRUCache<string, TranscriptCopier>({ max: KEPT_LOGS });

  constructor(
    private readonly list: SessionList,
    private readonly catalog: Catalog,
    private readonly store: Store,
  ) {}

  shared(session: Session): SessionLog {
    const log = this.kept.get(session.key) ?? this.open(session);
    this.kept.set(session.key, log);
    return log;
  }

  open(session: Session, listener?: EntryListener): SessionLog {
    const context = {
      shape: () => this.shapeOf(session),
      seed: (problems: Problem[]) => this.seedOf(session, problems),
      contextWindow: () => this.list.get(session.key)?.stored?.signal?.contextWindow,
      savedResult: () => this.savedResultOf(session),
    };
    return new SessionLog(this.stream(session), context, listener);
  }

  stream(session: Session): SessionStream {
    return new SessionStream(() => this.partsOf(session));
  }

  copier(session: Session): TranscriptCopier {
    const openTranscript = (): SessionReader | undefined => {
      const head = this.list.get(session.key)?.head;
      return head && this.catalog.reader(head);
    };
    const copier = this.copiers.get(session.key) ?? new TranscriptCopier(this.copyOf(session), openTranscript);
    this.copiers.set(session.key, copier);
    return copier;
  }

  /** Gives `listener` about the last entries of a long session at once. A short session gives none. */
  readEnd(session: Session, listener: EntryListener): void {
    // The full read reports a file that cannot be read.
    attempt([], session.key, () => {
      const file = this.list.get(session.key)?.head.file;
      const bytes = file === undefined ? 0 : (statIfPresent(file)?.size ?? 0);
      if (bytes < LONG_SESSION_BYTES) return;
      const entry = listener.entry.bind(listener);
      this.stream(session).readEnd({ entry, problem: () => undefined, reset: () => undefined });
    });
  }

  /** Every file that the session's stream reads but briefings. Undefined where a part has no files of its own. */
  filesOf(session: Session): string[] | undefined {
    const listing = this.list.get(session.key);
    const joined = this.list.annotationOf(session.id);
    if (!listing?.inSource || !listing.head.files || (joined && !joined.files)) return undefined;
    const journal = listing.stored?.hasJournal ? [this.store.session(session).journal.locate()] : [];
    return [...journal, ...listing.head.files, ...(joined?.files ?? [])];
  }

  /**
   * The index's place for numbers that were worked out from a session, as it was last listed. They may outlast a session
   * that is deleted from a database, so they must hold none of its text.
   */
  savedNumbers<T>(kind: string, session: Session): SavedResult<T> | undefined {
    const listing = this.list.get(session.key);
    if (!listing?.inSource || isOwnSession(session)) return undefined;
    const { file, revision, updatedAt } = listing.head;
    const annotation = this.list.annotationOf(session.id)?.revision;
    const signature = digest(JSON.stringify([revision, annotation, session.updatedAt, listing.place]));
    const part = digest(session.key, 8);
    const { index } = this.catalog;
    return {
      get: () => index.get(kind, file, signature, part) as T | undefined,
      set(numbers) {
        if (Date.now() - Date.parse(updatedAt) > SETTLED_MS) index.set(kind, file, signature, numbers, part);
      },
    };
  }

  private copyOf(session: Session): TranscriptCopy {
    return new TranscriptCopy(this.store.session(session));
  }

  private partsOf(session: Session): SessionParts {
    const { journal } = this.store.session(session);
    const listing = this.list.get(session.key);
    const archived = isOwnSession(session) && !session.sharedBy;
    const joined = this.list.annotationOf(session.id);
    const readerOf = (head = listing?.head): SessionReader | undefined => head && this.catalog.reader(head);
    const hasCopy = (): boolean => this.list.get(session.key)?.stored?.hasCopy === true;
    return {
      journal: new LinesReader(() =>
        this.list.get(session.key)?.stored?.hasJournal
          ? [{ path: journal.locate(), createParser: () => (record, emit) => emit(journal.parse(record)) }]
          : [],
      ),
      transcript: archived || listing?.inSource ? readerOf() : copyReader(this.copyOf(session), session, hasCopy),
      archived,
      annotation: joined && readerOf(joined),
      paths: this.pathsOf(session),
      copy: new CopyReader(this.hasPredecessor(session)),
      addedWords: (prompt, report) => {
        const problems: Problem[] = [];
        const words = attempt(problems, this.store.folder, () =>
          wordsAddedToBriefing(prompt, this.store, this.catalog.scope),
        );
        problems.forEach(report);
        return words ?? '';
      },
    };
  }

  private pathsOf(session: Session): SessionPaths {
    const { scope } = this.catalog;
    const paths = new SessionPaths(this.list.get(session.key)?.place ?? { ...session, recorded: [] }, scope);
    // Records that lie in the project were copied with it, and name the original's files.
    const originals = scope.former.filter(({ now }) => now === session.checkout).map(({ path }) => path);
    if (sourceById(session.source)?.keptInProject) paths.workedIn(originals);
    return paths;
  }

  private savedResultOf(session: Session): SavedResult<TallyResult> | undefined {
    const listing = this.list.get(session.key);
    const { file = '', files = [], revision } = listing?.head ?? {};
    const paths = listing?.stored?.hasJournal ? [...files, this.store.session(session).journal.locate()] : files;
    const statsNow = (): (Stats | undefined)[] => paths.map((path) => attempt([], path, () => statIfPresent(path)));
    const stats = statsNow();
    const bytes = stats.reduce((sum, one) => sum + (one?.size ?? 0), 0);
    const isSettled = stats.every((one) => Date.now() - (one?.mtimeMs ?? 0) > SETTLED_MS);
    if (bytes < LONG_SESSION_BYTES || !isSettled || files.length === 0 || this.list.annotationOf(session.id))
      return undefined;
    const signatureWith = (all: (Stats | undefined)[]): string =>
      digest(JSON.stringify([revision, this.shapeOf(session), all.map(signatureOf)]));
    const signature = signatureWith(stats);
    const { index } = this.catalog;
    const kind = `state-${digest(session.key)}`;
    return {
      get: () => index.get(kind, file, signature) as TallyResult | undefined,
      set(result) {
        // A session that was briefed also reads its briefing's file, which has no place in the signature.
        if (signatureWith(statsNow()) !== signature || result.state.turns.some(({ briefed }) => briefed)) return;
        index.set(kind, file, signature, result);
        index.save(false);
      },
    };
  }

  private shapeOf(session: Session): string {
    const listing = this.list.get(session.key);
    const seeded = this.needsSeed(session) && this.store.session(session).checkpoints.list().length > 0;
    const joined = this.list.annotationOf(session.id) !== undefined;
    const transcript = listing?.inSource && listing.head.file;
    const { checkouts, former } = this.catalog.scope;
    const places = [listing?.place, checkouts, former, this.store.folder];
    return JSON.stringify([transcript, joined, seeded, this.hasPredecessor(session), places]);
  }

  private hasPredecessor({ key }: Session): boolean {
    const listing = this.list.get(key);
    return listing !== undefined && this.list.ancestors(listing).length > 0;
  }

  /** A session starts from a checkpoint's state where its transcript was deleted or its journal was cleaned up. */
  private needsSeed(session: Session): boolean {
    const listing = this.list.get(session.key);
    return isOwnSession(session) && !session.sharedBy
      ? listing?.stored?.record?.cleanedThrough !== undefined
      : listing?.inSource === false && !this.hasWholeCopy(session);
  }

  /** A checkpoint may know more than a copy that was cut short, or that ends before the session does. */
  private hasWholeCopy(session: Session): boolean {
    const { copied, head } = this.list.get(session.key)?.stored?.record ?? {};
    if (!copied || !head || copied.through < head.updatedAt) return false;
    return !this.isCopyShort(session);
  }

  private isCopyShort(session: Session): boolean {
    const saved = this.list.get(session.key)?.stored?.record?.copied?.bytes ?? 0;
    return (attempt([], session.key, () => this.copyOf(session).size()) ?? 0) < saved;
  }

  /** The newest checkpoint that can be read. */
  private seedOf(session: Session, problems: Problem[]): Seed | undefined {
    const checkpointStore = this.store.session(session).checkpoints;
    const listing = this.list.get(session.key);
    if (listing?.stored?.hasCopy && !listing.inSource && this.isCopyShort(session)) {
      problems.push({ file: this.copyOf(session).locate(), cause: 'it is shorter than Baton left it' });
    }
    for (const { id, path, covers, createdAt } of this.needsSeed(session) ? checkpointStore.list().toReversed() : []) {
      const data = attempt(problems, path, () => checkpointStore.data(id));
      if (data) return { state: data.state, covers, at: createdAt };
    }
    return undefined;
  }
}
