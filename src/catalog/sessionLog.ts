import pLimit from 'p-limit';
import type { Coverage } from '../model/checkpoint';
import type { Entry } from '../model/entry';
import type { Problem } from '../base/problem';
import { contextUse, type State } from '../model/state';
import type { SessionStream, StreamSink } from './sessionStream';
import { Tally, type Seed, type TallyResult } from './tally';

const MOST_PROBLEMS = 100;

export interface EntryListener {
  /** Entries of one stream arrive in order. Entries of different streams may interleave. */
  entry(entry: Entry, stream: string): void;
  /** Forget the entries so far; they follow again from the first. */
  reset(): void;
}

/** What a log needs to know of its session now. */
export interface LogContext {
  /** Differs when the session gains or loses a part, such as its transcript. */
  shape(): string;
  seed(problems: Problem[]): Seed | undefined;
  contextWindow(): number | undefined;
  /** The index's place for the result of reading the session as its files are now. Undefined where none is worth keeping. */
  savedResult(): SavedResult<TallyResult> | undefined;
}

export interface SavedResult<T> {
  get(): T | undefined;
  /** It does nothing if the files may have changed meanwhile. */
  set(result: T): void;
}

/** Follows one session: each `update` reads what is new. It keeps the state, and leaves the entries to a listener. */
export class SessionLog {
  tally: Tally;
  problems: Problem[] = [];
  private shape: string;
  /** Whether the tally comes from the stream, from the index, or from nowhere yet. */
  private origin: 'nothing' | 'index' | 'stream' = 'nothing';
  private readonly inTurn = pLimit(1);
  private readonly sink: StreamSink = {
    entry: (entry, stream) => {
      this.tally.add(entry, stream);
      this.listener?.entry(entry, stream);
    },
    problem: (problem) => this.note(problem),
    reset: () => {
      this.problems = [];
      this.tally = new Tally(this.context.seed(this.problems));
      this.listener?.reset();
    },
  };

  constructor(
    private readonly stream: SessionStream,
    private readonly context: LogContext,
    private readonly listener?: EntryListener,
  ) {
    this.shape = context.shape();
    this.tally = new Tally(context.seed(this.problems));
  }

  /** Calls never overlap. A cancelled one leaves the log where it got to, and the next goes on from there. */
  update(signal?: AbortSignal): Promise<this> {
    return this.inTurn(async () => {
      const saved = this.origin === 'stream' || this.listener ? undefined : this.context.savedResult();
      const result = saved?.get();
      if (result) {
        this.tally = Tally.showing(result);
        this.origin = 'index';
        return this;
      }
      const shape = this.context.shape();
      if (shape !== this.shape || this.origin === 'index') this.stream.restart(this.sink);
      this.shape = shape;
      this.origin = 'stream';
      await this.stream.read(this.sink, signal);
      if (this.problems.length === 0) saved?.set(this.tally.result());
      return this;
    });
  }

  state(): State {
    return withContextWindow(this.tally.state(), this.context.contextWindow());
  }

  coverage(): Coverage {
    return this.tally.coverage();
  }

  private note(problem: Problem): void {
    const { file, line, cause } = problem;
    if (this.problems.length > MOST_PROBLEMS) return;
    if (this.problems.some((known) => known.file === file && known.line === line && known.cause === cause)) return;
    const full = this.problems.length === MOST_PROBLEMS;
    this.problems.push(
      full ? { file, cause: `more than ${MOST_PROBLEMS} problems; the rest are not listed` } : problem,
    );
  }
}

export function withContextWindow(state: State, total: number | undefined): State {
  return total && state.context ? { ...state, context: contextUse({ total }, state.context) } : state;
}

/**
 * Reads again exactly the entries that a checkpoint covers. Undefined where some are gone, so that the result would
 * know less than the checkpoint does.
 */
export async function replay(
  stream: SessionStream,
  covers: Coverage,
  signal?: AbortSignal,
): Promise<{ state: State; events: Entry[] } | undefined> {
  const start = (): { tally: Tally; open: Map<string, string>; events: Entry[] } => ({
    tally: new Tally(),
    open: new Map(Object.entries(covers.streams)),
    events: [],
  });
  let run = start();
  await stream.read(
    {
      entry: (entry, name) => {
        if (!run.open.has(name)) return;
        run.tally.add(entry, name);
        if (entry.kind === 'file') run.events.push(entry);
        if (run.open.get(name) === entry.key) run.open.delete(name);
      },
      // Problems are ignored here, because damage leaves entries missing, which the check below detects.
      problem: () => undefined,
      reset: () => (run = start()),
    },
    signal,
  );
  const whole = run.open.size === 0 && run.tally.coverage().entries >= covers.entries;
  return whole ? { state: run.tally.state(), events: run.events } : undefined;
}
