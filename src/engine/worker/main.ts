// The worker thread that runs the engines of one editor window. It is built as dist/worker.js.

import { subscribe } from 'node:diagnostics_channel';
import { homedir } from 'node:os';
import { parentPort } from 'node:worker_threads';
import { installLauncher, refreshLauncher, type Installation } from '../agents/launcher';
import { claimOnce } from '../live/claim';
import { searchSessions, type SearchOptions } from '../search/search';
import { LOCK_CHANNEL, type LockEvent } from '../../disk/lock';
import { messageOf } from '../../base/problem';
import { Workspace } from '../../catalog/workspace';
import type { EngineOptions } from '../engine';
import { liveEngineOf, whenAborted, type LiveEngine } from '../live/liveEngine';
import { OverviewFeed, type OverviewView } from '../live/overviewFeed';
import type { OverviewQuery } from '../../webview/overview/protocol';
import { Connection } from './connection';

/** The home folder and the environment are the process's own unless they are given. */
export type RemoteOptions = Pick<EngineOptions, 'root'> & Partial<EngineOptions>;

/** What the worker tells the thread that started it. */
export type WorkerNotice = { type: 'lock'; event: LockEvent } | { type: 'failure'; message: string };

const engines = new Map<number, { workspace: Workspace; engine: LiveEngine }>();

let overview: OverviewFeed | undefined;

const folders = (): Workspace[] => Array.from(engines.values(), ({ workspace }) => workspace);

const service = {
  /** Keeps an engine until `signal` aborts. */
  open: async (id: number, options: RemoteOptions, signal: AbortSignal): Promise<void> => {
    const workspace = new Workspace({ home: homedir(), env: process.env, ...options });
    engines.set(id, { workspace, engine: liveEngineOf(workspace) });
    await whenAborted(signal);
    engines.delete(id);
  },

  engine: (id: number, method: keyof LiveEngine, args: unknown[]): unknown => {
    const engine = engines.get(id)?.engine;
    if (!engine) throw new Error('That folder is no longer open.');
    return Reflect.apply(engine[method], engine, args);
  },

  searchSessions: (text: string, options: SearchOptions): Promise<number> => searchSessions(folders(), text, options),

  /** Keeps the overview open until `signal` aborts. */
  openOverview: async (view: OverviewView, signal: AbortSignal): Promise<void> => {
    const home = homedir();
    const feed = new OverviewFeed(folders, { root: folders()[0]?.root ?? home, home, env: process.env }, view, signal);
    overview = feed;
    await whenAborted(signal);
    if (overview === feed) overview = undefined;
    await feed.close();
  },

  askOverview: (query: OverviewQuery): void => overview?.ask(query),

  // These belong to no folder, and a window needs them even with none open.
  installLauncher,
  refreshLauncher: (installation: Installation): void => refreshLauncher(homedir(), installation),
  claimOnce,
};

export type WorkerService = typeof service;

if (!parentPort) throw new Error('This file runs only as a worker thread.');

const connection: Connection = new Connection(
  parentPort,
  (name: keyof WorkerService, ...args: unknown[]): unknown => Reflect.apply(service[name], service, args),
  (error) => tell({ type: 'failure', message: messageOf(error) }),
);

/** A notice that cannot be delivered ends the worker, which the other thread then logs and restarts. */
function tell(notice: WorkerNotice): void {
  void connection.call(notice);
}

subscribe(LOCK_CHANNEL, (event) => tell({ type: 'lock', event: event as LockEvent }));
