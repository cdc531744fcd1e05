import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { filesBelow, readText } from '../../disk/read';
import { writeAtomic } from '../../disk/write';
import { asObject, asString, type Json } from '../../base/json';
import { notesIn } from '../../render/formats/checkpointText';
import { lineOf, type FileMerger, type Line } from './fileMerger';
import type { CheckoutsOf } from './mergeSnapshots';

/** Hooks leave these files for the next hook. */
const PASSING = /^(?:signal\.json|briefing-due|project|hook-\w+)$/;

/** Merges one session's folder. The ledger comes last, since a checkpoint that it names counts as having arrived. */
export async function mergeSession(files: FileMerger, folder: string, checkoutsOf: CheckoutsOf): Promise<void> {
  const ledger = `${folder}/ledger.jsonl`;
  const arrived = new Set(files.ourLines(ledger).map(({ record }) => record?.id));
  for (const name of filesBelow(files.from.path(folder))) {
    const path = `${folder}/${name}`;
    const checkpoint = /^checkpoints\/([^.]+)\./.exec(name)?.[1];
    const isHere = existsSync(files.into.path(path));
    // A checkpoint that has arrived before and is not here has been cleared since.
    if (path === ledger || (checkpoint !== undefined && arrived.has(checkpoint) && !isHere)) continue;
    if (name === 'session.json') files.mergeJson(path, (theirs, ours) => joinRecords(files, theirs, ours));
    else if (PASSING.test(name)) files.keepNewer(path);
    else if (name.endsWith('.jsonl') && !name.includes('/')) files.mergeLines(path);
    else if (isHere && name === `checkpoints/${checkpoint ?? ''}.md`) joinNotes(files, path);
    else files.keep(path);
  }
  files.mergeLines(ledger, await withCheckouts(files.theirLines(ledger), checkoutsOf));
}

function joinRecords({ from }: FileMerger, theirs: Json, ours: Json = {}): Json {
  const head = asObject(theirs.head);
  const cwd = asString(head.cwd);
  const placed = cwd === undefined ? theirs : { ...theirs, head: { ...head, cwd: resolve(from.checkout, cwd) } };
  const timeOf = (record: Json): string => asString(asObject(record.head).updatedAt) ?? '';
  const [older, newer] = timeOf(ours) > timeOf(placed) ? [placed, ours] : [ours, placed];
  return { ...older, ...newer, pinned: [ours.pinned, theirs.pinned].includes(true) || undefined };
}

/** Both stores have the checkpoint, and the user may have written Notes in either. */
function joinNotes(files: FileMerger, path: string): void {
  const text = readText(files.into.path(path)) ?? '';
  const ours = notesIn(text);
  const theirs = notesIn(readText(files.from.path(path)) ?? '');
  if (ours.includes(theirs.trim())) return;
  const notes = theirs.includes(ours.trim()) ? theirs : `${ours.trimEnd()}\n\n${theirs}`;
  writeAtomic(files.into.path(path), text.slice(0, text.length - ours.length) + notes);
}

/** Format 1 names a snapshot's checkout by the way from the store, which no longer leads there after the move. */
async function withCheckouts(lines: readonly Line[], checkoutsOf: CheckoutsOf): Promise<Line[]> {
  const unplaced = ({ record }: Line): string | undefined =>
    record?.checkout ? undefined : asString(record?.snapshot);
  const checkouts = await checkoutsOf(lines.flatMap((line) => unplaced(line) ?? []));
  return lines.map((line) => {
    const checkout = checkouts.get(unplaced(line) ?? '');
    return checkout === undefined ? line : lineOf({ ...line.record, checkout });
  });
}
