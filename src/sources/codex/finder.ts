import { dirname, join, resolve } from 'node:path';
import { realPath, relativeInside } from '../../disk/paths';
import type { Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import { clip } from '../../session/text';
import { latest } from '../../session/time';
import { FileIndex } from '../fileIndex';
import { HeadCache } from '../headCache';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { TranscriptReader, type TranscriptFile } from '../transcriptReader';
import { CompressedFollower, isCompressed } from './compressed';
import { WriterLocks } from './locks';
import { ThreadNames } from './names';
import { rolloutParser, type Stretch } from './parser';
import { readRollout, type Rollout } from './rollout';
import { familiesOf, placeOf, type Family, type RolloutFile } from './threads';

const ROLLOUT = /[\\/]rollout-[^\\/]*\.jsonl(?:\.zst)?$/;
/** Year, month and day. */
const DATE_DEPTH = 3;
/** A rollout is filed under the day its program started, which may be some days before the first prompt. */
const RECENT_DAYS = 7;
const DETAIL_CHARS = 2000;

export const codexHome = (scope: Scope): string => resolve(scope.variable('CODEX_HOME') ?? join(scope.home, '.codex'));

export class CodexFinder implements Finder {
  private readonly home: string;
  private readonly sessions: string;
  private readonly archive: string;
  private readonly rollouts: FileIndex<Rollout>;
  private readonly names: ThreadNames;
  private readonly locks: WriterLocks;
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
  }

  async scan(changed?: readonly string[]): Promise<Scan> {
    const paths = this.grouped && changed;
    await this.rollouts.update(this.sessions, DATE_DEPTH, paths);
    await this.rollouts.update(this.archive, 0, paths);
    if (!paths || paths.some((path) => relativeInside(path, this.names.path) !== undefined)) await this.names.update();
    this.locks.update();
    if (!paths || this.grouped !== this.rollouts.files()) this.regroup();
    return {
      sessions: this.heads.reuse([...this.families.values()].map((family) => this.headOf(family))),
      looked: [this.sessions, this.archive],
      skipped: this.skipped,
      problems: [...this.rollouts.problems(), ...this.names.problems(), ...this.locks.problems],
    };
  }

  watchTargets(): WatchTarget[] {
    const ignored = (given: string): boolean => {
      const path = resolve(given);
      return this.isQuietDay(path) || this.isForeign(path);
    };
    return [
      { folder: this.sessions, depth: DATE_DEPTH, ignored },
      { folder: this.archive, depth: 0, ignored },
      { folder: this.locks.folder, depth: 0 },
      { folder: this.home, depth: 0, ignored: (path) => ![this.home, this.names.path].includes(resolve(path)) },
    ];
  }

  reader(head: SessionHead): SessionReader {
    // The files are looked up on each read, as Codex moves a rollout when it archives or compresses it.
    return new TranscriptReader(
      () =>
        this.families.get(head.id)?.parts.map(({ file, stretch }) => transcript(file.path, stretch)) ?? [
          transcript(head.file, { threadId: head.id }),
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

  private headOf({ own, parts, problems }: Family): SessionHead {
    const { id, cwd = '', startedAt, firstPrompt, progress, stop } = own.value;
    const inherited = parts.find(({ file, stretch }) => !stretch.isSubagent && file.value.firstPrompt !== null)?.file;
    const subagents = parts.filter(({ stretch }) => stretch.isSubagent).map(({ file }) => file);
    const updatedAt = latest(own.value.updatedAt, ...subagents.map(({ value }) => value.updatedAt));
    const detail = progress.detail && clip(progress.detail, DETAIL_CHARS);
    return {
      source: 'codex',
      id,
      agent: 'codex',
      // A fork has its parent's first prompt, so its own tells the two apart.
      title: this.names.get(id) ?? (own.value.base ? firstPrompt : null),
      firstPrompt: inherited?.value.firstPrompt ?? null,
      cwd,
      startedAt,
      updatedAt,
      liveness: { turn: progress.turn, presence: this.locks.presenceOf(own.value), seenAt: updatedAt, detail },
      stop,
      file: own.path,
      revision: parts.map(({ file, stretch }) => stretch.endOrdinal ?? file.signature).join(),
      problems,
    };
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

const transcript = (path: string, stretch: Stretch): TranscriptFile => ({
  path,
  createParser: () => rolloutParser(stretch),
  ...(isCompressed(path) && { createFollower: () => new CompressedFollower(path) }),
});
