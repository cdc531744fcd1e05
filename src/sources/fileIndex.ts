import type { Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pacer } from '../disk/pace';
import { listFolder, signatureOf, statIfPresent } from '../disk/read';
import { relativeInside } from '../disk/paths';
import { problemFrom, type Problem } from '../session/problem';

/** Why a transcript that is not empty gave nothing at all. */
export const NO_RECORDS = 'none of its lines is a JSON object, so it is not JSON Lines';

/** One file. The object stays the same while the file only grows, so whatever holds it stays current. */
export interface Indexed<T> {
  path: string;
  signature: string;
  value: T;
}

/** What was made of each transcript below some folders, kept until the file changes. */
export class FileIndex<T> {
  private readonly known = new Map<string, Indexed<T>>();
  private listed: Indexed<T>[] | undefined;
  private readonly failures = new Map<string, Problem>();

  /**
   * `load` gives undefined for a file that has just gone; `previous` is its last result for that file.
   * `placeOf` gives the values that decide which session a file belongs to.
   */
  constructor(
    private readonly wanted: RegExp,
    private readonly load: (path: string, stats: Stats, previous: T | undefined) => Promise<T | undefined>,
    private readonly placeOf: (value: T) => unknown[],
  ) {}

  /** The same array until a file comes, goes or changes its place, so that an append needs no regrouping. */
  files(): readonly Indexed<T>[] {
    return (this.listed ??= [...this.known.values()]);
  }

  get(path: string): T | undefined {
    return this.known.get(path)?.value;
  }

  /** The files and folders that could not be read. */
  problems(): Problem[] {
    return [...this.failures.values()];
  }

  /** Looks at `folder` and `depth` levels of folders below it; with `changed`, only at those paths in it. */
  async update(folder: string, depth: number, changed?: readonly string[]): Promise<void> {
    const pace = pacer();
    const whole = !changed || changed.some((path) => relativeInside(path, folder) !== undefined);
    for (const start of whole ? [folder] : new Set(changed)) {
      const below = relativeInside(folder, start)?.split('/').filter(Boolean);
      if (!below || below.length > depth + 1) continue;
      const path = join(folder, ...below);
      const unseen = new Set(this.wanted.test(path) ? [] : this.knownAt(path));
      for (const file of this.walk(path, depth - below.length)) {
        unseen.delete(file);
        await this.refresh(file);
        await pace();
      }
      for (const file of unseen) await this.refresh(file);
    }
  }

  private forget(path: string): void {
    if (this.known.delete(path)) this.listed = undefined;
  }

  private knownAt(folder: string): string[] {
    return [...this.known.keys(), ...this.failures.keys()].filter((path) => path.startsWith(folder + sep));
  }

  private *walk(path: string, depth: number): Generator<string> {
    if (this.wanted.test(path)) yield path;
    else if (depth >= 0) for (const name of this.namesIn(path)) yield* this.walk(join(path, name), depth - 1);
  }

  private namesIn(folder: string): string[] {
    this.failures.delete(folder);
    try {
      return listFolder(folder).map(({ name }) => name);
    } catch (error) {
      this.failures.set(folder, problemFrom(error, folder));
      return [];
    }
  }

  private async refresh(path: string): Promise<void> {
    const known = this.known.get(path);
    try {
      const stats = statIfPresent(path);
      const signature = signatureOf(stats);
      if (stats?.isDirectory() && !this.wanted.test(path)) return;
      this.failures.delete(path);
      if (known?.signature === signature) return;
      const value = stats && (await this.load(path, stats, known?.value));
      if (value === undefined) this.forget(path);
      else if (known && isDeepStrictEqual(this.placeOf(known.value), this.placeOf(value))) {
        Object.assign(known, { signature, value });
      } else {
        this.known.set(path, { path, signature, value });
        this.listed = undefined;
      }
    } catch (error) {
      // What was known stays: the file may only be half written.
      this.failures.set(path, problemFrom(error, path));
    }
  }
}
