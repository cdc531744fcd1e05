import { LRUCache } from 'lru-cache';
import { formatProblem } from '../../base/problem';
import type { EntryListener, SessionLog } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import type { Entry } from '../../model/entry';
import type { Lane, Span } from '../../model/lanes';
import type { Session } from '../../model/session';
import { isLive } from '../../model/status';
import { Spending, type ModelRequests } from './spending';

/** Activity is remembered to the minute, and a pause shorter than `PAUSE_MINUTES` does not end a span. */
const MINUTE_MS = 60_000;
const PAUSE_MINUTES = 10;
const FOLLOWED_SESSIONS = 32;

/** What a session has done and spent, in numbers. It holds no text but the names of models. */
export interface Work extends Pick<Lane, 'spans' | 'filesChanged' | 'test'> {
  models: ModelRequests[];
  problems: string[];
}

/** Reads one session, and after that only what is new in it. */
class WorkReader implements EntryListener {
  private spending = new Spending();
  private minutes = new Set<number>();
  private readonly log: SessionLog;

  constructor(workspace: Workspace, session: Session) {
    this.log = workspace.openLog(session, this);
  }

  entry(entry: Entry): void {
    this.spending.add(entry);
    if (entry.at !== null) this.minutes.add(Math.floor(Date.parse(entry.at) / MINUTE_MS));
  }

  reset(): void {
    this.spending = new Spending();
    this.minutes = new Set();
  }

  async read({ updatedAt }: Session, signal?: AbortSignal): Promise<Work> {
    const log = await this.log.update(signal);
    const { files, lastTest, unresolvedTest } = log.state();
    const test = unresolvedTest ?? lastTest;
    const minutes = this.minutes.size > 0 ? [...this.minutes] : [Math.floor(Date.parse(updatedAt) / MINUTE_MS)];
    return {
      models: await this.spending.byModel(updatedAt),
      spans: spansOf(minutes),
      filesChanged: files.filter(({ modified }) => modified).length,
      test: test && { result: test.result, passed: test.passed, failed: test.failed, total: test.total },
      problems: log.problems.map(formatProblem),
    };
  }
}

function spansOf(minutes: number[]): Span[] {
  const spans: Span[] = [];
  for (const minute of minutes.sort((a, b) => a - b)) {
    const [start, end] = [minute * MINUTE_MS, (minute + 1) * MINUTE_MS];
    const last = spans.at(-1);
    if (last && start - last.end < PAUSE_MINUTES * MINUTE_MS) last.end = end;
    else spans.push({ start, end });
  }
  return spans;
}

/** Gives each session's work from memory or the index, and reads a session only once it has changed. */
export class WorkCache {
  private readonly known = new WeakMap<object, Work>();
  private readonly readers = new LRUCache<string, WorkReader>({ max: FOLLOWED_SESSIONS });

  /** The caller saves the index once it has asked about all its sessions. */
  async of(workspace: Workspace, session: Session, signal?: AbortSignal): Promise<Work> {
    // A listing is replaced whenever its session changes.
    const listing = workspace.listing(session.key) ?? session;
    const work = this.known.get(listing) ?? (await this.load(workspace, session, signal));
    this.known.set(listing, work);
    return work;
  }

  private async load(workspace: Workspace, session: Session, signal?: AbortSignal): Promise<Work> {
    const saved = workspace.logs.savedNumbers<Work>('work', session);
    const remembered = saved?.get();
    if (remembered) return remembered;
    const name = `${workspace.root}\n${session.key}`;
    const reader = this.readers.get(name) ?? new WorkReader(workspace, session);
    if (isLive(session.status)) this.readers.set(name, reader);
    const work = await reader.read(session, signal);
    if (work.problems.length === 0) saved?.set(work);
    return work;
  }
}
