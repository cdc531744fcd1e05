import { join } from 'node:path';
import { JsonLinesFollower } from '../../disk/jsonLines';
import type { JsonRecord } from '../../disk/lineSplitter';
import { confined } from '../../disk/paths';
import { problemFrom, type Problem } from '../../session/problem';
import { readRecord } from './records';
import { TraceSession } from './traceSession';

/** What has been read of the file. A rewritten file gets a new one. */
interface Contents {
  sessions: Map<string, TraceSession>;
  damage: Problem[];
}

/** One checkout's `traces.jsonl`. Its sessions are interleaved, so it is read once for all of them. */
export class TraceLog {
  readonly path: string;
  contents: Contents = { sessions: new Map(), damage: [] };
  /** Why the file could not be read the last time. */
  failure: Problem | undefined;
  private readonly follower: JsonLinesFollower;
  private restarts = 0;
  private reading = Promise.resolve();

  constructor(private readonly checkout: string) {
    this.path = join(checkout, '.agent-trace', 'traces.jsonl');
    this.follower = new JsonLinesFollower(this.path);
  }

  /** Reads what is new. Calls that overlap take turns. */
  update(): Promise<void> {
    return (this.reading = this.reading.then(() => this.readNew()));
  }

  private async readNew(): Promise<void> {
    this.failure = undefined;
    try {
      confined(this.checkout, this.path);
      await this.follower.read({
        record: (record, line) => this.add(record, line),
        damage: (cause, line) => this.contents.damage.push({ file: this.path, line, cause }),
        restart: () => {
          this.contents = { sessions: new Map(), damage: [] };
          this.restarts++;
        },
      });
    } catch (error) {
      this.failure = problemFrom(error, this.path);
    }
  }

  private add(record: JsonRecord, line: number): void {
    const { sessions, damage } = this.contents;
    const contributions = readRecord(record, this.checkout);
    if (typeof contributions === 'string') {
      damage.push({ file: this.path, line, cause: contributions });
      return;
    }
    for (const contribution of contributions) {
      const session =
        sessions.get(contribution.sessionId) ??
        new TraceSession(contribution, { file: this.path, cwd: this.checkout, generation: this.restarts });
      sessions.set(contribution.sessionId, session);
      session.add(contribution);
    }
  }
}
