import { dirname } from 'node:path';
import type { SessionHead } from '../../session/session';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { TraceLog } from './traceLog';

export class AttributionFinder implements Finder {
  private readonly logs: TraceLog[];
  private last: Scan | undefined;

  constructor(scope: Scope) {
    this.logs = scope.checkouts.map((checkout) => new TraceLog(checkout));
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const due = this.logs.filter(({ path }) => !this.last || (changed?.some((each) => path.startsWith(each)) ?? true));
    if (this.last && due.length === 0) return this.last;
    for (const log of due) await log.update();
    const heads = new Map<string, SessionHead>();
    for (const session of this.logs.flatMap(({ contents }) => [...contents.sessions.values()])) {
      // A committed file is in every worktree. The copy that goes furthest counts.
      const head = session.head();
      if (head.updatedAt > (heads.get(head.id)?.updatedAt ?? '')) heads.set(head.id, head);
    }
    return (this.last = {
      sessions: [...heads.values()],
      looked: this.logs.map(({ path }) => path),
      skipped: [],
      problems: this.logs.flatMap(({ contents, failure }) => contents.damage.concat(failure ?? [])),
    });
  }

  watchTargets(): WatchTarget[] {
    return this.logs.map(({ path }) => ({ folder: dirname(path), depth: 0 }));
  }

  reader({ id, file }: SessionHead): SessionReader {
    const log = this.logs.find(({ path }) => path === file);
    let given = { from: log?.contents, entries: 0, damage: 0 };
    return {
      async read(sink, signal) {
        if (!log) return;
        await log.update();
        signal?.throwIfAborted();
        const { contents, failure } = log;
        if (given.from !== contents && given.entries + given.damage > 0) sink.reset();
        if (given.from !== contents) given = { from: contents, entries: 0, damage: 0 };
        const entries = contents.sessions.get(id)?.entries ?? [];
        for (const entry of entries.slice(given.entries)) sink.entry(entry);
        // A damaged line may have been any session's.
        for (const problem of contents.damage.slice(given.damage).concat(failure ?? [])) sink.problem(problem);
        given = { from: contents, entries: entries.length, damage: contents.damage.length };
      },
    };
  }
}
