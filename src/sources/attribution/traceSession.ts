import type { Entry } from '../../session/entry';
import type { SessionHead } from '../../session/session';
import { baseName, listOf } from '../../session/text';
import type { Contribution } from './records';

export const SOURCE_ID = 'attribution';

/** The records that share a session id. */
export class TraceSession {
  readonly entries: Entry[] = [];
  private readonly keys = new Set<string>();
  private readonly fileNames = new Set<string>();
  private startedAt: string;
  private last: Contribution;
  private built: SessionHead | undefined;

  /** `generation` differs each time the file is read again from the top. */
  constructor(
    private readonly first: Contribution,
    private readonly origin: { file: string; cwd: string; generation: number },
  ) {
    this.startedAt = first.at;
    this.last = first;
  }

  add(contribution: Contribution): void {
    const { at, entry } = contribution;
    this.built = undefined;
    if (at < this.startedAt) this.startedAt = at;
    if (at >= this.last.at) this.last = contribution;
    if (!entry || this.keys.has(entry.key)) return;
    this.keys.add(entry.key);
    this.entries.push(entry);
    if (entry.kind === 'file') this.fileNames.add(baseName(entry.path));
  }

  /** The same object until a record is added. */
  head(): SessionHead {
    const { first, last, origin } = this;
    return (this.built ??= {
      source: SOURCE_ID,
      id: first.sessionId,
      agent: first.agent,
      title: this.fileNames.size > 0 ? `Changes to ${listOf([...this.fileNames])}` : null,
      firstPrompt: null,
      cwd: origin.cwd,
      startedAt: this.startedAt,
      updatedAt: last.at,
      liveness: { turn: 'unknown', presence: last.endsSession ? 'closed' : 'unknown', seenAt: last.at },
      stop: null,
      file: origin.file,
      revision: `${origin.generation}-${this.entries.length}`,
      problems: [],
    });
  }
}
