import { basename, join } from 'node:path';
import { digest, randomHex } from '../disk/digest';
import { FileError } from '../disk/fileError';
import { listFolder, readBytes, readText } from '../disk/read';
import type { Checkpoint } from '../model/checkpoint';
import { notesIn } from '../render/formats/checkpointText';
import { attempt } from '../base/problem';
import { sessionKey, type SessionRef } from '../model/session';
import { RecordLog } from './recordLog';
import {
  checkpointData,
  ledgerRecord,
  readWith,
  type CheckpointData,
  type CheckpointRecord,
  type LedgerRecord,
} from './schemas';

/** A checkpoint's id starts with a digest of its session, so that finding it opens few ledgers. */
export const checkpointIdPrefix = (session: SessionRef): string => `cp-${digest(sessionKey(session), 4)}`;

/**
 * Reads one session's checkpoints. The ledger only grows and remembers every checkpoint ever made, which is why a
 * cleared one is not made again. A checkpoint is present while its data file is.
 */
export class CheckpointStore {
  readonly ledger: RecordLog<LedgerRecord>;

  constructor(
    private readonly session: SessionRef,
    private readonly locate: (...parts: string[]) => string,
  ) {
    this.ledger = new RecordLog(() => locate('ledger.jsonl'), ledgerRecord);
  }

  newId(): string {
    return checkpointIdPrefix(this.session) + randomHex(8);
  }

  /** Lists every checkpoint that was ever made, oldest first, including the cleared ones. */
  everMade(): CheckpointRecord[] {
    const { records, problems } = this.ledger.read();
    const made = records.filter((record) => record.type === 'checkpoint');
    if (problems.length === 0) return made;
    return [...made, ...this.missingFrom(made)].sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  hasFired(trigger: string): boolean {
    return this.everMade().some((record) => record.trigger === trigger);
  }

  /** Returns the id of the checkpoint that the ledger records for a shared checkpoint file with this digest, if any. */
  ownerOfExport(contentDigest: string): string | undefined {
    const exports = this.ledger.read().records.filter((record) => record.type === 'export');
    return exports.findLast((record) => record.digest === contentDigest)?.checkpoint;
  }

  /** Lists the checkpoints oldest first. One whose Markdown file is a link is left out, since that file gets opened. */
  list(): Checkpoint[] {
    const folder = this.locate('checkpoints');
    const files = new Map(listFolder(folder).map((file) => [file.name, file]));
    return this.everMade()
      .filter(({ id }) => files.has(`${id}.json`) && !files.get(`${id}.md`)?.isSymbolicLink())
      .map((record) => this.describe(record, join(folder, `${record.id}.md`)));
  }

  describe(record: Omit<CheckpointRecord, 'type'>, path = this.file(record.id, 'md')): Checkpoint {
    const { id, createdAt, reason, label, title, covers, snapshot, checkout, base, filesNote } = record;
    const { id: sessionId, source } = this.session;
    const hasSnapshot = snapshot !== null;
    return {
      id,
      sessionId,
      source,
      createdAt,
      reason,
      label,
      title,
      path,
      covers,
      hasSnapshot,
      snapshot,
      checkout,
      base,
      filesNote,
    };
  }

  data(id: string): CheckpointData {
    const file = this.file(id, 'json');
    const data = readWith(checkpointData, file);
    if (!data) throw new FileError(file, 'it does not exist');
    return data;
  }

  markdown(id: string): string | undefined {
    return readText(this.file(id, 'md'));
  }

  /** What the user wrote under its Notes heading, exactly. */
  notes(id: string): string {
    return notesIn(this.markdown(id) ?? '');
  }

  isAnnotated(id: string): boolean {
    return this.notes(id).trim() !== '';
  }

  /** The bytes of an imported checkpoint, as the other program wrote them. */
  original(id: string): Buffer | undefined {
    return readBytes(this.file(id, 'original.md'));
  }

  /** Every file of these checkpoints. Data files come first, as moving one is what clears its checkpoint. */
  filesOf(ids: readonly string[]): string[] {
    const folder = this.locate('checkpoints');
    const wanted = new Set(ids);
    const idOf = (name: string): string => name.split('.')[0] ?? '';
    const isData = (path: string): number => Number(wanted.has(basename(path, '.json')));
    return listFolder(folder)
      .filter(({ name }) => wanted.has(idOf(name)))
      .map(({ name }) => join(folder, name))
      .sort((a, b) => isData(b) - isData(a));
  }

  /** Recovers the records of damaged ledger lines from the data files. The ledger reports the damage itself. */
  private missingFrom(made: readonly CheckpointRecord[]): CheckpointRecord[] {
    const known = new Set(made.map(({ id }) => id));
    return listFolder(this.locate('checkpoints'))
      .flatMap(({ name }) => /^([^.]+)\.json$/.exec(name)?.[1] ?? [])
      .filter((id) => !known.has(id))
      .flatMap((id) => {
        const record = attempt([], id, () => this.data(id).record);
        return record?.id === id ? [record] : [];
      });
  }

  file(id: string, ending: string): string {
    return this.locate('checkpoints', `${id}.${ending}`);
  }
}
