import { SHARE_ENV, Worker } from 'node:worker_threads';
import type { Installation } from '../agents/launcher';
import type { SearchOptions } from '../search/search';
import { releaseLock } from '../../disk/lock';
import { messageOf } from '../../base/problem';
import type { LiveEngine } from '../live/liveEngine';
import type { OverviewView } from '../live/overviewFeed';
import type { OverviewQuery } from '../../webview/overview/protocol';
import { Connection } from './connection';
import type { RemoteOptions, WorkerNotice, WorkerService } from './main';

const MOST_RESTARTS_IN_A_ROW = 3;
/** A worker that lived this long did not die of the same cause as the one before, so the count starts anew. */
const HEALTHY_AFTER_MS = 60_000;

export interface WorkerEvents {
  log: Record<'info' | 'error', (message: string) => void>;
  /** The worker died too often in a row, and every call now rejects with `message`. */
  gaveUp(message: string): void;
}

/** Rejects the calls that a dead worker can no longer answer. */
class WorkerDiedError extends Error {
  override name = 'WorkerDiedError';
}

interface OpenEngine {
  options: RemoteOptions;
  signal: AbortSignal;
  restarted: () => void;
}

interface Thread {
  worker: Worker;
  connection: Connection;
}

/** Runs a window's engines in one worker thread, and starts another where that dies. */
export class EngineWorker {
  private readonly engines = new Map<number, OpenEngine>();
  private readonly pending = new Set<Promise<unknown>>();
  /** The locks that the worker holds or waits for: their paths, by holder. */
  private readonly locks = new Map<string, string>();
  private thread: Thread;
  private lastId = 0;
  private restartsInARow = 0;
  private closing = false;

  /** `file` is the built worker/main.ts. */
  constructor(
    private readonly file: string,
    private readonly events: WorkerEvents,
  ) {
    this.thread = this.start();
  }

  /**
   * An engine that lasts until `signal` aborts. After a restart the same object leads to a new engine, which has read
   * nothing and watches nothing, and `restarted` is called.
   */
  open(options: RemoteOptions, signal: AbortSignal, restarted: () => void): LiveEngine {
    const id = ++this.lastId;
    const engine = { options, signal, restarted };
    this.engines.set(id, engine);
    signal.addEventListener('abort', () => this.engines.delete(id));
    this.openInWorker(id, engine);
    const method =
      (name: keyof LiveEngine) =>
      (...args: unknown[]): Promise<unknown> =>
        this.call('engine', id, name, args);
    // With a `then`, or a member that a symbol names, the engine would be taken for a promise or an iterable.
    const isMethod = (name: string | symbol): name is keyof LiveEngine => typeof name === 'string' && name !== 'then';
    return new Proxy({} as LiveEngine, { get: (_target, name) => (isMethod(name) ? method(name) : undefined) });
  }

  /** Searches all open folders as one, so that the hits come newest first and a shared session counts once. */
  searchSessions(text: string, options: SearchOptions): Promise<number> {
    return this.call('searchSessions', text, options);
  }

  /** Follows every project until `signal` aborts. The answers to `askOverview` go to `view`. */
  openOverview(view: OverviewView, signal: AbortSignal): Promise<void> {
    return this.call('openOverview', view, signal);
  }

  askOverview(query: OverviewQuery): Promise<void> {
    return this.call('askOverview', query);
  }

  /** Puts a `baton` command in `folder`. */
  installLauncher(folder: string, installation: Installation): Promise<void> {
    return this.call('installLauncher', folder, installation);
  }

  /** Brings the launcher that connected agents run up to date. */
  refreshLauncher(installation: Installation): Promise<void> {
    return this.call('refreshLauncher', installation);
  }

  /** True for exactly one of all the windows that ask about the same thing. `folder` is one that they share. */
  claimOnce(folder: string, thing: string): Promise<boolean> {
    return this.call('claimOnce', folder, thing);
  }

  /** Cancels what can be cancelled, and waits for the rest, such as a write, before it ends the worker. */
  async close(): Promise<void> {
    this.closing = true;
    this.thread.connection.abortAll();
    await Promise.allSettled(this.pending);
    await this.thread.worker.terminate();
  }

  private call<Name extends keyof WorkerService>(
    name: Name,
    ...args: Parameters<WorkerService[Name]>
  ): Promise<Awaited<ReturnType<WorkerService[Name]>>> {
    if (this.closing) return Promise.reject(new DOMException('Baton is shutting down.', 'AbortError'));
    const result = this.thread.connection.call(name, ...args).finally(() => this.pending.delete(result));
    this.pending.add(result);
    return result as Promise<Awaited<ReturnType<WorkerService[Name]>>>;
  }

  private openInWorker(id: number, { options, signal }: OpenEngine): void {
    this.call('open', id, options, signal).catch((error: unknown) => {
      // A death is logged once, in `died`.
      if (error instanceof WorkerDiedError) return;
      this.events.log.error(`Opening ${options.root} failed: ${messageOf(error)}`);
    });
  }

  private start(): Thread {
    const startedAt = Date.now();
    // A copy of the environment would miss later changes, and on Windows it would tell PATH from Path.
    const worker = new Worker(this.file, { name: 'Baton', env: SHARE_ENV });
    const connection = new Connection(
      worker,
      (notice: WorkerNotice) => this.hear(notice),
      (error) => this.events.log.error(`A callback of the engine failed: ${messageOf(error)}`),
    );
    let cause: unknown;
    worker.on('error', (error) => (cause = error));
    // Node delivers the worker's last messages just before this event, and they are handled a moment after it.
    worker.on('exit', (code) => setImmediate(() => this.died(cause ?? `exit code ${code}`, Date.now() - startedAt)));
    this.events.log.info(`Started the engine in worker thread ${worker.threadId}`);
    return { worker, connection };
  }

  private hear(notice: WorkerNotice): void {
    if (notice.type === 'failure') this.events.log.error(`In the engine: ${notice.message}`);
    else if (notice.event.done) this.locks.delete(notice.event.holder);
    else this.locks.set(notice.event.holder, notice.event.path);
  }

  private died(cause: unknown, livedMs: number): void {
    const { log } = this.events;
    if (livedMs >= HEALTHY_AFTER_MS) this.restartsInARow = 0;
    const restarts = !this.closing && this.restartsInARow < MOST_RESTARTS_IN_A_ROW;
    const advice = restarts ? 'It has been restarted, so try again.' : 'Reload the window to start it again.';
    const message = `The engine stopped unexpectedly (${messageOf(cause)}). ${advice}`;
    this.thread.connection.close(new WorkerDiedError(message));
    this.releaseLocks();
    if (this.closing) return;

    log.error(
      `The engine’s worker died after ${livedMs} ms: ${(cause instanceof Error && cause.stack) || String(cause)}`,
    );
    if (!restarts) {
      log.error(`Not restarting it, since ${MOST_RESTARTS_IN_A_ROW} restarts in a row did not help`);
      this.events.gaveUp(message);
      return;
    }
    this.restartsInARow += 1;
    this.thread = this.start();
    for (const [id, engine] of this.engines) {
      this.openInWorker(id, engine);
      engine.restarted();
    }
  }

  /** A lock names its holder by pid. This process lives on, so others would wait for a dead worker's lock to age. */
  private releaseLocks(): void {
    for (const [holder, path] of this.locks) {
      try {
        releaseLock(path, holder);
      } catch (error) {
        this.events.log.error(`Releasing a lock of the dead worker failed: ${messageOf(error)}`);
      }
    }
    this.locks.clear();
  }
}
