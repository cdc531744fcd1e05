import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { FileError } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { filesBelow, listFolder, readText } from '../../disk/read';
import { attempt, problemFrom, type Problem } from '../../base/problem';
import type { SessionRef } from '../../model/session';
import { hasNotesHeading } from '../../render/formats/checkpointText';
import { FORMAT_FILE } from '../layout';
import { placeRecord, PLACES_FILE } from '../places';
import { RecordLog } from '../recordLog';
import { journalEntry, limits, readWith } from '../schemas';
import type { SessionFolder } from '../sessionFolder';
import { readRecord } from '../sessionIndex';
import { readSignal } from '../signals';
import { damagedAmong, objectFiles } from '../snapshots/objectFiles';
import { UndoLog } from '../snapshots/undoLog';
import type { Store } from '../store';
import { copiedEntry, COPY_FILE } from '../transcriptCopy';

/** What a repair does about a problem. */
export type Remedy =
  | { kind: 'format' | 'objects' }
  /** `loss` says what the user is left without. */
  | { kind: 'set aside'; loss?: string }
  | { kind: 'lines'; log: RecordLog<unknown>; loss?: string }
  | { kind: 'session' | 'trash'; name: string }
  | { kind: 'ledger'; session: SessionRef }
  | { kind: 'checkpoint'; session: SessionRef; id: string };

export type Damage = Problem & { remedy: Remedy };

const anyObject = z.looseObject({});

/** Reads every file of a store in full. It starts no program, and writes nothing. */
export async function findDamage(store: Store, signal?: AbortSignal): Promise<Damage[]> {
  if (!store.isEnabled()) return [];
  store.current.checkFormat();
  const found = new Findings();
  checkSettings(store, found);
  const pace = pacer(signal);
  for (const { name } of listFolder(store.path('sessions')).filter((entry) => entry.isDirectory())) {
    await checkSession(store, name, found, pace);
  }
  for (const problem of store.trash.list().problems) {
    const name = problem.file.slice(store.path('trash').length + 1).split(/[\\/]/)[0] ?? '';
    found.add([problem], { kind: 'trash', name });
  }
  await checkSnapshots(store, found);
  return found.all;
}

class Findings {
  readonly all: Damage[] = [];

  add(problems: readonly Problem[], remedy: Remedy): void {
    this.all.push(...problems.map((problem) => ({ ...problem, remedy })));
  }

  check<T>(file: string, remedy: Remedy, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.add([problemFrom(error, file)], remedy);
      return undefined;
    }
  }

  checkLog(log: RecordLog<unknown>, file: string, loss?: string): void {
    this.add(this.check(file, { kind: 'set aside', loss }, () => log.read().problems) ?? [], {
      kind: 'lines',
      log,
      loss,
    });
  }
}

function checkSettings(store: Store, found: Findings): void {
  const format: Problem[] = [];
  store.current.version(format);
  const isLost = !store.current.hasFormat() && existsSync(store.path('sessions'));
  found.add(isLost ? [{ file: store.path(FORMAT_FILE), cause: 'it is missing' }] : format, { kind: 'format' });

  const checkJson = (path: string, schema: z.ZodMiniType, loss: string): unknown =>
    found.check(join(store.folder, path), { kind: 'set aside', loss }, () => readWith(schema, store.path(path)));
  checkJson('limits.json', limits, 'The size limits are the defaults until the editor saves its own again.');
  for (const path of filesBelow(store.path('connections')).filter((name) => name.endsWith('.json'))) {
    checkJson(`connections/${path}`, anyObject, 'Disconnect Agent may leave a setting behind.');
  }
  const checkLines = (name: string, schema: z.ZodMiniType, loss?: string): void =>
    found.checkLog(new RecordLog(() => store.path(name), schema), join(store.folder, name), loss);
  checkLines(PLACES_FILE, placeRecord, 'Sessions of a folder that was moved or removed may be missing from the list.');
  checkLines('problems.jsonl', anyObject);
}

async function checkSession(
  store: Store,
  name: string,
  found: Findings,
  pace: () => Promise<void> | void,
): Promise<void> {
  const at = (file: string): string => join(store.folder, 'sessions', name, file);
  const checkLines = (file: string, schema: z.ZodMiniType, loss: string): void =>
    found.checkLog(new RecordLog(() => store.path('sessions', name, file), schema), at(file), loss);
  found.check(at('signal.json'), { kind: 'set aside' }, () => readSignal(store.path('sessions', name, 'signal.json')));
  checkLines('journal.jsonl', journalEntry, 'A note or an event is gone with each damaged line.');
  checkLines(COPY_FILE, copiedEntry, 'The copy of a pinned session lacks what its damaged lines held.');
  const record = found.check(at('session.json'), { kind: 'session', name }, () => {
    const read = readRecord(store.path('sessions'), name);
    if (!read && existsSync(at('ledger.jsonl'))) throw new FileError(at('session.json'), 'it is missing');
    return read;
  });
  if (!record) return;
  const folder = store.session(record);
  const { checkpoints, session } = folder;
  const ledger = { kind: 'ledger', session } as const;
  found.add(found.check(at('ledger.jsonl'), ledger, () => checkpoints.problems()) ?? [], ledger);
  found.checkLog(checkpoints.parts.log, at('parts.jsonl'));
  const trashed = new Set(store.trash.list().batches.flatMap((batch) => batch.checkpoints));
  const idsNow = (): string[] => [
    ...checkpoints.list().map(({ id }) => id),
    ...checkpoints.withoutData().filter((id) => !trashed.has(id)),
  ];
  for (const id of attempt([], name, idsNow) ?? []) {
    checkCheckpoint(folder, id, found);
    await pace();
  }
}

function checkCheckpoint({ checkpoints, session }: SessionFolder, id: string, found: Findings): void {
  const remedy = { kind: 'checkpoint', session, id } as const;
  found.check(id, remedy, () => {
    if (!checkpoints.data(id).isWhole)
      throw new FileError(checkpoints.parts.log.locate(), 'it lacks a part of a checkpoint');
  });
  found.check(id, remedy, () => {
    const text = checkpoints.markdown(id);
    if (text !== undefined && hasNotesHeading(text)) return;
    throw new FileError(
      checkpoints.file(id, 'md'),
      text === undefined ? 'it is missing' : 'it lacks its Notes heading',
    );
  });
}

async function checkSnapshots(store: Store, found: Findings): Promise<void> {
  const { repository } = store.snapshots();
  if (!repository.exists()) return;
  found.add(new UndoLog(repository).read().problems, {
    kind: 'set aside',
    loss: 'One restore can no longer be undone.',
  });
  found.add(await damagedAmong(repository, objectFiles(repository)), { kind: 'objects' });
  for (const name of repository.kept().keys()) {
    const file = repository.path('refs', 'snapshots', name);
    // A name of another form belongs to a write that is under way.
    const isDamaged = /^\w{40}$/.test(name) && (readText(file) ?? name).trim() !== name;
    if (isDamaged) found.add([{ file, cause: 'it does not name its snapshot' }], { kind: 'objects' });
  }
}
