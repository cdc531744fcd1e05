import { once } from 'node:events';
import type { FileRef, InspectQuery, ListQuery } from '../../webview/protocol';
import type { Workspace } from '../../catalog/workspace';
import { engineOf, type Engine } from '../engine';
import { bind, type Methods } from '../lookup';
import { FolderWatch, type Policy, type WatchListener } from './folderWatch';
import { Presenter, type Reveal, type TimelineView } from './presenter';

/** What runs for as long as an editor has a folder open: the watch, and the timeline that it may show. */
interface Live {
  workspace: Workspace;
  watch?: FolderWatch;
  /** By session key. */
  presenters: Map<string, Presenter>;
}

export async function whenAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

function watchOf({ watch }: Live): FolderWatch {
  if (!watch) throw new Error('This folder is not being watched.');
  return watch;
}

/** A question about a timeline that has closed in the meantime gets no answer. */
const onTimeline =
  <Args extends unknown[], Result>(ask: (presenter: Presenter, ...args: Args) => Result) =>
  ({ presenters }: Live, key: string, ...args: Args): Result | undefined => {
    const presenter = presenters.get(key);
    return presenter && ask(presenter, ...args);
  };

const LIVE_ACTIONS = {
  /** Reads the sessions and follows them until `signal` aborts. It then resolves once a write under way is done. */
  async watch(live: Live, policy: Policy, listener: WatchListener, signal: AbortSignal): Promise<void> {
    const watch = new FolderWatch(live.workspace, policy, listener, signal);
    live.watch = watch;
    await whenAborted(signal);
    await watch.close();
  },

  setPolicy: (live: Live, policy: Policy): void => watchOf(live).setPolicy(policy),

  /** Keeps a session's timeline open until `signal` aborts. The answers to the methods below go to `view`. */
  async openTimeline(live: Live, key: string, view: TimelineView, signal: AbortSignal): Promise<void> {
    const presenter = new Presenter(live.workspace, watchOf(live), key, view, signal);
    live.presenters.set(key, presenter);
    await whenAborted(signal);
    presenter.forgetPage();
    if (live.presenters.get(key) === presenter) live.presenters.delete(key);
  },

  refreshTimeline: onTimeline((presenter: Presenter) => presenter.refresh()),
  forgetPage: onTimeline((presenter: Presenter) => presenter.forgetPage()),
  listRows: onTimeline((presenter: Presenter, query: ListQuery) => presenter.list(query)),
  inspect: onTimeline((presenter: Presenter, query: InspectQuery) => presenter.inspect(query)),
  revealRow: onTimeline((presenter: Presenter, reveal: Reveal) => presenter.reveal(reveal)),
  fileAt: onTimeline((presenter: Presenter, ref: FileRef) => presenter.fileAt(ref)),
  textAt: onTimeline((presenter: Presenter, row: string) => presenter.textAt(row)),
  isChangedBy: onTimeline((presenter: Presenter, checkpoint: string | undefined, path: string) =>
    presenter.isChangedBy(checkpoint, path),
  ),
};

/** The engine, plus the methods that need a long-running process: the watch and the timeline. */
export type LiveEngine = Engine & Methods<typeof LIVE_ACTIONS>;

export function liveEngineOf(workspace: Workspace): LiveEngine {
  const live: Live = { workspace, presenters: new Map() };
  return { ...engineOf(workspace), ...bind(live, LIVE_ACTIONS) };
}
