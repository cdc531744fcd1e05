import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { checkoutsOf, isUsable, repositoryAt, type Checkout } from '../disk/gitFolders';
import { isAbsolutePath, relativeInside } from '../disk/paths';
import { appendLines } from '../disk/write';
import { attempt, type Problem } from '../base/problem';
import type { FormerFolder } from '../sources/scope';
import { StoreFolder } from './layout';
import type { StoreLocation } from './location';
import { RecordLog } from './recordLog';

export const PLACES_FILE = 'places.jsonl';

export const placeRecord = z.object({ path: z.string().check(z.refine(isAbsolutePath)), name: z.string() });

/** Where the checkouts that share a store are, and where they have been. Agents file their sessions by these paths. */
export class Places {
  readonly checkouts: readonly Checkout[];
  readonly former: readonly FormerFolder[];
  readonly problems: Problem[] = [];
  private readonly recorded: readonly Checkout[];

  constructor(
    { root, repository }: StoreLocation,
    private readonly store: StoreFolder,
  ) {
    const found = repository && attempt(this.problems, repository.commonDir, () => checkoutsOf(repository));
    const log = attempt(this.problems, store.folder, () =>
      new RecordLog(() => store.path(PLACES_FILE), placeRecord).read(),
    );
    this.problems.push(...(log?.problems ?? []));
    this.recorded = log?.records ?? [];
    this.checkouts = found?.present ?? [{ path: repository?.root ?? root, name: '' }];
    const earlier = new Map([...this.recorded, ...(found?.lost ?? [])].map((one) => [one.path, one]));
    this.former = [...earlier.values()]
      .filter(({ path }) => this.isLeft(path))
      .map(({ path, name }) => ({
        path,
        now: this.checkouts.find((present) => present.name === name)?.path,
        taken: holdsProject(path),
      }));
  }

  /** Adds the present checkouts to the record. Two processes may both add one, which does no harm. */
  record(): void {
    const isRecorded = ({ path, name }: Checkout): boolean =>
      this.recorded.findLast((one) => one.path === path)?.name === name;
    const lines = this.checkouts.filter((one) => !isRecorded(one)).map((one) => JSON.stringify(one));
    appendLines(this.store.path(PLACES_FILE), lines);
  }

  /** A path that holds a present checkout, or has become a plain folder of one, is not a former place. */
  private isLeft(path: string): boolean {
    if (this.checkouts.some((present) => relativeInside(path, present.path) !== undefined)) return false;
    const isInside = this.checkouts.some((present) => relativeInside(present.path, path) !== undefined);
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
