import { existsSync } from 'node:fs';
import { JsonLinesFollower } from '../../disk/jsonLines';
import { messageOf, type Problem } from '../../session/problem';
import { parseEvent, type FileEntry } from './events';
import { eventFile } from './files';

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
  private follower?: JsonLinesFollower;

  constructor(private readonly root: string) {}

  async update(): Promise<void> {
    const file = eventFile(this.root);
    if (!existsSync(file)) {
      this.forget();
      return;
    }
    const damage = (cause: string, line: number): void => void this.problems.push({ file, line, cause });
    this.follower ??= new JsonLinesFollower(file);
    await this.follower.read({
      damage,
      restart: () => (this.problems = []),
      record: (record, line) => {
        try {
          this.add(parseEvent(record));
        } catch (error) {
          damage(messageOf(error), line);
        }
      },
    });
  }

  private forget(): void {
    this.sessions.clear();
    this.keys.clear();
    this.problems = [];
    this.follower = undefined;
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
