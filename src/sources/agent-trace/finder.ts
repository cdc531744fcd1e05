import { join } from 'node:path';
import { FileCache } from '../../disk/fileCache';
import { pacer } from '../../disk/pace';
import { relativeInside } from '../../disk/paths';
import { listFolder, statIfPresent } from '../../disk/read';
import { problemFrom, type Problem } from '../../session/problem';
import { UNATTRIBUTED, type SessionHead } from '../../session/session';
import { baseName, listOf } from '../../session/text';
import { isoTime, latest, parseTime } from '../../session/time';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { readDocument, type SharedDocument } from './documents';
import { EventLog } from './eventLog';
import type { FileEntry } from './events';
import { lockFile, SOURCE_ID, traceFolder, tracePath, type DocumentKind } from './files';
import { lockLiveness, readLock, type Lock } from './lock';
import { readSettings, type TraceSettings } from './settings';
import { startInId } from './stamps';

/** An unreadable lock this fresh is the program halfway through a heartbeat. */
const REWRITE_MS = 2000;
const TITLE_EVENTS = 20;
const ENTRIES_PER_PAUSE = 500;
const SHARED_NAMES =
  /^(?:$|locks|session_checkpoints|session_recaps|summary_events\.jsonl$|(?:config|manifest)\.toml$)/;

/** The sessions in the files that Baton shares with the `agent-trace` program. */
export class TraceFinder implements Finder {
  private readonly log: EventLog;
  private readonly documentCache = new FileCache(readDocument);
  private readonly documents = {
    session_checkpoints: new Map<string, SharedDocument>(),
    session_recaps: new Map<string, SharedDocument>(),
  };
  private documentProblems: Record<DocumentKind, Problem[]> = { session_checkpoints: [], session_recaps: [] };
  private lock?: Lock;
  private heads = new Map<string, SessionHead>();
  settings: TraceSettings;

  constructor(private readonly root: string) {
    this.log = new EventLog(root);
    this.settings = readSettings(root);
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const folder = traceFolder(this.root);
    const touches = (name: string): boolean =>
      !changed ||
      changed.some((path) => path.startsWith(join(folder, name)) || relativeInside(path, folder) !== undefined);
    const problems: Problem[] = [];
    if (touches('config.toml') || touches('manifest.toml')) this.settings = readSettings(this.root);
    this.updateLock(problems);
    await this.log.update().catch((error: unknown) => problems.push(problemFrom(error, folder)));
    for (const kind of ['session_checkpoints', 'session_recaps'] as const) {
      if (touches(kind)) await this.updateDocuments(kind);
    }
    const { session_checkpoints: checkpoints, session_recaps: recaps } = this.documents;
    const ids = new Set([...this.log.sessions.keys(), ...checkpoints.keys(), ...recaps.keys()]);
    if (this.lock) ids.add(this.lock.session_id);
    this.heads = new Map([...ids].map((id) => [id, this.headOf(id)]));
    return {
      sessions: [...this.heads.values()],
      looked: [folder],
      skipped: [],
      problems: [
        ...problems,
        ...this.log.problems,
        ...this.settings.problems,
        ...Object.values(this.documentProblems).flat(),
      ],
    };
  }

  watchTargets(): WatchTarget[] {
    const folder = traceFolder(this.root);
    return [{ folder, depth: 1, ignored: (path) => !SHARED_NAMES.test(relativeInside(folder, path) ?? '') }];
  }

  /** Damage in the shared log cannot be traced to a session, so every reader reports it. */
  reader({ id }: SessionHead): SessionReader {
    const nothing = { entries: [] as readonly FileEntry[], count: 0, problems: [] as readonly Problem[], reported: 0 };
    let given = { ...nothing };
    return {
      read: async (sink, signal) => {
        const [entries, { problems }] = [this.events(id), this.log];
        if ((entries !== given.entries && given.count > 0) || (problems !== given.problems && given.reported > 0)) {
          sink.reset();
          given = { ...nothing };
        }
        for (const problem of problems.slice(given.reported)) sink.problem(problem);
        given = { ...given, entries, problems, reported: problems.length };
        const pace = pacer(signal);
        for (let entry = entries[given.count]; entry; entry = entries[given.count]) {
          sink.entry(entry);
          if (++given.count % ENTRIES_PER_PAUSE === 0) await pace();
        }
      },
    };
  }

  events(id: string): readonly FileEntry[] {
    return this.log.sessions.get(id)?.entries ?? [];
  }

  /** The session's file in `session_checkpoints/`, whoever wrote it. */
  sharedCheckpoint(id: string): SharedDocument | undefined {
    return this.documents.session_checkpoints.get(id);
  }

  private updateLock(problems: Problem[]): void {
    let file = traceFolder(this.root);
    try {
      file = lockFile(this.root);
      this.lock = readLock(this.root);
    } catch (error) {
      if (this.lock && Date.now() - (statIfPresent(file)?.mtimeMs ?? 0) < REWRITE_MS) return;
      this.lock = undefined;
      problems.push(problemFrom(error, file));
    }
  }

  private async updateDocuments(kind: DocumentKind): Promise<void> {
    const documents = new Map<string, SharedDocument>();
    const problems: Problem[] = [];
    const attempt = (read: () => void): void => {
      try {
        read();
      } catch (error) {
        problems.push(problemFrom(error, traceFolder(this.root)));
      }
    };
    let names: string[] = [];
    attempt(() => (names = listFolder(tracePath(this.root, kind)).map(({ name }) => name)));
    const pace = pacer();
    for (const name of names.filter((name) => name.endsWith('.md'))) {
      attempt(() => {
        const document = this.documentCache.get(tracePath(this.root, kind, name));
        if (document) documents.set(document.id, document);
      });
      await pace();
    }
    this.documents[kind] = documents;
    this.documentProblems[kind] = problems;
  }

  private headOf(id: string): SessionHead {
    const lock = this.lock?.session_id === id ? this.lock : undefined;
    const events = this.events(id);
    const checkpoint = this.sharedCheckpoint(id);
    const documents = [checkpoint, this.documents.session_recaps.get(id)].filter((document) => document !== undefined);
    const revision = [
      events.length,
      events.at(-1)?.key,
      checkpoint?.digest,
      documents.length,
      lock?.last_heartbeat,
    ].join();
    const known = this.heads.get(id);
    if (known?.revision === revision) return known;

    const startStamp = lock?.started_at ?? documents.find((document) => document.started)?.started;
    const startedAt = parseTime(startStamp) ?? parseTime(startInId(id)) ?? events[0]?.at ?? null;
    const lastEventAt = events.at(-1)?.at;
    const liveness = lock
      ? lockLiveness(lock)
      : ({ turn: 'unknown', presence: 'closed', seenAt: lastEventAt ?? null } as const);
    return {
      source: SOURCE_ID,
      id,
      agent: lock?.name ?? this.log.sessions.get(id)?.agent ?? documents[0]?.agent ?? 'unknown',
      title: id === UNATTRIBUTED.id ? UNATTRIBUTED.title : titleOf(events),
      firstPrompt: null,
      cwd: this.root,
      startedAt,
      updatedAt: latest(lastEventAt ?? startedAt ?? documents[0]?.modifiedAt ?? isoTime(0), liveness.seenAt),
      liveness,
      stop: null,
      file: join(traceFolder(this.root), 'summary_events.jsonl'),
      revision,
      current: lock !== undefined,
      transport: lock?.transport ?? documents[0]?.transport,
      startStamp,
      problems: [],
    };
  }
}

/** From the first events, so that the title holds still. */
function titleOf(events: readonly FileEntry[]): string | null {
  const names = new Set(events.slice(0, TITLE_EVENTS).map((event) => baseName(event.path)));
  return names.size === 0 ? null : `Work on ${listOf([...names].slice(0, 3), 3)}`;
}
