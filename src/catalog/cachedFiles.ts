import type { Dirent, Stats } from 'node:fs';
import { dirname, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import { databaseFiles, NoSqliteError, signatureOfDatabase, withDatabase } from '../disk/database';
import { listFolder, signatureOf, statIfPresent } from '../disk/read';
import { problemFrom, type Problem } from '../base/problem';
import type { FileKind, Files, KnownFile, Query } from '../sources/files';
import type { SavedIndex } from './savedIndex';

const KEPT_LARGE_FILES = 16;
/** A file that changed within this time can change again and keep its timestamps, so its result is not saved yet. */
const CLOCK_GRAIN_MS = 20;
/** A commit is written to the log before readers can see it, so an answer given this soon after may still lack it. */
const COMMIT_MS = 1000;

interface QueryAnswer<T> {
  signature: string;
  value: T;
  /** From this time on the database is asked once more, even if it looks the same. */
  expiresAt: number;
}

interface Answer<T> {
  value?: T;
  failure?: Problem;
}

/** The result of reading one file, with the stats that the file had then. */
interface Result<T> {
  stats: Stats;
  known?: KnownFile<T>;
  failure?: Problem;
}

type Results<T> = Pick<Map<string, Result<T>>, 'get' | 'delete'> & { set(path: string, result: Result<T>): unknown };

/** The one cache of other tools' files. It believes what it has seen until it is told of a change. */
export class CachedFiles implements Files {
  private readonly listings = new Map<string, Answer<Dirent[]>>();
  private readonly stats = new Map<string, Answer<Stats>>();
  private readonly results = new Map<object, Results<unknown>>();
  private readonly answers = new WeakMap<object, Map<string, QueryAnswer<unknown>>>();

  constructor(private readonly index: SavedIndex) {}

  list(folder: string, problems: Problem[]): readonly Dirent[] {
    return remembered(this.listings, folder, listFolder, problems) ?? [];
  }

  stat(path: string, problems: Problem[]): Stats | undefined {
    return remembered(this.stats, path, statIfPresent, problems);
  }

  read<T>(kind: FileKind<T, T | undefined>, path: string, problems: Problem[]): KnownFile<T> | undefined {
    const stats = this.statsToRead(kind, path, problems);
    if (stats) {
      try {
        this.keep(kind, path, stats, kind.read(path, stats, this.previous(kind, path)));
      } catch (error) {
        this.keepFailure(kind, path, stats, error);
      }
    }
    return this.answer(kind, path, problems);
  }

  async readAsync<T>(
    kind: FileKind<T, Promise<T | undefined>>,
    path: string,
    problems: Problem[],
  ): Promise<KnownFile<T> | undefined> {
    const stats = this.statsToRead(kind, path, problems);
    if (stats) {
      try {
        this.keep(kind, path, stats, await kind.read(path, stats, this.previous(kind, path)));
      } catch (error) {
        this.keepFailure(kind, path, stats, error);
      }
    }
    return this.answer(kind, path, problems);
  }

  query<T, Wanted>(
    query: Query<T, Wanted>,
    path: string,
    report: Parameters<Files['query']>[2],
    wanted?: Wanted,
  ): T | undefined {
    const { problems, skipped } = report;
    const answers = this.answers.get(query) ?? new Map<string, QueryAnswer<unknown>>();
    this.answers.set(query, answers);
    const stats = databaseFiles(path).map((file) => this.stat(file, problems));
    if (!stats[0]) return undefined;
    const signature = JSON.stringify([signatureOfDatabase(stats), wanted]);
    const previous = answers.get(path) as QueryAnswer<T> | undefined;
    const now = Date.now();
    if (previous?.signature === signature && now < previous.expiresAt) return previous.value;
    const isSettled = stats.every((one) => Math.abs(now - (one?.mtimeMs ?? 0)) >= COMMIT_MS);
    try {
      const value = withDatabase(path, (database) => query(database, previous?.value, wanted as Wanted));
      answers.set(path, { signature, value, expiresAt: isSettled ? Infinity : now + COMMIT_MS });
      return value;
    } catch (error) {
      const problem = problemFrom(error, path);
      (error instanceof NoSqliteError ? skipped : problems).push(problem);
      if (!previous) report.unread ??= problem;
      return previous?.value;
    }
  }

  doubt(path: string): void {
    this.stats.delete(path);
    this.listings.delete(path);
  }

  /** Drops the cached stats and listings that changes to `paths` may affect. Without `paths`, it drops them all. */
  noteChanges(paths?: readonly string[]): void {
    if (!paths) {
      this.stats.clear();
      this.listings.clear();
    }
    for (const path of paths ?? []) {
      // Tools keep a transcript's companions, such as its sub-agents, in a folder of the same name.
      const folder = path.replace(/\.jsonl$/, '');
      const holdsMore = this.listings.has(folder) || this.stats.get(folder)?.value?.isDirectory() === true;
      if (holdsMore || !this.stats.has(path)) this.doubtBelow(folder);
      this.doubt(folder);
      for (let above = path; dirname(above) !== above; above = dirname(above)) this.doubt(above);
    }
  }

  /** Whether a file is no longer as it was last seen. It changes nothing that is remembered. */
  hasChanged(path: string): boolean {
    const now = remembered(new Map<string, Answer<Stats>>(), path, statIfPresent, []);
    return this.stats.has(path) && signatureOf(now) !== signatureOf(this.stats.get(path)?.value);
  }

  private doubtBelow(folder: string): void {
    const prefix = folder + sep;
    for (const answers of [this.stats, this.listings]) {
      for (const path of answers.keys()) if (path.startsWith(prefix)) answers.delete(path);
    }
  }

  /** Undefined where there is nothing to read: the file is missing, or memory or the index has its result. */
  private statsToRead<T>(kind: FileKind<T, unknown>, path: string, problems: Problem[]): Stats | undefined {
    const results = this.resultsOf(kind);
    const stats = this.stat(path, problems);
    const result = results.get(path);
    if (!stats) results.delete(path);
    if (!stats || result?.stats === stats) return undefined;
    const signature = signatureOf(stats);
    if (result && !result.failure && !kind.cheap && signatureOf(result.stats) === signature) {
      result.stats = stats;
      return undefined;
    }
    const saved = kind.savedAs === undefined ? undefined : this.index.get(kind.savedAs, path, signature);
    if (saved === undefined) return stats;
    results.set(path, { stats, known: { path, stats, signature, value: saved as T } });
    return undefined;
  }

  private keep<T>(kind: FileKind<T, unknown>, path: string, stats: Stats, value: T | undefined): void {
    const signature = signatureOf(stats);
    // A result that built on an earlier one could differ from a fresh read, which the index must never do.
    const isFresh = this.previous(kind, path) === undefined;
    const isSettled = Date.now() - stats.ctimeMs > CLOCK_GRAIN_MS;
    if (kind.savedAs !== undefined && isFresh && isSettled) this.index.set(kind.savedAs, path, signature, value);
    this.resultsOf(kind).set(path, {
      stats,
      known: value === undefined ? undefined : { path, stats, signature, value },
    });
  }

  private keepFailure<T>(kind: FileKind<T, unknown>, path: string, stats: Stats, error: unknown): void {
    const results = this.resultsOf(kind);
    results.set(path, { stats, known: results.get(path)?.known, failure: problemFrom(error, path) });
  }

  private previous<T>(kind: FileKind<T, unknown>, path: string): T | undefined {
    return this.resultsOf(kind).get(path)?.known?.value;
  }

  private answer<T>(kind: FileKind<T, unknown>, path: string, problems: Problem[]): KnownFile<T> | undefined {
    const result = this.resultsOf(kind).get(path);
    if (result?.failure) problems.push(result.failure);
    return result?.known;
  }

  private resultsOf<T>(kind: FileKind<T, unknown>): Results<T> {
    let results = this.results.get(kind);
    if (!results) {
      results = kind.large
        ? new LRUCache<string, Result<unknown>>({ max: KEPT_LARGE_FILES })
        : new Map<string, Result<unknown>>();
      this.results.set(kind, results);
    }
    return results as Results<T>;
  }
}

function remembered<T>(
  answers: Map<string, Answer<T>>,
  path: string,
  look: (path: string) => T | undefined,
  problems: Problem[],
): T | undefined {
  let answer = answers.get(path);
  if (!answer) {
    try {
      answer = { value: look(path) };
    } catch (error) {
      answer = { failure: problemFrom(error, path) };
    }
    answers.set(path, answer);
  }
  if (answer.failure) problems.push(answer.failure);
  return answer.value;
}
