import { LRUCache } from 'lru-cache';
import { attempt, type Problem } from '../session/problem';
import type { Session } from '../session/session';
import { CopyReader } from '../session/story/copy';
import { agentTrace } from '../sources/agent-trace';
import type { SessionReader } from '../sources/source';
import { LinesReader } from '../sources/readers/linesReader';
import type { Store } from '../store/store';
import { wordsAddedToBriefing } from './briefingFolders';
import type { Catalog } from './catalog';
import type { SessionList } from './sessionList';
import { SessionLog, type EntryListener } from './sessionLog';
import { SessionStream, type SessionParts } from './sessionStream';
import type { Seed } from './tally';

/** A log holds a state and no entries, so this many are cheap to keep. */
const KEPT_LOGS = 64;

/** Opens sessions for reading, and keeps the logs used last so that the next look reads only what is new. */
export class SessionLogs {
  private readonly kept = new LRUCache<string, SessionLog>({ max: KEPT_LOGS });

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
    };
    return new SessionLog(this.stream(session), context, listener);
  }

  stream(session: Session): SessionStream {
    return new SessionStream(session, () => this.partsOf(session));
  }

  private partsOf(session: Session): SessionParts {
    const { journal } = this.store.session(session);
    const listing = this.list.get(session.key);
    const archived = session.source === agentTrace.id;
    const joined = this.list.annotationOf(session.id);
    const readerOf = (head = listing?.head): SessionReader | undefined => head && this.catalog.reader(head);
    return {
      journal: new LinesReader(() =>
        this.list.get(session.key)?.stored?.hasJournal
          ? [{ path: journal.locate(), createParser: () => (record, emit) => emit(journal.parse(record)) }]
          : [],
      ),
      transcript: archived || listing?.inSource ? readerOf() : undefined,
      archived,
      annotation: joined && readerOf(joined),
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

  private shapeOf(session: Session): string {
    const listing = this.list.get(session.key);
    const seeded = this.needsSeed(session) && this.store.session(session).checkpoints.list().length > 0;
    const joined = this.list.annotationOf(session.id) !== undefined;
    const transcript = listing?.inSource && listing.head.file;
    return [transcript, joined, seeded, this.hasPredecessor(session), this.catalog.scope.checkouts.length].join();
  }

  private hasPredecessor({ key }: Session): boolean {
    const listing = this.list.get(key);
    return listing !== undefined && this.list.ancestors(listing).length > 0;
  }

  /** Its transcript was deleted, or its journal was cleaned up. */
  private needsSeed({ key, source }: Session): boolean {
    const listing = this.list.get(key);
    return source === agentTrace.id
      ? listing?.stored?.record?.cleanedThrough !== undefined
      : listing?.inSource === false;
  }

  /** The newest checkpoint that can be read. */
  private seedOf(session: Session, problems: Problem[]): Seed | undefined {
    const shelf = this.store.session(session).checkpoints;
    for (const { id, path, covers, createdAt } of this.needsSeed(session) ? shelf.list().toReversed() : []) {
      const data = attempt(problems, path, () => shelf.data(id));
      if (data) return { state: data.state, covers, at: createdAt };
    }
    return undefined;
  }
}
