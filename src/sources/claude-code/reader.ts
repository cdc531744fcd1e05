import { JsonLinesFollower } from '../../disk/jsonLines';
import { signatureOf, statIfPresent } from '../../disk/read';
import { asString, type Json } from '../../session/json';
import { problemFrom } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import type { EntrySink, SessionReader } from '../source';
import { TranscriptReader, type RecordParser, type TranscriptFile } from '../transcriptReader';
import { mayMatter, WARM_UP_PROMPT } from './rows';
import type { SessionFiles } from './sessionFiles';
import { idOf, Thread } from './thread';
import { promptOf } from './typedText';

/** Reads a session's transcript and those of its sub-agents. */
export class ClaudeReader implements SessionReader {
  /** Shared by the session's files: resumes, compactions and forked sub-agents all write earlier rows again. */
  private seen = new Set<string>();
  private main: Thread | undefined;
  private transcripts = new TranscriptReader(() => this.transcriptFiles());
  /** The transcript's signature when its last turn was ended with no row that says so. */
  private endedAt: string | undefined;

  constructor(
    private readonly head: SessionHead,
    private readonly files: () => SessionFiles | undefined,
  ) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<void> {
    if (this.endedAt !== undefined && this.endedAt !== this.presumedEnd(sink)) {
      this.transcripts = new TranscriptReader(() => this.transcriptFiles());
      this.endedAt = undefined;
      sink.reset();
    }
    await this.transcripts.read(sink, signal);
    const end = this.presumedEnd(sink);
    if (end === undefined) return;
    this.endedAt = end;
    this.main?.endAtLastWords((entry) => sink.entry(entry));
  }

  /** The head decides that a silent turn is over, and its word holds until the transcript changes. */
  private presumedEnd(sink: EntrySink): string | undefined {
    const signature = this.files()?.presumedOverAt;
    if (signature === undefined) return undefined;
    try {
      return signature === signatureOf(statIfPresent(this.head.file)) ? signature : undefined;
    } catch (error) {
      sink.problem(problemFrom(error, this.head.file));
      return undefined;
    }
  }

  private transcriptFiles(): TranscriptFile[] {
    const subagents = this.files()?.subagents() ?? [];
    return [
      transcriptFile(this.head.file, () => this.mainParser()),
      ...subagents.map(({ id, path }) => transcriptFile(path, () => this.subagentParser(id))),
    ];
  }

  private subagentParser(subagent: string): RecordParser {
    const thread = new Thread(this.head.id, this.seen, subagent);
    return (row, emit) => thread.add(row, emit);
  }

  private mainParser(): RecordParser {
    const { id: sessionId } = this.head;
    const seen = (this.seen = new Set());
    const main = (this.main = new Thread(sessionId, seen, undefined));
    /** Early versions wrote sub-agents into the main file, linked only by `parentUuid`. Null for a warm-up. */
    const inline = new Map<unknown, Thread | null>();

    function inlineThread(row: Json): Thread | null {
      const id = asString(row.agentId);
      const rowId = idOf(row);
      let thread = inline.get(id ?? rowId);
      if (thread === undefined && id === undefined) thread = inline.get(row.parentUuid);
      if (thread === undefined)
        thread = promptOf(row) === WARM_UP_PROMPT ? null : new Thread(sessionId, seen, id ?? rowId);
      inline.set(id ?? rowId, thread);
      return thread;
    }

    return (row, emit) => (row.isSidechain === true ? inlineThread(row) : main)?.add(row, emit);
  }
}

const transcriptFile = (path: string, createParser: () => RecordParser): TranscriptFile => ({
  path,
  createParser,
  createFollower: () => new JsonLinesFollower(path, mayMatter),
});
