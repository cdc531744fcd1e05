import pLimit from 'p-limit';
import { JsonLinesFollower } from '../../../disk/jsonLines';
import type { RecordSink } from '../../../disk/lineSplitter';
import { messageOf, type Problem } from '../../../base/problem';
import { parseEvent, type FileEntry } from './events';

export interface SessionEvents {
  agent: string | undefined;
  entries: FileEntry[];
}

/**
 * Every event seen in the shared log, by session. The program rewrites that file in place and drops old lines, so
 * events are only ever added here: an empty or half-written file takes nothing away.
 */
export class EventLog {
  readonly sessions = new Map<string, SessionEvents>();
  problems: Problem[] = [];
  private readonly keys = new Set<string>();
  private readonly follower: JsonLinesFollower;
  private readonly inTurn = pLimit(1);

  constructor(private readonly file: string) {
    this.follower = new JsonLinesFollower(file);
  }

  /** Reads what is new. */
  update(): Promise<this> {
    const sink: RecordSink = {
      damage: (cause, line) => this.problems.push({ file: this.file, line, cause }),
      record: (record, line) => {
        try {
          this.add(parseEvent(record));
        } catch (error) {
          sink.damage(messageOf(error), line);
        }
      },
    };
    return this.inTurn(async () => {
      while ((await this.follower.read(sink)) === 'rewritten') this.problems = [];
      return this;
    });
  }

  private add({ sessionId, agent, entry }: ReturnType<typeof parseEvent>): void {
    if (this.keys.has(entry.key)) return;
    this.keys.add(entry.key);
    const session = this.sessions.get(sessionId) ?? { agent, entries: [] };
    if (agent && (session.agent ?? 'user') === 'user') session.agent = agent;
    session.entries.push(entry);
    this.sessions.set(sessionId, session);
  }
}
