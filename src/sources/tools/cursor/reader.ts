import { withDatabase } from '../../../disk/database';
import type { ReadOutcome } from '../../../disk/jsonLines';
import { attempt, type Problem } from '../../../base/problem';
import { DocumentReader, type Loaded } from '../../readers/documentReader';
import type { EntrySink, SessionReader } from '../../source';
import { parseChat, selectChat, unreadable, type StoredChat } from './chatRows';
import { entriesOf, type Thread } from './entries';
import { joinedProgress, joinedTurns } from './join';
import { selectRuns, withResults, type ShellRun } from './terminalResults';
import { FollowedTranscript } from './transcriptFile';

/** Where a chat or a sub-agent is recorded. */
export interface ThreadParts {
  id: string;
  transcript?: string;
  stored?: Stored;
}

export interface Stored {
  database: string;
  revision: string;
  /** The terminal agent's database adds only the results of commands. */
  writer: 'editor' | 'terminal';
}

export interface ChatParts {
  main: ThreadParts;
  subagents: ThreadParts[];
}

/** Reads a chat from its transcripts and its rows together. */
export class ChatReader implements SessionReader {
  private readonly threads = new Map<string, FollowedThread>();
  private readonly document = new DocumentReader(() => this.load());
  private signal?: AbortSignal;

  constructor(private readonly parts: () => ChatParts) {}

  read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    this.signal = signal;
    return this.document.read(sink, signal);
  }

  private async load(): Promise<Loaded> {
    const parts = this.parts();
    const main = await this.follow(parts.main);
    const subagents: FollowedThread[] = [];
    for (const subagent of parts.subagents) subagents.push(await this.follow(subagent));
    const all = [main, ...subagents];
    return {
      revision: all.map((thread) => thread.revision()).join(' '),
      contents: () => ({
        entries: entriesOf(
          main.joined(),
          subagents.map((thread) => thread.joined()),
        ),
        problems: all.flatMap((thread) => thread.problems()),
      }),
    };
  }

  private async follow({ id, transcript, stored }: ThreadParts): Promise<FollowedThread> {
    const place = JSON.stringify([id, transcript]);
    const thread = this.threads.get(place) ?? new FollowedThread(id, transcript);
    this.threads.set(place, thread);
    await thread.update(stored, this.signal);
    return thread;
  }
}

interface Rows {
  revision: string;
  chat?: StoredChat;
  runs?: ShellRun[];
  problems: Problem[];
}

class FollowedThread {
  private readonly file?: FollowedTranscript;
  private rows?: Rows;
  private failures: Problem[] = [];

  constructor(
    private readonly id: string,
    transcript: string | undefined,
  ) {
    this.file = transcript === undefined ? undefined : new FollowedTranscript(transcript);
  }

  /** While the database is busy, the rows stay as they were and the transcript goes on. */
  async update(stored: Stored | undefined, signal?: AbortSignal): Promise<void> {
    await this.file?.update(signal);
    this.failures = [];
    if (!stored) this.rows = undefined;
    if (!stored || stored.revision === this.rows?.revision) return;
    this.rows = attempt(this.failures, stored.database, () => this.select(stored)) ?? this.rows;
  }

  private select({ database: file, revision, writer }: Stored): Rows {
    if (writer === 'terminal') return { revision, runs: withDatabase(file, selectRuns), problems: [] };
    const rows = withDatabase(file, (database) => selectChat(database, this.id));
    return { revision, chat: parseChat(rows), problems: rows.damaged.map((key) => ({ file, cause: unreadable(key) })) };
  }

  revision(): string {
    return [this.id, this.file?.revision, this.rows?.revision, this.failures.length].join();
  }

  problems(): Problem[] {
    return [...(this.file?.problems ?? []), ...(this.rows?.problems ?? []), ...this.failures];
  }

  joined(): Thread {
    const { file, id } = this;
    const chat = this.rows?.chat;
    const written = file && {
      turns: withResults(file.transcript.turns, this.rows?.runs ?? []),
      progress: file.transcript.progress,
      modifiedAt: file.modifiedAt,
    };
    return { id, turns: joinedTurns(written, chat), stop: joinedProgress(written, chat?.end).stop };
  }
}
