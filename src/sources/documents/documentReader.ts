import { digest } from '../../disk/digest';
import { pacer } from '../../disk/pace';
import type { Entry } from '../../session/entry';
import type { Problem } from '../../session/problem';
import type { EntrySink, SessionReader } from '../source';

/** A session's files as they are now. `contents` is called only when the revision is new. */
export type DocumentLoader = () => { revision: string; contents(): { entries: Entry[]; problems: Problem[] } };

/** Reads a session that its tool rewrites whole: it gives out what was added, and starts over if anything else changed. */
export class DocumentReader implements SessionReader {
  private revision: string | undefined;
  /** Digests of what the sink has been given. */
  private given = { entries: [] as string[], problems: [] as string[] };

  constructor(private readonly load: DocumentLoader) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<void> {
    const pace = pacer(signal);
    await pace();
    const loaded = this.load();
    if (loaded.revision === this.revision) return;
    this.revision = undefined;
    const { entries, problems } = loaded.contents();
    if (!startsWith(entries, this.given.entries) || !startsWith(problems, this.given.problems)) {
      this.given = { entries: [], problems: [] };
      sink.reset();
    }
    for (const entry of entries.slice(this.given.entries.length)) {
      this.given.entries.push(digestOf(entry));
      sink.entry(entry);
      await pace();
    }
    for (const problem of problems.slice(this.given.problems.length)) {
      this.given.problems.push(digestOf(problem));
      sink.problem(problem);
    }
    this.revision = loaded.revision;
  }
}

const digestOf = (item: object): string => digest(JSON.stringify(item));

const startsWith = (items: readonly object[], digests: readonly string[]): boolean =>
  items.length >= digests.length && items.slice(0, digests.length).every((item, at) => digestOf(item) === digests[at]);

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
