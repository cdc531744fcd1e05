import * as fs from 'node:fs';
import { join } from 'node:path';
import { FileError, onFile } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { listReasons } from '../../render/wording';
import { messageOf } from '../../base/problem';
import { isoTime } from '../../base/time';
import { deletionsFirst, MODES, type Change, type Version } from './differences';
import { readManifests, unheldIn, type Skipped } from './manifest';
import { streamObjects } from './objects';
import { withoutObstacles } from './plan';
import type { Repository } from './repository';
import type { Snapshots } from './snapshots';
import { covers } from './treePaths';
import { UndoLog, type UndoRecord } from './undoLog';
import { CHANGED_SINCE, NO_COPY, WorkingFiles } from './workingFiles';

type Request = Pick<UndoRecord, 'what' | 'checkout' | 'workspace' | 'changes'>;

export interface Outcome {
  changed: Change[];
  left: Skipped[];
}

/**
 * Carries out the chosen changes of a plan. All that can be checked or can run out of space comes first, then the undo
 * record, and only then the renames and deletions.
 */
export function applyChanges(snapshots: Snapshots, request: Request): Promise<Outcome> {
  const { what, checkout, workspace, changes: chosen } = request;
  const { repository } = snapshots;
  return snapshots.withPresent(checkout, async (present, scratch) => {
    const files = new WorkingFiles(checkout);
    const signatures = await signaturesOf(files, chosen);
    const unheld = unheldIn((await readManifests(repository, [present.id]))[0]);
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
    // Reading the copies back shows that they are sound, while the originals still exist.
    const copies = streamObjects(
      repository,
      changes.flatMap(({ from }) => from?.blob ?? []),
    );
    while (!(await copies.next()).done);
    const staged = await stage(repository, scratch, changes);

    repository.keep(present.id);
    new UndoLog(repository).add({ what, at: isoTime(Date.now()), checkout, workspace, before: present.id, changes });
    try {
      return await write(files, changes, staged, signatures);
    } catch (error) {
      throw new Error(`The ${what} stopped halfway; undo puts back what it changed. ${messageOf(error)}`, {
        cause: error,
      });
    }
  });
}

/**
 * Puts back what a restore changed, however far it got. A file that has been edited since is left alone, and stays in
 * the record.
 */
export function undoChanges(snapshots: Snapshots, record: UndoRecord): Promise<Outcome> {
  const { repository } = snapshots;
  const { checkout } = record;
  return snapshots.withPresent(checkout, async (present, scratch) => {
    const log = new UndoLog(repository);
    if (!log.read().records.some((saved) => saved.number === record.number && saved.at === record.at)) {
      throw new FileError(log.fileOf(record.number), 'another restore or undo came in between; nothing was changed');
    }
    const files = new WorkingFiles(checkout);
    const signatures = await signaturesOf(files, record.changes);
    const pace = pacer();
    const wanted: Change[] = [];
    for (const { path, from, to } of record.changes) {
      if (!files.holds(path, from)) wanted.push({ path, from: files.holds(path, null) ? null : to, to: from });
      await pace();
    }
    const { changes, left } = await withoutObstacles({ checkout, changes: wanted, left: [] as Skipped[] });
    const staged = await stage(repository, scratch, changes);
    repository.keep(present.id);
    const outcome = await write(files, changes, staged, signatures);

    const allLeft = [...left, ...outcome.left].map(({ path, reason }) => ({
      path,
      reason: reason === NO_COPY ? CHANGED_SINCE : reason,
    }));
    const remaining = new Set(allLeft.map(({ path }) => path));
    if (remaining.size === 0) log.drop(record.number);
    else log.save({ ...record, changes: record.changes.filter(({ path }) => remaining.has(path)) });
    return { changed: outcome.changed, left: allLeft };
  });
}

async function signaturesOf(files: WorkingFiles, changes: Change[]): Promise<Map<string, string>> {
  const signatures = new Map<string, string>();
  const pace = pacer();
  for (const { path } of changes) {
    signatures.set(path, files.signature(path));
    await pace();
  }
  return signatures;
}

/** A file that is replaced keeps who may read it, and an undo gives it exactly the permissions it had. */
function withPermissions(files: WorkingFiles, { path, from, to }: Change): Change {
  const stats = files.stats(path);
  if (!from || !stats?.isFile()) return { path, from, to };
  const had = stats.mode & 0o777;
  const toggled = to?.mode === MODES.executable ? had | 0o100 | ((had & 0o044) >> 2) : had & 0o666;
  return {
    path,
    from: { ...from, permissions: had },
    to: to && { ...to, permissions: to.mode === from.mode ? had : toggled },
  };
}

/** Writes each new file in full beside the store, and says where. */
async function stage(repository: Repository, scratch: string, changes: Change[]): Promise<Map<string, string>> {
  const writes = changes.flatMap(({ path, to }) => (to ? [{ path, to }] : []));
  const staged = new Map<string, string>();
  const pace = pacer();
  for await (const [position, bytes] of streamObjects(
    repository,
    writes.map(({ to }) => to.blob),
  )) {
    const { path, to } = writes[position] as { path: string; to: Version };
    const file = join(scratch, `staged-${position}`);
    onFile(path, () => create(file, to, bytes));
    staged.set(path, file);
    await pace();
  }
  return staged;
}

function create(file: string, { mode, permissions }: Version, bytes: Buffer): void {
  if (mode === MODES.link) {
    fs.symlinkSync(bytes, file);
    return;
  }
  fs.writeFileSync(file, bytes, { flag: 'wx', mode: mode === MODES.executable ? 0o777 : 0o666 });
  if (permissions !== undefined) fs.chmodSync(file, permissions & 0o777);
}

async function write(
  files: WorkingFiles,
  changes: Change[],
  staged: Map<string, string>,
  signatures: Map<string, string>,
): Promise<Outcome> {
  const outcome: Outcome = { changed: [], left: [] };
  const pace = pacer();
  for (const change of deletionsFirst(changes)) {
    const { path, from } = change;
    const source = staged.get(path);
    // An agent may have written to it in the moments since it was checked.
    if (from ? files.signature(path) !== signatures.get(path) : !files.holds(path, null)) {
      outcome.left.push({ path, reason: CHANGED_SINCE });
      continue;
    }
    if (source === undefined) files.delete(path);
    else files.install(source, path);
    outcome.changed.push(change);
    await pace();
  }
  return outcome;
}
