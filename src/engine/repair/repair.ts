import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../disk/programs';
import { listFolder } from '../../disk/read';
import { move, shareFile, writeJson } from '../../disk/write';
import { attempt, attemptAsync, formatProblem, type Problem } from '../../base/problem';
import { findDamage, type Damage } from '../../store/damage/findDamage';
import { damagedPath, FORMAT_VERSION } from '../../store/layout';
import { replaceLog } from '../../store/recordLog';
import type { Workspace } from '../../catalog/workspace';
import { prepareStore, storeTransaction, type Transaction } from '../transaction';
import { rebuildCheckpoint, rebuildRecord } from './sessionRepair';
import { repairSnapshots } from './snapshotRepair';

/** Mending a session's record shows what is wrong with its ledger, and that what is wrong with its checkpoints. */
const ROUNDS = 3;

export interface Repair {
  /** These are the problems that were found and are no longer there. */
  mended: string[];
  /** These sentences say what could not be brought back. */
  gone: string[];
  /** The repair itself failed on these. */
  failed: string[];
  /** The damaged files are kept in this folder. */
  keptIn: string | null;
}

/** Mends what it can of a damaged store. No damaged file is deleted. */
export async function repairStore(workspace: Workspace, signal?: AbortSignal): Promise<Repair> {
  const { store, scope } = workspace;
  if (!store.isEnabled()) return { mended: [], gone: [], failed: [], keptIn: null };
  const found = new Set((await findDamage(store, signal)).map(formatProblem));
  await prepareStore(workspace);
  const gone: string[] = [];
  const failures: Problem[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const damage = (await findDamage(store, signal)).filter(({ remedy }) => remedy.kind !== 'objects');
    if (damage.length === 0) break;
    for (const one of damage) found.add(formatProblem(one));
    await storeTransaction(workspace, async (tx) => {
      for (const one of distinct(damage))
        gone.push(...((await attemptAsync(failures, one.file, () => mend(tx, one))) ?? []));
    });
    await workspace.refresh();
  }
  if (findProgram('git', scope.env) !== undefined) {
    gone.push(...((await attemptAsync(failures, store.folder, () => repairSnapshots(workspace), signal)) ?? []));
  }
  for (const left of await findDamage(store, signal)) found.delete(formatProblem(left));
  await workspace.refresh();
  const kept = store.path('damaged');
  const failed = [...new Set(failures.map(formatProblem))];
  return { mended: [...found], gone: [...new Set(gone)], failed, keptIn: existsSync(kept) ? kept : null };
}

export function describeRepair({ mended, gone, failed, keptIn }: Repair): string {
  const block = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join('\n')] : [];
  const blocks = [...block('Mended', mended), ...block('Gone', gone), ...block('Could not be mended', failed)];
  if (blocks.length === 0) return 'Nothing needed mending.';
  return [...blocks, ...(keptIn === null ? [] : [`The damaged files are kept in ${keptIn}.`])].join('\n\n');
}

/** One remedy mends every problem of its file or checkpoint. */
function distinct(damage: readonly Damage[]): Damage[] {
  const subjectOf = ({ file, remedy }: Damage): string => (remedy.kind === 'checkpoint' ? remedy.id : file);
  return [...new Map(damage.map((one) => [subjectOf(one), one])).values()];
}

/** Returns what is gone. */
async function mend(tx: Transaction, { file, remedy }: Damage): Promise<string[]> {
  const { store } = tx.workspace;
  const setAside = (keep: typeof move): void => {
    if (existsSync(file)) keep(file, damagedPath(store.folder, file));
  };
  const lossOf = (loss: string | undefined): string[] => (loss === undefined ? [] : [`${file}: ${loss}`]);
  switch (remedy.kind) {
    case 'format':
      setAside(shareFile);
      writeJson(file, { version: FORMAT_VERSION });
      return [];
    case 'set aside':
      setAside(move);
      return lossOf(remedy.loss);
    case 'lines':
      setAside(shareFile);
      replaceLog(file, remedy.log.read().records);
      return lossOf(remedy.loss);
    case 'ledger': {
      const { folder, markChanged } = tx.writer(remedy.session);
      setAside(shareFile);
      replaceLog(file, folder.checkpoints.records());
      markChanged();
      return [];
    }
    case 'session':
      return rebuildRecord(tx, remedy.name, () => setAside(move));
    case 'checkpoint':
      return rebuildCheckpoint(tx, remedy.session, remedy.id);
    case 'trash':
      return unpackBatch(tx, remedy.name);
    case 'objects':
      return [];
  }
}

/** Without its manifest a batch cannot be undone, but the name of a checkpoint's file tells where it belongs. */
function unpackBatch({ workspace }: Transaction, batch: string): string[] {
  const { store } = workspace;
  const folder = store.path('trash', batch);
  const sessions = workspace.storedSessions().map((session) => store.session(session).checkpoints);
  for (const { name } of listFolder(folder).filter((entry) => entry.isFile())) {
    const [, id = '', ending = ''] = /^\d+-(cp-[0-9a-f]+)\.(.+)$/.exec(name) ?? [];
    const owner = sessions.find((one) => attempt([], id, () => one.everMade().some((record) => record.id === id)));
    if (owner && !existsSync(owner.file(id, ending))) move(join(folder, name), owner.file(id, ending));
  }
  move(folder, damagedPath(store.folder, folder));
  return [`${folder}: its checkpoints are back in their sessions, and anything else is among the damaged files.`];
}
