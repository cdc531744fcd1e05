import { join } from 'node:path';
import { cacheFolder } from '../disk/cacheFolder';
import { relativeInside } from '../disk/paths';
import { problemFrom, type Problem } from '../base/problem';
import { foldersOf, type SessionHead } from '../model/session';
import type { Scope } from '../sources/scope';
import {
  inAnotherProject,
  type Found,
  type FoundSession,
  type SessionReader,
  type Source,
  type WatchTarget,
} from '../sources/source';
import { CachedFiles } from './cachedFiles';
import { SavedIndex } from './savedIndex';
import { removeFilters } from './searchFolders';

export interface SourceReport extends Found {
  source: Source;
}

const NOTHING: Found = { sessions: [], looked: [], skipped: [], problems: [], watch: [] };

/**
 * Every tool's sessions, each once. The sources only say what their files mean. The catalog caches those files, keeps to
 * the projects that its scope asks for, and hands out the same head for as long as a session is unchanged.
 */
export class Catalog {
  readonly index: SavedIndex;
  readonly files: CachedFiles;
  private readonly found = new Map<string, Found>();
  /** By source and id, with the text that tells whether a head has changed. */
  private readonly heads = new Map<string, Map<string, { head: FoundSession; json: string }>>();

  /** A catalog of one project can take its `reports` for some sources from a `parent` of all projects. */
  constructor(
    public scope: Scope,
    private readonly sources: readonly Source[],
    private readonly parent?: { catalog: Catalog; sessions: readonly FoundSession[] },
  ) {
    this.index =
      parent?.catalog.index ??
      new SavedIndex(join(cacheFolder(scope), 'index'), (paths) => removeFilters(scope, paths));
    this.files = parent?.catalog.files ?? new CachedFiles(this.index);
  }

  /** With `changed`, only the sources that watch those paths look again, and only at those paths. */
  async scan(changed?: readonly string[]): Promise<void> {
    if (!this.parent) this.files.noteChanges(changed);
    for (const source of this.sources) {
      const before = this.found.get(source.id);
      if (before && changed && !changed.some((path) => isWatched(path, before.watch))) continue;
      this.found.set(source.id, this.sorted(source, await this.find(source)));
    }
    // A process with a `focus` is a hook or has a user waiting for one answer, so it skips the sweep of the index.
    if (!this.parent) this.index.save(this.scope.focus === undefined);
  }

  reports(): SourceReport[] {
    return this.sources.map((source) => ({ source, ...(this.found.get(source.id) ?? NOTHING) }));
  }

  sessions(): FoundSession[] {
    return this.reports().flatMap((report) => report.sessions);
  }

  /** Undefined for a session that no source has. The reader follows the session as later scans find it. */
  reader({ source: sourceId, id }: SessionHead): SessionReader | undefined {
    const latest = (): FoundSession | undefined => this.heads.get(sourceId)?.get(id)?.head;
    const first = latest();
    const source = this.sources.find((candidate) => candidate.id === sourceId);
    return first && source?.reader(() => latest() ?? first, this.files);
  }

  private async find(source: Source): Promise<Found> {
    if (this.parent?.catalog.sources.includes(source) && !source.guessesFolders) {
      const { catalog, sessions } = this.parent;
      // The scan of all projects does not know where this one used to be.
      const candidates = this.scope.former.length > 0 ? (catalog.found.get(source.id)?.sessions ?? []) : [];
      const ours = candidates.filter((head) => foldersOf(head).some((folder) => this.scope.includes(folder)));
      return { ...NOTHING, sessions: [...new Set([...sessions.filter((head) => head.source === source.id), ...ours])] };
    }
    try {
      return await source.find(this.scope, this.files);
    } catch (error) {
      return { ...NOTHING, watch: this.found.get(source.id)?.watch ?? [], problems: [problemFrom(error, source.id)] };
    }
  }

  /** Sets aside other projects' sessions, and all but the newest of those that share an id. */
  private sorted(source: Source, found: Found): Found {
    const skipped: Problem[] = [...found.skipped];
    const newest = new Map<string, FoundSession>();
    for (const head of found.sessions) {
      const twin = newest.get(head.id);
      const isOurs = this.parent !== undefined || foldersOf(head).some((folder) => this.scope.includes(folder));
      if (!isOurs) skipped.push(inAnotherProject(head.file, head.cwd));
      else if (!twin) newest.set(head.id, head);
      else {
        const [older, newer] = head.updatedAt > twin.updatedAt ? [twin, head] : [head, twin];
        newest.set(head.id, newer);
        skipped.push({ file: older.file, cause: `the same session goes on in ${newer.file}` });
      }
    }
    const before = this.heads.get(source.id);
    const heads = new Map<string, { head: FoundSession; json: string }>();
    for (const [id, head] of newest) {
      const json = JSON.stringify(head);
      const known = before?.get(id);
      heads.set(id, known?.json === json ? known : { head, json });
    }
    this.heads.set(source.id, heads);
    return { ...found, sessions: Array.from(heads.values(), ({ head }) => head), skipped };
  }
}

/** Whether a path lies in one of the targets, or is a folder above one. */
export const isWatched = (path: string, targets: readonly WatchTarget[]): boolean =>
  targets.some(
    ({ folder }) => relativeInside(path, folder) !== undefined || relativeInside(folder, path) !== undefined,
  );
