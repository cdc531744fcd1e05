import type { Stats } from 'node:fs';
import { pacer } from '../disk/pace';
import { listFolder, signatureOf, statIfPresent } from '../disk/read';
import { relativeInside } from '../disk/paths';
import { problemFrom, type Problem } from '../session/problem';
import { join, sep } from 'node:path';

export interface Indexed<T> {
  path: string;
  signature: string;
  value: T;
}

/** What was made of each transcript below some folders, kept until the file changes. */
export class FileIndex<T> {
  private readonly known = new Map<string, Indexed<T>>();
  private readonly failures = new Map<string, Problem>();

  /** `load` gives undefined for a file that has just gone. `previous` is its last result for that file. */
  constructor(
    private readonly wanted: RegExp,
    private readonly load: (path: string, stats: Stats, previous: T | undefined) => Promise<T | undefined>,
  ) {}

  files(): Indexed<T>[] {
    return [...this.known.values()];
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
      if (value === undefined) this.known.delete(path);
      else this.known.set(path, { path, signature, value });
    } catch (error) {
      // What was known stays: the file may only be half written.
      this.failures.set(path, problemFrom(error, path));
    }
  }
}
