import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../disk/digest';
import type { ReadOutcome } from '../../disk/jsonLines';
import { pacer } from '../../disk/pace';
import type { Entry } from '../../model/entry';
import type { Problem } from '../../base/problem';
import type { EntrySink, SessionReader } from '../source';

/** A session's files as they are now. `contents` is called only when the revision is new. */
export interface Loaded {
  revision: string;
  contents(): { entries: readonly Entry[]; problems: readonly Problem[] };
}

/**
 * Reads a session that its tool rewrites whole. It gives out what was added, and stops if anything else changed. The
 * catalog keeps the parsed files, so the reader that takes its place parses nothing again.
 */
export class DocumentReader implements SessionReader {
  private revision: string | undefined;
  private readonly given = { entries: new Array<Entry>(), problems: new Array<Problem>() };

  constructor(private readonly load: () => Loaded | Promise<Loaded>) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const { given } = this;
    const pace = pacer(signal);
    await pace();
    const loaded = await this.load();
    if (loaded.revision === this.revision) return 'current';
    this.revision = undefined;
    const { entries, problems } = loaded.contents();
    if (!startsWith(entries, given.entries) || !startsWith(problems, given.problems)) return 'rewritten';
    for (const entry of entries.slice(given.entries.length)) {
      given.entries.push(entry);
      sink.entry(entry);
      await pace();
    }
    for (const problem of problems.slice(given.problems.length)) {
      given.problems.push(problem);
      sink.problem(problem);
    }
    this.revision = loaded.revision;
    return 'current';
  }
}

const startsWith = (items: readonly object[], start: readonly object[]): boolean =>
  start.every((item, index) => item === items[index] || isDeepStrictEqual(item, items[index]));

/** Makes keys that outlast a rewrite: a digest of what identifies an entry, and a number where that repeats. */
export function keyMaker(): (...identity: (string | null | undefined)[]) => string {
  const seen = new Map<string, number>();
  return (...identity) => {
    const key = digest(identity.join('\0'));
    const before = seen.get(key) ?? 0;
    seen.set(key, before + 1);
    return before === 0 ? key : `${key}-${before}`;
  };
}
