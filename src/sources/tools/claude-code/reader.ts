import { JsonLinesFollower, type ReadOutcome } from '../../../disk/jsonLines';
import { listFolder, signatureOf, statIfPresent } from '../../../disk/read';
import { asString, type Json } from '../../../base/json';
import { attempt, type Problem } from '../../../base/problem';
import type { Entry } from '../../../model/entry';
import { lastEntriesOf, LinesReader, type LinesFile, type RecordParser } from '../../readers/linesReader';
import type { EntrySink, FoundSession, SessionReader } from '../../source';
import { shellFolderOf } from './folders';
import type { ClaudeParts } from './head';
import { mayMatter, WARM_UP_PROMPT } from './rows';
import { subagentsOf } from './subagents';
import { idOf, Thread } from './thread';
import { promptOf } from './typedText';

/** Reads a session's transcript and those of its sub-agents. */
export class ClaudeReader implements SessionReader {
  readonly folders = new Set<string>();
  /** Shared by the session's files: resumes, compactions and forked sub-agents all write earlier rows again. */
  private readonly seen = new Set<string>();
  private readonly main: Thread;
  private readonly transcripts = new LinesReader(() => this.transcriptFiles());
  /** The transcript's signature when its last turn was ended with no row that says so. */
  private endedAt: string | undefined;

  constructor(private readonly head: () => FoundSession<ClaudeParts>) {
    this.main = new Thread(head().id, this.seen, undefined);
  }

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    if (this.endedAt !== undefined && this.endedAt !== this.presumedEnd(sink)) return 'rewritten';
    const outcome = await this.transcripts.read(sink, signal);
    this.endedAt = outcome === 'current' ? this.presumedEnd(sink) : undefined;
    if (this.endedAt !== undefined) this.main.endAtLastWords((entry) => sink.entry(entry));
    return outcome;
  }

  readEnd(): Entry[] {
    return lastEntriesOf(transcriptFile(this.head().file, () => this.mainParser()));
  }

  /** Returns the transcript's signature if the head presumes the last turn over and the file has not changed since. */
  private presumedEnd(sink: EntrySink): string | undefined {
    const { file, parts } = this.head();
    if (parts.presumedOverAt === undefined) return undefined;
    const problems: Problem[] = [];
    const signature = attempt(problems, file, () => signatureOf(statIfPresent(file)));
    for (const problem of problems) sink.problem(problem);
    return signature === parts.presumedOverAt ? signature : undefined;
  }

  /**
   * Lists the sub-agents from the disk, because one may have started since the last scan. A folder that cannot be
   * listed is ignored here, since the head reports it.
   */
  private transcriptFiles(): LinesFile[] {
    const { file, parts } = this.head();
    const subagents = subagentsOf(file, parts.loose, (folder) => attempt([], folder, () => listFolder(folder)) ?? []);
    return [
      transcriptFile(file, () => this.mainParser()),
      ...subagents.map(({ id, path }) => transcriptFile(path, () => this.subagentParser(id))),
    ];
  }

  private subagentParser(subagent: string): RecordParser {
    const thread = new Thread(this.head().id, this.seen, subagent);
    return (row, emit) => thread.add(row, emit);
  }

  private mainParser(): RecordParser {
    const { id: sessionId } = this.head();
    const { seen, main } = this;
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

    return (row, emit) => {
      const folder = shellFolderOf(row);
      if (folder !== undefined) this.folders.add(folder);
      (row.isSidechain === true ? inlineThread(row) : main)?.add(row, emit);
    };
  }
}

const transcriptFile = (path: string, createParser: () => RecordParser): LinesFile => ({
  path,
  createParser,
  createFollower: () => new JsonLinesFollower(path, mayMatter),
});
