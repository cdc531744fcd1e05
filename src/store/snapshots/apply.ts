import { digest } from '../../disk/digest';
import { FileError } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { listReasons } from '../../render/wording';
import { messageOf } from '../../base/problem';
import { isoTime } from '../../base/time';
import { sameVersion, versionsIn, type Change, type Version } from './differences';
import { FileWriter, withPermissions, type Outcome } from './fileWriter';
import { keepVersions, unheldIn, type Skipped } from './manifest';
import { mergeBack } from './merge';
import { objectSizes } from './objects';
import { privateFoldersOf, withoutObstacles } from './plan';
import type { Repository } from './repository';
import type { Snapshots } from './snapshots';
import { covers } from './treePaths';
import { UndoLog, type UndoRecord } from './undoLog';
import { CHANGED_SINCE, NO_COPY, WorkingFiles } from './workingFiles';

/** `folders` are those that were private at the checkpoint. */
type Request = Pick<UndoRecord, 'what' | 'title' | 'checkout' | 'workspace' | 'changes' | 'folders'>;

/**
 * Carries out the chosen changes of a plan. All that can be checked or can run out of space comes first, then the undo
 * record, and only then the renames and deletions.
 */
export function applyChanges(snapshots: Snapshots, request: Request): Promise<Outcome> {
  const { what, checkout, changes: chosen } = request;
  const { repository } = snapshots;
  return snapshots.withPresent(checkout, async (present, scratch) => {
    const files = new WorkingFiles(checkout);
    const writer = new FileWriter(repository, files, scratch);
    await writer.watch(chosen);
    const manifest = await snapshots.manifestOf(present.id);
    const unheld = unheldIn(manifest);
    const lost = chosen.filter(({ path, from }) => from && covers(unheld, path));
    const { left } = await withoutObstacles({
      checkout,
      changes: chosen,
      left: lost.map(({ path }) => ({ path, reason: NO_COPY })),
    });
    if (left.length > 0) {
      throw new Error(`Nothing was changed, because the preview no longer holds for ${listReasons(left, 5)}.`);
    }
    const changes = chosen.map((change) => withPermissions(files, change));
    await writer.stage(changes);

    const log = new UndoLog(repository);
    const before = await keepVersions(repository, versionsIn(changes));
    const folders = privateFoldersOf(changes, manifest);
    const record = log.add({ ...request, at: isoTime(Date.now()), before, changes, folders, unfinished: true });
    try {
      const outcome = await writer.write(changes, request.folders);
      log.save({ ...record, unfinished: undefined });
      return outcome;
    } catch (error) {
      throw new Error(`The ${what} stopped halfway; undo puts back what it changed. ${messageOf(error)}`, {
        cause: error,
      });
    }
  });
}

/**
 * Puts back what a restore changed, however far it got. Later edits to a file are merged with that. A file where they
 * cannot be is left alone, and stays in the record.
 */
export function undoChanges(snapshots: Snapshots, record: UndoRecord): Promise<Outcome> {
  const { repository } = snapshots;
  const { checkout } = record;
  return snapshots.withPresent(checkout, async (_present, scratch) => {
    const log = new UndoLog(repository);
    const stored = log.read().records.find(({ number, at }) => number === record.number && at === record.at);
    if (!stored) throw new FileError(log.fileOf(record.number), 'another undo came in between; nothing was changed');
    const files = new WorkingFiles(checkout);
    const writer = new FileWriter(repository, files, scratch);
    await writer.watch(stored.changes);
    const pace = pacer();
    const wanted: Change[] = [];
    for (const change of stored.changes) {
      wanted.push(...(await takeBack(repository, scratch, files, change)));
      await pace();
    }
    const { changes, left } = await withoutObstacles({ checkout, changes: wanted, left: [] as Skipped[] });
    await writer.stage(changes);
    const outcome = await writer.write(changes, stored.folders);

    const allLeft = [...left, ...outcome.left].map(({ path, reason }) => ({
      path,
      reason: reason === NO_COPY ? CHANGED_SINCE : reason,
    }));
    const paths = new Set(allLeft.map(({ path }) => path));
    const remaining = { checkout, changes: stored.changes.filter(({ path }) => paths.has(path)) };
    if (paths.size === 0) log.drop(record.number);
    else log.save({ ...stored, changes: remaining.changes, unfinished: undefined, stuck: signatureOfFiles(remaining) });
    return { changed: outcome.changed, left: allLeft };
  });
}

/** An undo that left files behind is worth another try only once something has happened to them. */
export const isStuck = (record: UndoRecord): boolean =>
  record.stuck !== undefined && record.stuck === signatureOfFiles(record);

function signatureOfFiles({ checkout, changes }: Pick<UndoRecord, 'checkout' | 'changes'>): string {
  const files = new WorkingFiles(checkout);
  const obstacles = changes.map(({ path, from }) => files.obstacle({ path, from: null, to: from }, new Set()));
  return digest(JSON.stringify([changes.map(({ path }) => files.signature(path)), obstacles]));
}

/** Gives the change that takes one back, or none where the file is as it was before. */
async function takeBack(
  repository: Repository,
  scratch: string,
  files: WorkingFiles,
  change: Change,
): Promise<Change[]> {
  const { path, from, to } = change;
  const now = files.isSpelled(path) ? files.versionAt(path) : null;
  if (sameVersion(now, from)) return [];
  const plain = { path, from: now && to, to: from };
  if (!now || !from || !to || sameVersion(now, to)) return [plain];
  // An ignored file has no copy, and format 1 kept none of the version that a restore wrote.
  const isHeld = (await objectSizes(repository, [now.blob, to.blob])).size === new Set([now.blob, to.blob]).size;
  const merged = isHeld ? await mergeBack(repository, scratch, change, now) : undefined;
  if (typeof merged !== 'object') return [plain];
  const version: Version | null = merged.to && { ...merged.to, permissions: from.permissions };
  return sameVersion(now, version) ? [] : [withPermissions(files, { path, from: now, to: version })];
}
