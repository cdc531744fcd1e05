import type { MessagePort, Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { FileError } from '../../disk/fileError';
import { messageOf, UsageError } from '../../base/problem';

type Callable = (...args: unknown[]) => unknown;
type Container = Record<string, unknown>;

/**
 * Marks where a callback or an AbortSignal stood in a call's arguments. A message keeps the identity of the objects in
 * it, so `holder` is a part of the arguments in the other thread too, and no data can be mistaken for a mark.
 */
interface Mark {
  holder: Container;
  key: string;
  id: number;
  kind: 'callback' | 'signal' | 'aborted signal';
}

/** Cloning an error loses its class, so its kind travels beside its text. */
type Failure = { name: string; message: string; stack?: string } & (
  { kind: 'usage' | 'other' } | { kind: 'file'; file: string; reason: string }
);

type Outcome = { value: unknown } | { failure: Failure };

interface Wire {
  invoke(target: number, args: unknown[], marks: Mark[]): Promise<Outcome>;
  abort(signal: number): void;
}

/** The target that stands for a side's own service. All others are callbacks. */
const SERVICE = 0;

/**
 * One side of the calls between two threads. Plain objects and arrays among a call's arguments may hold callbacks and
 * AbortSignals at any depth. These work in the other thread until the call settles, and a callback there is async.
 */
export class Connection {
  private readonly rpc: BirpcReturn<Wire, Wire>;
  private readonly targets = new Map<number, Callable>();
  /** The ids of this side's signals that the other side now holds. */
  private readonly lentSignals = new Set<number>();
  private readonly controllers = new Map<number, AbortController>();
  private lastId = SERVICE;
  private closedBy?: Error;

  /** `failed` hears of a failure that nobody may be waiting for: a callback's, or that of passing an abort on. */
  constructor(
    port: MessagePort | Worker,
    service: (...args: never) => unknown,
    private readonly failed: (error: unknown) => void,
  ) {
    this.targets.set(SERVICE, service as Callable);
    const wire: Wire = {
      invoke: (target, args, marks) => this.answer(target, args, marks),
      abort: (id) => this.controllers.get(id)?.abort(),
    };
    this.rpc = createBirpc<Wire, Wire>(wire, {
      post: (message) => post(port, message),
      on: (receive) => void port.on('message', receive),
      eventNames: ['abort'],
      // Calls have no timeout, because a watch is one call that lasts for days.
      timeout: -1,
      // Where a result cannot be posted, this makes birpc reject the call with that error instead of throwing here.
      onGeneralError: (_error, method) => method !== undefined,
    });
  }

  /** Calls the other side's service. */
  call(...args: unknown[]): Promise<unknown> {
    return this.invoke(SERVICE, args);
  }

  /** Aborts the signals of all calls under way, as the other side sees them. */
  abortAll(): void {
    for (const id of this.lentSignals) this.sendAbort(id);
  }

  /** Rejects the calls under way and all later ones with `reason`, and aborts the work that the other side asked for. */
  close(reason: Error): void {
    this.closedBy = reason;
    this.rpc.$close(reason);
    for (const controller of this.controllers.values()) controller.abort();
  }

  private async invoke(target: number, args: unknown[]): Promise<unknown> {
    if (this.closedBy) throw this.closedBy;
    const marks: Mark[] = [];
    const settled = new AbortController();
    try {
      const outcome = await this.rpc.invoke(target, this.detach(args, marks, settled.signal) as unknown[], marks);
      if ('failure' in outcome) throw errorFrom(outcome.failure);
      return outcome.value;
    } finally {
      if (marks.length > 0) settled.abort();
      for (const { id } of marks) {
        this.targets.delete(id);
        this.lentSignals.delete(id);
      }
    }
  }

  /** Copies `value` without its callbacks and signals, and adds a mark for each. */
  private detach(value: unknown, marks: Mark[], settled: AbortSignal): unknown {
    if (!isContainer(value)) return value;
    const holder = (Array.isArray(value) ? [] : {}) as Container;
    for (const [key, item] of Object.entries(value)) {
      if (typeof item !== 'function' && !(item instanceof AbortSignal)) {
        holder[key] = this.detach(item, marks, settled);
        continue;
      }
      const id = ++this.lastId;
      holder[key] = undefined;
      if (item instanceof AbortSignal) {
        this.lentSignals.add(id);
        item.addEventListener('abort', () => this.sendAbort(id), { signal: settled });
        marks.push({ holder, key, id, kind: item.aborted ? 'aborted signal' : 'signal' });
      } else {
        this.targets.set(id, (item as Callable).bind(value));
        marks.push({ holder, key, id, kind: 'callback' });
      }
    }
    return holder;
  }

  private async answer(target: number, args: unknown[], marks: Mark[]): Promise<Outcome> {
    for (const mark of marks) mark.holder[mark.key] = this.standInFor(mark);
    try {
      const run = this.targets.get(target);
      if (!run) throw new DOMException('The call that this callback belongs to has ended.', 'AbortError');
      return { value: await run(...args) };
    } catch (error) {
      const failure = failureOf(error);
      if (target !== SERVICE && failure.name !== 'AbortError') this.failed(error);
      return { failure };
    } finally {
      for (const { id } of marks) this.controllers.delete(id);
    }
  }

  private standInFor({ id, kind }: Mark): Callable | AbortSignal {
    if (kind === 'aborted signal') return AbortSignal.abort();
    if (kind === 'signal') {
      const controller = new AbortController();
      this.controllers.set(id, controller);
      return controller.signal;
    }
    return (...args) => {
      const result = this.invoke(id, args);
      // Most callers ignore a callback's result. Its own side reports a failure, which must not end this thread.
      result.catch(() => undefined);
      return result;
    };
  }

  private sendAbort(id: number): void {
    if (!this.closedBy) this.rpc.abort(id).catch(this.failed);
  }
}

function post(port: MessagePort | Worker, message: unknown): void {
  try {
    port.postMessage(message);
  } catch (error) {
    // Node 20 cannot clone the DOMException that it throws here, and the caller may be in the other thread.
    // eslint-disable-next-line preserve-caught-error -- as a cause it would be cloned too
    throw new Error(`Only plain data can go to another thread: ${messageOf(error)}`);
  }
}

const isContainer = (value: unknown): value is object =>
  Array.isArray(value) ||
  (typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype);

function failureOf(error: unknown): Failure {
  if (!(error instanceof Error)) return { kind: 'other', name: 'Error', message: String(error) };
  const text = { name: error.name, message: error.message, stack: error.stack };
  if (error instanceof FileError) return { kind: 'file', file: error.file, reason: error.reason, ...text };
  return { kind: error instanceof UsageError ? 'usage' : 'other', ...text };
}

/** A cancellation is known by its name, `AbortError`. */
function errorFrom(failure: Failure): Error {
  const { name, message, stack } = failure;
  if (failure.kind === 'file') return Object.assign(new FileError(failure.file, failure.reason), { stack });
  return Object.assign(failure.kind === 'usage' ? new UsageError(message) : new Error(message), { name, stack });
}
