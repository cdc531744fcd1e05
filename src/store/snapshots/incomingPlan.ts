import { sameVersion, type Change, type CountedChange, type Version } from './differences';
import { unheldIn } from './manifest';
import { countLines, mergeBack } from './merge';
import { writeObject } from './objects';
import { completed, NOT_HELD_NOW, type Plan } from './plan';
import type { Repository } from './repository';
import type { Snapshots } from './snapshots';
import { covers } from './treePaths';
import { WorkingFiles } from './workingFiles';

export interface Content {
  mode: string;
  bytes: Buffer;
}

/** Somebody else's change to one file. Null stands for no file. */
export interface IncomingChange {
  path: string;
  theirs: Content | null;
  /** The versions that theirs builds on, the closest first. */
  bases: (Content | null)[];
}

/** What it takes to add changes from elsewhere to a checkout. The changes in `clashes` would replace an edit made here. */
export function planIncoming(
  snapshots: Snapshots,
  checkout: string,
  incoming: readonly IncomingChange[],
): Promise<{ plan: Plan; clashes: Set<string> }> {
  const { repository } = snapshots;
  const stored = (content: Content | null): Version | null =>
    content && { mode: content.mode, blob: writeObject(repository, 'blob', content.bytes) };
  return snapshots.withPresent(checkout, async (present, scratch) => {
    const files = new WorkingFiles(checkout);
    const unheld = unheldIn(await snapshots.manifestOf(present.id));
    const plan: Plan = { checkout, present: present.id, changes: [], folders: {}, left: [], conflicts: [] };
    const clashes = new Set<string>();
    for (const change of incoming) {
      const { path } = change;
      const [now, theirs, bases] = [files.versionAt(path), stored(change.theirs), change.bases.map(stored)];
      if (sameVersion(now, theirs)) continue;
      if (covers(unheld, path)) {
        plan.left.push({ path, reason: NOT_HELD_NOW });
        continue;
      }
      // Taking back the way from theirs to the base adds their change to whatever is here.
      const isEdited = !bases.some((base) => base?.blob === now?.blob);
      const merged =
        isEdited && (await mergeBack(repository, scratch, { path, from: theirs, to: bases[0] ?? null }, now));
      if (typeof merged === 'string') clashes.add(path);
      if (typeof merged !== 'object') plan.changes.push(await counted(repository, { path, from: now, to: theirs }));
      else if (!sameVersion(merged.from, merged.to)) plan.changes.push(merged);
    }
    return { plan: await completed(snapshots, plan, undefined), clashes };
  });
}

async function counted(repository: Repository, change: Change): Promise<CountedChange> {
  const blobOf = (version: Version | null): string => version?.blob ?? writeObject(repository, 'blob', Buffer.alloc(0));
  return { ...change, ...(await countLines(repository, blobOf(change.from), blobOf(change.to))) };
}
