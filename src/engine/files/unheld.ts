import { mask } from '../../analysis/secrets/mask';
import { BATONS_OWN } from '../../analysis/stateBuilder';
import { attempt } from '../../base/problem';
import type { CountedChange } from '../../store/snapshots/differences';
import { unheldIn, type Manifest, type Skipped } from '../../store/snapshots/manifest';
import { covers, foldersOf } from '../../store/snapshots/treePaths';
import { WorkingFiles } from '../../store/snapshots/workingFiles';
import type { Owners, Period } from './owners';

const NO_COPY = 'so Baton holds no copy';
/** The disk's clock runs a little behind the system's. */
const CLOCK_LAG_MS = 10;

/** Two snapshots of a checkout, and the time between them. */
export interface Interval {
  checkout: string;
  before: Manifest;
  after: Manifest;
  period: Period;
}

/** Names the edits of an interval that no snapshot holds, and says why. */
export function unheldEdits({ checkout, before, after, period }: Interval, { own }: Owners): Skipped[] {
  const [then, now] = [unheldIn(before), unheldIn(after)];
  const either = new Set([...then, ...now]);
  const files = new WorkingFiles(checkout);
  const isTouched = (path: string): boolean => {
    const time = attempt([], path, () => files.stats(path)?.mtimeMs) ?? 0;
    return time > Date.parse(period.since) && !(time > Date.parse(period.until ?? ''));
  };
  const isFile = (path: string): boolean => !path.endsWith('/');
  const seen = [...either].filter((path) => then.has(path) !== now.has(path) || (isFile(path) && isTouched(path)));
  const named = [...own.paths].filter((path) => covers(either, path));
  const reasons = new Map([...before.skipped, ...after.skipped].map(({ path, reason }) => [path, reason]));
  const worktrees = new Set([...before.worktrees, ...after.worktrees]);
  const reasonFor = (path: string): string => {
    const reason = [path, ...foldersOf(path)].map((one) => reasons.get(one)).find(Boolean);
    return reason ?? (covers(worktrees, path) ? 'it lies in another worktree' : 'it is ignored');
  };
  const holdsNamed = (path: string): boolean => !isFile(path) && named.some((name) => name.startsWith(path));
  const inside = new Set([...named, ...seen.filter((path) => !worktrees.has(path) && !holdsNamed(path))]);
  const outside = [...own.outside].filter((path) => !BATONS_OWN.test(path));
  return [
    ...Array.from(inside, (path) => ({ path, reason: `${reasonFor(path)}, ${NO_COPY}` })),
    ...outside.map((path) => ({ path: mask(path), reason: `it lies outside this checkout, ${NO_COPY}` })),
  ];
}

/**
 * Finds the files that a plan would delete as new, although they may be ignored ones under another name. Such a file is
 * older than the snapshot that lacks it. Where it is not, only the ignored file's absence tells of a possible copy.
 */
export function renamedIgnoredFiles(
  { checkout, before, period }: Interval,
  changes: readonly CountedChange[],
): { likely: Set<string>; vanished: string[] } {
  const files = new WorkingFiles(checkout);
  const unheld = [...before.ignored, ...before.skipped.map(({ path }) => path)];
  const vanished = unheld.filter((path) => !attempt([], path, () => files.stats(path.replace(/\/$/, ''))));
  const returning = changes.flatMap(({ from, to }) => (to && !from ? to.blob : []));
  // An old file is an ordinary rename if a held file comes back for it, and no ignored one is missing.
  const mayBeIgnored = unheld.length > 0 && (vanished.length > 0 || returning.length === 0);
  const isOld = (path: string): boolean => {
    const { birthtimeMs = 0, mtimeMs = Infinity } = files.stats(path) ?? {};
    return (birthtimeMs > 0 ? birthtimeMs : mtimeMs) < Date.parse(period.since) - CLOCK_LAG_MS;
  };
  const blobs = new Set(returning);
  const deleted = mayBeIgnored ? changes.filter(({ from, to }) => from && !to && !blobs.has(from.blob)) : [];
  return {
    likely: new Set(deleted.map(({ path }) => path).filter(isOld)),
    vanished: vanished.filter((path) => !path.endsWith('/')),
  };
}
