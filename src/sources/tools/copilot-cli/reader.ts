import { databaseFiles } from '../../../disk/database';
import type { ReadOutcome } from '../../../disk/jsonLines';
import type { Entry } from '../../../model/entry';
import { problemFrom, type Problem } from '../../../base/problem';
import type { Files } from '../../files';
import { lastEntriesOf, LinesReader, type LinesFile } from '../../readers/linesReader';
import type { EntrySink, FoundSession, SessionReader } from '../../source';
import { EventParser, type Plan } from './parser';
import { TodoChanges, TODOS } from './todos';

export interface CopilotParts {
  /** Copilot makes a session's database when the model first uses it. */
  database?: string;
}

/** Reads a session's log. Only the present todo list is on disk, so a new list voids the entry of the one before. */
export class EventReader implements SessionReader {
  private readonly lines = new LinesReader(() => [this.log()]);
  private changes?: TodoChanges;
  private plan?: Plan;
  private hasBegun = false;

  constructor(
    private readonly head: () => FoundSession<CopilotParts>,
    private readonly files: Files,
  ) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const problems: Problem[] = [];
    const plan = await this.presentPlan(problems, signal);
    if (this.hasBegun && plan?.eventId !== this.plan?.eventId) return 'rewritten';
    this.hasBegun = true;
    this.plan = plan;
    for (const problem of problems) sink.problem(problem);
    return this.lines.read(sink, signal);
  }

  readEnd(): Entry[] {
    return lastEntriesOf(this.log());
  }

  private log(): LinesFile {
    const { id, file } = this.head();
    return {
      path: file,
      createParser: () => {
        const parser = new EventParser(id, this.plan);
        return (record, emit) => parser.parse(record).forEach((entry) => emit(entry));
      },
    };
  }

  /** Where the database is busy, the list stays as it was, and the next read asks again. */
  private async presentPlan(problems: Problem[], signal?: AbortSignal): Promise<Plan | undefined> {
    const { file, parts } = this.head();
    if (parts.database === undefined) return undefined;
    this.changes ??= new TodoChanges(file);
    try {
      await this.changes.update(signal);
    } catch (error) {
      signal?.throwIfAborted();
      problems.push(problemFrom(error, file));
    }
    const eventId = this.changes.last;
    if (eventId === undefined || eventId === this.plan?.eventId) return this.plan;
    for (const path of databaseFiles(parts.database)) this.files.doubt(path);
    const todos = this.files.query(TODOS, parts.database, { problems, skipped: [] });
    return todos && problems.length === 0 ? { eventId, todos } : this.plan;
  }
}
