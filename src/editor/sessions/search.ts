import * as vscode from 'vscode';
import type { EngineWorker, Hit } from '../../engine/api';
import { messageOf } from '../../base/problem';
import { baseName } from '../../base/text';
import { relativeTime } from '../../base/time';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { isCancellation, notify, withoutIcons } from '../messages';
import type { TimelinePanel } from '../timeline/panel';
import { accepted, sessionItem, setItems } from './pick';
import { targetOf, type Target } from './target';

const TYPING_PAUSE_MS = 200;
const REDRAW_MS = 100;
const HITS_PER_SESSION = 20;
const MOST_HITS = 300;

type Result = vscode.QuickPickItem & { target: Target };

/** A quick pick whose rows stream in. Starting anew, or closing it, cancels the search under way. */
class Results {
  readonly pick = vscode.window.createQuickPick<Result>();
  private running?: AbortController;

  constructor(private readonly title: string) {
    // Snippets are in the order found; the editor's own sorting would shuffle them as they arrive.
    Object.assign(this.pick, { title, keepScrollPosition: true, sortByLabel: false });
  }

  /** `search` may resolve with how many it found, where that is more than it added. */
  start(search: (add: (result: Result) => void, signal: AbortSignal) => Promise<unknown>): void {
    this.cancel();
    const running = (this.running = new AbortController());
    const results: Result[] = [];
    let added = 0;
    let redraw: NodeJS.Timeout | undefined;
    const show = (): void => {
      clearTimeout(redraw);
      redraw = undefined;
      if (!running.signal.aborted) setItems(this.pick, [...results]);
    };
    const add = (result: Result): void => {
      if (++added > MOST_HITS) return;
      results.push(result);
      redraw ??= setTimeout(show, REDRAW_MS);
    };
    this.pick.busy = true;
    void search(add, running.signal)
      .catch((error: unknown) => isCancellation(error) || notify('error', `Baton: ${messageOf(error)}`))
      .then((count) => {
        show();
        if (running.signal.aborted) return;
        this.pick.busy = false;
        const found = typeof count === 'number' ? count : added;
        const shown = found > results.length ? `, ${results.length} shown` : '';
        this.pick.title = `${this.title}: ${found || 'none'} found${shown}`;
      });
  }

  cancel(): void {
    this.running?.abort();
    Object.assign(this.pick, { title: this.title, items: [], busy: false });
  }

  chosen(): Promise<Result | undefined> {
    return accepted(this.pick).finally(() => this.running?.abort());
  }
}

export function searchCommands(
  folders: OpenFolders,
  worker: EngineWorker,
  timeline: TimelinePanel,
): Commands<'search'> {
  /** A click elsewhere closes the list, so the next search starts with the text of one that led nowhere. */
  let unfinished = '';
  return {
    'baton.searchSessions': async () => {
      await folders.ready();
      const results = new Results('Search Sessions');
      results.pick.placeholder = 'Text in any prompt, reply, command, output or note';
      let pause: NodeJS.Timeout | undefined;
      const search = (text: string): void =>
        results.start((add, signal) => {
          const onHit = (hit: Hit): void => add(resultOf(text, hit));
          return worker.searchSessions(text, { onHit, signal, perSession: HITS_PER_SESSION });
        });
      const typed = (text: string): void => {
        unfinished = text;
        clearTimeout(pause);
        results.cancel();
        if (text.trim().length > 1) pause = setTimeout(() => search(text), TYPING_PAUSE_MS);
      };
      results.pick.value = unfinished;
      results.pick.onDidChangeValue(typed);
      typed(unfinished);
      const result = await results.chosen().finally(() => clearTimeout(pause));
      if (!result) return;
      unfinished = '';
      timeline.show(result.target);
    },

    'baton.sessionsForFile': async (argument) => {
      const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
      if (uri?.scheme !== 'file') throw new Error('Open a file of this workspace first.');
      await folders.ready();
      const results = new Results(`Sessions That Changed ${withoutIcons(baseName(uri.fsPath))}`);
      results.start(async (add, signal) => {
        for (const folder of folders.all()) {
          await folder.engine.sessionsThatChanged(
            uri.fsPath,
            (session, entry) =>
              add({
                ...sessionItem({ folder, session }),
                target: targetOf({ folder, session }, { entry: entry.key }),
              }),
            signal,
          );
        }
      });
      const result = await results.chosen();
      if (result) timeline.show(result.target);
    },
  };
}

function resultOf(
  found: string,
  { project: root, sessionKey, entry, checkpoint, snippet, agent, title, kind, at }: Hit,
): Result {
  return {
    label: withoutIcons(snippet),
    detail: withoutIcons([title, agent, kind, at && relativeTime(at, Date.now())].filter(Boolean).join(' · ')),
    alwaysShow: true,
    target: { root, session: sessionKey, entry, checkpoint, found },
  };
}
