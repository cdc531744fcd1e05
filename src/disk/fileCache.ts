import type { Stats } from 'node:fs';
import { signatureOf, statIfPresent } from './read';

/** Remembers what was made of each file until the file changes. */
export class FileCache<T> {
  private readonly known = new Map<string, { signature: string; value: T }>();

  /** `previous` is the last result for that file, to fall back on when it is caught half written. */
  constructor(private readonly load: (path: string, stats: Stats, previous: T | undefined) => T) {}

  /** Undefined where the file is missing. */
  get(path: string): T | undefined {
    const stats = statIfPresent(path);
    if (!stats) {
      this.known.delete(path);
      return undefined;
    }
    const signature = signatureOf(stats);
    const known = this.known.get(path);
    if (known?.signature === signature) return known.value;
    const value = this.load(path, stats, known?.value);
    this.known.set(path, { signature, value });
    return value;
  }
}
