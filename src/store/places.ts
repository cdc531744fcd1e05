import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { randomHex } from '../disk/digest';
import {
  checkoutsOf,
  isUsable,
  repositoryAt,
  worktreeRegistry,
  type Checkout,
  type FormerFolder,
} from '../disk/gitFolders';
import { isAbsolutePath, realPath, relativeInside } from '../disk/paths';
import { readText } from '../disk/read';
import { appendLines, createExclusive } from '../disk/write';
import { attempt, type Problem } from '../base/problem';
import { StoreFolder } from './layout';
import type { StoreLocation } from './location';
import { RecordLog } from './recordLog';

export const PLACES_FILE = 'places.jsonl';
/** Git gives a removed worktree's name to the next one. This file goes with the worktree's own folder in the registry. */
const ID_FILE = 'baton-id';

/** The id stays with a checkout when it moves. The main checkout's is ''. */
export const placeRecord = z.object({ path: z.string().check(z.refine(isAbsolutePath)), id: z.string() });
type Place = Pick<z.infer<typeof placeRecord>, 'path'> & { id: string | undefined };

/** Where the checkouts that share a store are, and where they have been. Agents file their sessions by these paths. */
export class Places {
  readonly checkouts: readonly string[];
  readonly former: readonly FormerFolder[];
  readonly problems: Problem[] = [];
  private readonly recorded: readonly Place[];
  private readonly known: readonly Checkout[];

  constructor(
    private readonly location: StoreLocation,
    private readonly store: StoreFolder,
  ) {
    const { root, repository } = location;
    const found = repository && attempt(this.problems, repository.commonDir, () => checkoutsOf(repository));
    const log = attempt(this.problems, store.folder, () =>
      new RecordLog(() => store.path(PLACES_FILE), placeRecord).read(),
    );
    this.problems.push(...(log?.problems ?? []));
    this.recorded = log?.records ?? [];
    const top = repository?.root ?? root;
    this.known = found?.present ?? [{ path: top, name: '' }];
    const known = this.known.map((checkout) => this.placeOf(checkout));
    const lost = found?.lost.map((checkout) => this.placeOf(checkout)) ?? [];
    const earlier = [...new Map([...lost, ...this.recorded].map((place) => [place.path, place])).values()];
    // A worktree that was moved or copied by hand still works, though git's registry does not name it.
    const unregistered = earlier.filter(
      ({ path }) => !lost.some((one) => one.path === path) && this.sharesRepository(path),
    );
    const present = [...unregistered.filter(({ path }) => !known.some((one) => one.path === path)), ...known];
    this.checkouts = [...new Set([...known, ...present].map(({ path }) => path))];
    this.former = earlier
      .filter(({ path }) => this.isLeft(path))
      .map(({ path, id }) => ({
        path,
        now: id === undefined ? undefined : present.findLast((place) => place.id === id)?.path,
        taken: holdsProject(path),
      }));
  }

  /** Adds the present checkouts to the record. Two processes may both add one, which does no harm. */
  record(): void {
    for (const file of this.known.flatMap(({ name }) => this.idFile(name) ?? [])) {
      if (!existsSync(file)) createExclusive(file, randomHex(16));
    }
    const isRecorded = ({ path, id }: Place): boolean => this.recorded.findLast((one) => one.path === path)?.id === id;
    const places = this.known
      .map((checkout) => this.placeOf(checkout))
      .filter((place) => place.id !== undefined && !isRecorded(place));
    appendLines(
      this.store.path(PLACES_FILE),
      places.map((place) => JSON.stringify(place)),
    );
  }

  /** A worktree has no id until the store has recorded it. */
  private placeOf({ path, name }: Checkout): Place {
    const file = this.idFile(name);
    return {
      path,
      id: file === undefined ? '' : attempt(this.problems, file, () => readText(file)?.trim() || undefined),
    };
  }

  private idFile(name: string): string | undefined {
    const { repository } = this.location;
    return repository && name !== '' ? join(worktreeRegistry(repository), name, ID_FILE) : undefined;
  }

  private sharesRepository(path: string): boolean {
    const commonDir = attempt([], path, () => repositoryAt(path)?.commonDir);
    return commonDir !== undefined && realPath(commonDir) === realPath(this.location.repository?.commonDir ?? '');
  }

  /** A path that holds a present checkout, or has become a plain folder of one, is not a former place. */
  private isLeft(path: string): boolean {
    if (this.checkouts.some((present) => relativeInside(path, present) !== undefined)) return false;
    const isInside = this.checkouts.some((present) => relativeInside(present, path) !== undefined);
    return !isInside || !existsSync(path) || holdsProject(path);
  }
}

function holdsProject(path: string): boolean {
  // A folder that cannot be looked into is somebody else's.
  const isProject = attempt([], path, () => {
    const repository = repositoryAt(path);
    return repository ? isUsable(repository) : StoreFolder.inCheckout(path).exists();
  });
  return isProject ?? true;
}
