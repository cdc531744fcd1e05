import { dirname, join, resolve } from 'node:path';
import { realPath, relativeInside } from '../../disk/paths';
import type { Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import { FileIndex } from '../fileIndex';
import { HeadCache } from '../headCache';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { headOf } from './head';
import { Imports } from './imports';
import { WriterLocks } from './locks';
import { ThreadNames } from './names';
import { ThreadReader } from './reader';
import { readRollout, type Rollout } from './rollout';
import { familiesOf, placeOf, type Family, type RolloutFile } from './threads';

const ROLLOUT = /[\\/]rollout-[^\\/]*\.jsonl(?:\.zst)?$/;
/** Year, month and day. */
const DATE_DEPTH = 3;
/** A rollout is filed under the day its program started, which may be some days before the first prompt. */
const RECENT_DAYS = 7;

export const codexHome = (scope: Scope): string => resolve(scope.variable('CODEX_HOME') ?? join(scope.home, '.codex'));

export class CodexFinder implements Finder {
  private readonly home: string;
  private readonly sessions: string;
  private readonly archive: string;
  private readonly rollouts: FileIndex<Rollout>;
  private readonly names: ThreadNames;
  private readonly locks: WriterLocks;
  private readonly imports: Imports;
  private readonly heads = new HeadCache();
  private families = new Map<string, Family>();
  private quietDays: Set<string> | undefined;
  private skipped: Problem[] = [];
  /** The files that the families were made from. Undefined before the first scan. */
  private grouped: readonly RolloutFile[] | undefined;

  constructor(scope: Scope) {
    // People link these folders to other disks, and a watch on a link sees nothing.
    this.home = realPath(codexHome(scope));
    this.sessions = realPath(join(this.home, 'sessions'));
    this.archive = realPath(join(this.home, 'archived_sessions'));
    this.rollouts = new FileIndex(ROLLOUT, (path, stats) => readRollout(path, stats, scope), placeOf);
    this.names = new ThreadNames(join(this.home, 'session_index.jsonl'));
    this.locks = new WriterLocks(join(this.home, 'thread-writer-locks'));
    this.imports = new Imports(join(this.home, 'external_agent_session_imports.json'));
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const paths = this.grouped && changed;
    await this.rollouts.update(this.sessions, DATE_DEPTH, paths);
    await this.rollouts.update(this.archive, 0, paths);
    if (!paths || paths.some((path) => relativeInside(path, this.names.path) !== undefined)) await this.names.update();
    this.locks.update();
    if (!paths || this.grouped !== this.rollouts.files()) this.regroup();
    const { listed, skipped } = this.imports.sift(this.families.values());
    const heads = listed.map((family) => headOf(family, this.names.get(family.own.value.id), this.locks));
    return {
      sessions: this.heads.reuse(heads),
      looked: [this.sessions, this.archive],
      skipped: [...this.skipped, ...skipped],
      problems: [
        ...this.rollouts.problems(),
        ...this.names.problems(),
        ...this.locks.problems,
        ...this.imports.problems,
      ],
    };
  }

  watchTargets(): WatchTarget[] {
    const ignored = (given: string): boolean => {
      const path = resolve(given);
      return this.isQuietDay(path) || this.isForeign(path);
    };
    const wanted = [this.home, this.names.path, this.imports.path];
    return [
      { folder: this.sessions, depth: DATE_DEPTH, ignored },
      { folder: this.archive, depth: 0, ignored },
      { folder: this.locks.folder, depth: 0 },
      { folder: this.home, depth: 0, ignored: (path) => !wanted.includes(resolve(path)) },
    ];
  }

  reader(head: SessionHead): SessionReader {
    return new ThreadReader(
      () =>
        this.families.get(head.id)?.parts.map(({ file, stretch }) => ({ path: file.path, stretch })) ?? [
          { path: head.file, stretch: { rolloutId: head.id } },
        ],
    );
  }

  private regroup(): void {
    this.grouped = this.rollouts.files();
    const { families, skipped } = familiesOf(this.grouped);
    this.families = new Map(families.map((family) => [family.own.value.id, family]));
    this.skipped = skipped;
    this.quietDays = undefined;
  }

  private isForeign(path: string): boolean {
    const rollout = this.rollouts.get(path);
    return rollout?.cwd !== undefined && !rollout.isOurs;
  }

  /** An old day folder changes only when one of its threads is resumed, so it matters only if one is ours. */
  private isQuietDay(folder: string): boolean {
    if (!this.quietDays) {
      const files = this.rollouts.files().filter(({ path }) => dirname(path) !== this.archive);
      const days = [...new Set(files.map(({ path }) => dirname(path)))].sort();
      this.quietDays = new Set(days.slice(0, -RECENT_DAYS).filter((day) => /\d{4}[\\/]\d\d[\\/]\d\d$/.test(day)));
      for (const { path } of files) if (!this.isForeign(path)) this.quietDays.delete(dirname(path));
    }
    return this.quietDays.has(folder);
  }
}
