import type { Dirent, Stats } from 'node:fs';
import type { Database } from '../disk/database';
import { handedOver, handoffTag } from '../model/handoff';
import { maskAndClip } from '../analysis/secrets/mask';
import type { Problem } from '../base/problem';

/**
 * A list shows only one line of a prompt or title, but more is kept because a plan's heading may follow a long
 * preamble.
 */
const LISTED_CHARS = 400;

/** Why a transcript that is not empty gave nothing at all. */
export const NO_RECORDS = 'none of its lines is a JSON object, so it is not JSON Lines';

/** How to make something of one kind of file. The result depends on the file alone, and on no workspace or clock. */
export interface FileKind<T, Result = T> {
  /** The index saves the results under this name. They must then be plain JSON, with all text masked. */
  savedAs?: string;
  /** The results hold whole sessions, so only the latest few are kept. */
  large?: boolean;
  /** Reading again costs next to nothing, so the file is read whenever it is doubted, whatever its signature. */
  cheap?: boolean;
  /**
   * `previous` is this process's last result for the file, which `read` may extend or fall back on. `read` may throw.
   */
  read(path: string, stats: Stats, previous: T | undefined): Result;
}

/** A question to a database, such as for the list of its sessions. It selects only what it needs, and may throw. */
export type Query<T, Wanted = void> = (database: Database, previous: T | undefined, wanted: Wanted) => T;

export interface KnownFile<T> {
  path: string;
  stats: Stats;
  /** Differs whenever the file's content may. */
  signature: string;
  value: T;
}

/**
 * The catalog's cached view of the disk. The cache lets a source ask for every file on every scan and keep nothing
 * itself. No method throws: a failure is added to `problems`, and the file's last known value is still used.
 */
export interface Files {
  list(folder: string, problems: Problem[]): readonly Dirent[];
  stat(path: string, problems: Problem[]): Stats | undefined;
  /** Undefined where the file is missing, or where the kind makes nothing of it. */
  read<T>(kind: FileKind<T, T | undefined>, path: string, problems: Problem[]): KnownFile<T> | undefined;
  readAsync<T>(
    kind: FileKind<T, Promise<T | undefined>>,
    path: string,
    problems: Problem[],
  ): Promise<KnownFile<T> | undefined>;
  /**
   * Asks again only once the database has changed. A busy one gives the last answer. Where this Node cannot read
   * databases, `skipped` says what is needed. `unread` is set where there is no answer at all. `wanted` is plain JSON
   * for the query, and a change of it asks again too.
   */
  query<T, Wanted = void>(
    query: Query<T, Wanted>,
    path: string,
    report: { problems: Problem[]; skipped: Problem[]; unread?: Problem },
    wanted?: Wanted,
  ): T | undefined;
  /** Makes the next call look at this file or folder again, for one that may have changed with no event. */
  doubt(path: string): void;
}

/** A title or a first prompt as a list needs it: masked and short, with the tag of a handoff kept. */
export function listedText(text: string): string {
  const listed = maskAndClip(text, LISTED_CHARS);
  const digest = handedOver(text);
  return digest === undefined || handedOver(listed) === digest ? listed : handoffTag(digest);
}
