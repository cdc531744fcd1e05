import { dirname } from 'node:path';
import pLimit from 'p-limit';
import { JsonLinesFollower } from '../../../disk/jsonLines';
import type { JsonRecord, RecordSink } from '../../../disk/lineSplitter';
import type { Entry } from '../../../model/entry';
import type { Problem } from '../../../base/problem';
import type { FileKind } from '../../files';
import { readRecord, type Contribution } from './records';

/** The records that share a session id. */
export interface TraceSession {
  first: Contribution;
  last: Contribution;
  startedAt: string;
  entries: Entry[];
  keys: Set<string>;
  paths: Set<string>;
}

export const TRACE_LOG: FileKind<TraceLog, Promise<TraceLog>> = {
  cheap: true,
  read: (path, _stats, previous) => (previous ?? new TraceLog(path)).update(),
};

/** One checkout's `traces.jsonl`. Its sessions are interleaved, so it is read once for all of them. */
export class TraceLog {
  sessions = new Map<string, TraceSession>();
  damage: Problem[] = [];
  rewrites = 0;
  private lines = 0;
  private readonly follower: JsonLinesFollower;
  private readonly inTurn = pLimit(1);

  constructor(private readonly path: string) {
    this.follower = new JsonLinesFollower(path);
  }

  get revision(): string {
    return `${this.rewrites}-${this.lines}-${this.damage.length}`;
  }

  /** Reads what is new. */
  update(): Promise<this> {
    const sink: RecordSink = {
      record: (record, line) => this.add(record, line),
      damage: (cause, line) => this.damage.push({ file: this.path, line, cause }),
    };
    return this.inTurn(async () => {
      while ((await this.follower.read(sink)) === 'rewritten') {
        this.sessions = new Map();
        this.damage = [];
        this.rewrites++;
      }
      return this;
    });
  }

  private add(record: JsonRecord, line: number): void {
    this.lines = line;
    const contributions = readRecord(record, dirname(dirname(this.path)));
    if (typeof contributions === 'string') this.damage.push({ file: this.path, line, cause: contributions });
    else for (const contribution of contributions) this.addContribution(contribution);
  }

  private addContribution(contribution: Contribution): void {
    const { sessionId, at, entry } = contribution;
    const session: TraceSession = this.sessions.get(sessionId) ?? {
      first: contribution,
      last: contribution,
      startedAt: at,
      entries: [],
      keys: new Set(),
      paths: new Set(),
    };
    this.sessions.set(sessionId, session);
    if (at < session.startedAt) session.startedAt = at;
    if (at >= session.last.at) session.last = contribution;
    if (!entry || session.keys.has(entry.key)) return;
    session.keys.add(entry.key);
    session.entries.push(entry);
    if (entry.kind === 'file') session.paths.add(entry.path);
  }
}
