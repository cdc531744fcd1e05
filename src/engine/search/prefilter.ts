import { extname, join } from 'node:path';
import { realPath } from '../../disk/paths';
import { isUtf16, openFile, statIfPresent } from '../../disk/read';
import { remove } from '../../disk/write';
import { attempt, problemFrom, type Problem } from '../../base/problem';
import type { Session } from '../../model/session';
import { sourceById } from '../../sources';
import { ADDED_WORDS } from '../../sources/addedWords';
import { hasBriefings } from '../../catalog/briefingFolders';
import type { Workspace } from '../../catalog/workspace';
import { coveredBytes, coversAll, mayHold, readFilter, type Filter } from './filter';
import { filterFolder, filterName, filtersIn } from '../../catalog/searchFolders';
import { folded, holdsAny, needleFor, piecesOf, tokensOf, type Needle } from './needle';

const PLAIN_TEXT = ['.jsonl', '.json'];
/** Scanning a smaller file costs no more than reading its filter. */
const LEAST_INDEXED_BYTES = 64 * 1024;
/** Each token can cost a pass over the bytes. */
const MOST_TOKENS = 6;
/**
 * Every prompt that points to a briefing holds this word. While briefings exist, a file with it is not ruled out,
 * because the prompt's entry gains what the user added to the briefing, which is not in the transcript.
 */
const HANDOFF = 'handoff';

/** What the index says of one file. */
interface Lookup {
  path: string;
  filter?: Filter;
  /** The filter covers the bytes before this. It is infinite where the filter covers them all. */
  covered: number;
}

/** Rules out the sessions of one workspace whose bytes cannot hold a query, which spares parsing them. */
export class Prefilter {
  /** The files that the index lacks, with how many of their bytes. */
  readonly unindexed = new Map<string, number>();
  /** What went wrong with the index. It costs time and never an answer. */
  readonly problems: Problem[] = [];
  private readonly folder: string;
  private readonly filters: Set<string>;
  private readonly needles: Needle[];
  private readonly needlesByFolder = new Map<string, Needle[]>();
  private readonly handoff: Needle[];

  constructor(
    private readonly workspace: Workspace,
    index: string,
    terms: readonly string[],
    private readonly pace: () => Promise<void>,
  ) {
    this.folder = filterFolder(index, workspace.root);
    this.filters = new Set(attempt(this.problems, this.folder, () => filtersIn(this.folder)));
    const tokens = [...new Set(terms.flatMap(tokensOf))].filter(
      (token) => !folded(ADDED_WORDS).includes(folded(token)),
    );
    const longestFirst = tokens.sort((a, b) => Buffer.byteLength(b) - Buffer.byteLength(a));
    this.needles = longestFirst.map(needleFor);
    const { store, scope } = workspace;
    const briefed = attempt(this.problems, store.folder, () => hasBriefings(store, scope)) ?? true;
    this.handoff = briefed ? [needleFor(HANDOFF)] : [];
  }

  async mayMatch(session: Session): Promise<boolean> {
    const needles = this.needlesFor(session);
    const paths = this.workspace.logs.filesOf(session);
    if (needles.length === 0 || !paths?.every((path) => PLAIN_TEXT.includes(extname(path)))) return true;
    try {
      const files = paths.map((path) => this.lookUp(path));
      return await this.mayHoldAll(files, needles, sourceById(session.source)?.joinsParts ?? false);
    } catch (error) {
      // A cancelled search throws here, while a file that cannot be read is left to the session's reader.
      await this.pace();
      this.problems.push(problemFrom(error, paths[0] ?? ''));
      return true;
    }
  }

  /** Removes the filters of files that belong to no session any more. */
  forgetDeleted(sessions: readonly Session[]): void {
    if (this.filters.size === 0) return;
    const inUse = new Set(sessions.flatMap((session) => this.workspace.logs.filesOf(session) ?? []).map(filterName));
    const unused = [...this.filters].filter((name) => !inUse.has(name));
    attempt(this.problems, this.folder, () => unused.forEach((name) => remove(join(this.folder, name))));
  }

  /**
   * Leaves out the tokens that occur in the session's folder. An entry's path can hold those although the transcript
   * spells the path differently.
   */
  private needlesFor({ cwd, checkout }: Session): Needle[] {
    const key = `${cwd}\n${checkout}`;
    const known = this.needlesByFolder.get(key);
    if (known) return known;
    const folders = folded(`${key}\n${realPath(cwd)}`);
    const needles = this.needles.filter((needle) => !folders.includes(needle.folded)).slice(0, MOST_TOKENS);
    this.needlesByFolder.set(key, needles);
    return needles;
  }

  private async mayHoldAll(files: readonly Lookup[], needles: readonly Needle[], hasSeams: boolean): Promise<boolean> {
    const isSuspected = (needle: Needle): boolean => files.some((file) => scanStart(file, needle) === 0);
    // Tokens that the filters rule out go first, since they can reject the session with the least scanning.
    const cheapestFirst = [...needles.filter((needle) => !isSuspected(needle)), ...needles.filter(isSuspected)];
    for (const needle of cheapestFirst) {
      if (!(await this.anyHolds(files, [needle, ...this.handoff], hasSeams))) return false;
    }
    return true;
  }

  private async anyHolds(files: readonly Lookup[], needles: readonly Needle[], hasSeams: boolean): Promise<boolean> {
    for (const lookup of files) {
      const start = Math.min(...needles.map((needle) => scanStart(lookup, needle)));
      const file = start === Infinity ? undefined : openFile(lookup.path);
      if (!file) continue;
      try {
        if (isUtf16(file.read(0, 2))) {
          this.unindexed.delete(lookup.path);
          return true;
        }
        for (const piece of piecesOf(file, start)) {
          if (holdsAny(piece, needles, hasSeams)) return true;
          await this.pace();
        }
      } finally {
        file.close();
      }
    }
    return false;
  }

  private lookUp(path: string): Lookup {
    const stats = statIfPresent(path);
    if (!stats || stats.size < LEAST_INDEXED_BYTES) return { path, covered: 0 };
    const filter = this.filterOf(path);
    if (filter && coversAll(filter, stats)) return { path, filter, covered: Infinity };
    const file = filter && openFile(path);
    try {
      const covered = file ? coveredBytes(filter, file) : 0;
      this.unindexed.set(path, stats.size - covered);
      return { path, filter, covered };
    } finally {
      file?.close();
    }
  }

  private filterOf(path: string): Filter | undefined {
    const name = this.filters.size > 0 ? filterName(path) : '';
    const place = join(this.folder, name);
    const filter = this.filters.has(name) ? attempt(this.problems, place, () => readFilter(place)) : undefined;
    return filter?.path === path ? filter : undefined;
  }
}

/** The first byte of the file that has to be scanned for the needle. */
const scanStart = ({ filter, covered }: Lookup, needle: Needle): number =>
  !filter || mayHold(filter, needle.folded) ? 0 : covered;
