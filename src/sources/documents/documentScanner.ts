import { sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pacer } from '../../disk/pace';
import { problemFrom, type Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import type { Scan } from '../source';

/** What one file or folder turned out to be. */
export interface Verdict {
  head?: SessionHead;
  /** Why it is passed over. */
  skipped?: string;
  problems?: Problem[];
  /** Look again at the next scan, changed or not. */
  unsettled?: boolean;
}

/** A folder to look in, and how to list the candidates there. Listing may throw. */
export interface Shelf<Place> {
  folder: string;
  list(): Place[];
}

/** Scans for sessions that are whole documents, examining again only what has changed. */
export class DocumentScanner<Place extends { path: string }> {
  private known = new Map<string, { place: Place; verdict: Verdict }>();

  constructor(private readonly examine: (place: Place) => Verdict) {}

  async scan(shelves: readonly Shelf<Place>[], changed?: readonly string[]): Promise<Scan> {
    const pace = pacer();
    const scan: Scan = { sessions: [], looked: shelves.map(({ folder }) => folder), skipped: [], problems: [] };
    const found: typeof this.known = new Map();
    for (const place of shelves.flatMap((shelf) => placesOn(shelf, scan.problems))) {
      const verdict = this.verdictOn(place, changed);
      found.set(place.path, { place, verdict });
      if (verdict.head) scan.sessions.push(verdict.head);
      if (verdict.skipped) scan.skipped.push({ file: place.path, cause: verdict.skipped });
      scan.problems.push(...(verdict.problems ?? []));
      await pace();
    }
    this.known = found;
    return withoutCopies(scan);
  }

  private verdictOn(place: Place, changed: readonly string[] | undefined): Verdict {
    const before = this.known.get(place.path);
    const touched = changed?.some((path) => holds(path, place.path) || holds(place.path, path)) ?? true;
    if (before && !touched && !before.verdict.unsettled && isDeepStrictEqual(before.place, place))
      return before.verdict;
    try {
      const verdict = this.examine(place);
      return isDeepStrictEqual(before?.verdict.head, verdict.head)
        ? { ...verdict, head: before?.verdict.head }
        : verdict;
    } catch (error) {
      return { problems: [problemFrom(error, place.path)] };
    }
  }
}

const holds = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);

function placesOn<Place>(shelf: Shelf<Place>, problems: Problem[]): Place[] {
  try {
    return shelf.list();
  } catch (error) {
    problems.push(problemFrom(error, shelf.folder));
    return [];
  }
}

/** A store that was copied holds the same ids. The newest copy counts, and of equals the first found. */
function withoutCopies(scan: Scan): Scan {
  const kept = new Map<string, SessionHead>();
  for (const head of scan.sessions.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt))) {
    const original = kept.get(head.id);
    if (original) scan.skipped.push({ file: head.file, cause: `it is a copy of ${original.file}` });
    else kept.set(head.id, head);
  }
  return { ...scan, sessions: [...kept.values()] };
}
