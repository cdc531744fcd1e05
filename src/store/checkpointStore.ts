import { basename, join } from 'node:path';
import { digest, randomHex } from '../disk/digest';
import { FileError } from '../disk/fileError';
import { listFolder, readBytes, readText } from '../disk/read';
import { plural } from '../base/text';
import type { Checkpoint } from '../model/checkpoint';
import { notesIn } from '../render/formats/checkpointText';
import { attempt, type Problem } from '../base/problem';
import { sessionKey, type SessionRef } from '../model/session';
import { emptyState } from '../model/state';
import { RecordLog } from './recordLog';
import {
  checkpointData,
  checkpointOutline,
  ledgerRecord,
  parseWith,
  readWith,
  type CheckpointData,
  type CheckpointRecord,
  type LedgerRecord,
} from './schemas';
import { StateParts } from './stateParts';

/** A file with this ending marks a checkpoint that is being written, which the ledger does not name yet. */
export const PENDING = 'pending';

/** A checkpoint's id starts with a digest of its session, so that finding it opens few ledgers. */
export const checkpointIdPrefix = (session: SessionRef): string => `cp-${digest(sessionKey(session), 4)}`;

/**
 * Reads one session's checkpoints. The ledger only grows and remembers every checkpoint ever made, which is why a
 * cleared one is not made again. A checkpoint is present while its data file is.
 */
export class CheckpointStore {
  readonly ledger: RecordLog<LedgerRecord>;
  readonly parts: StateParts;

  constructor(
    private readonly session: SessionRef,
    private readonly locate: (...parts: string[]) => string,
  ) {
    this.ledger = new RecordLog(() => locate('ledger.jsonl'), ledgerRecord);
    this.parts = new StateParts(() => locate('parts.jsonl'));
  }

  newId(): string {
    return checkpointIdPrefix(this.session) + randomHex(8);
  }

  /** Lists every checkpoint that was ever made, oldest first, including the cleared ones. */
  everMade(): CheckpointRecord[] {
    return this.records().filter((record) => record.type === 'checkpoint');
  }

  /** Gives the ledger's records, with those that it has lost and that a checkpoint's own file still has. */
  records(): readonly LedgerRecord[] {
    return this.unlisted().reduce(inPlace, this.ledger.read().records);
  }

  problems(): Problem[] {
    const lost = this.unlisted().length;
    const lacks = { file: this.ledger.locate(), cause: `it has lost the record of ${plural(lost, 'checkpoint')}` };
    return [...this.ledger.read().problems, ...(lost > 0 ? [lacks] : [])];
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

  /** Lists the checkpoints that have their text and have lost their data. A clear that was cut off leaves such ones too. */
  withoutData(): string[] {
    const names = new Set(listFolder(this.locate('checkpoints')).map(({ name }) => name));
    return this.everMade().flatMap(({ id }) => (names.has(`${id}.md`) && !names.has(`${id}.json`) ? id : []));
  }

  describe(record: Omit<CheckpointRecord, 'type'>, path = this.file(record.id, 'md')): Checkpoint {
    const { id, createdAt, reason, label, title, covers, snapshot, checkout, base, doubtful, span, filesNote } = record;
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
      doubtful,
      span,
      filesNote,
    };
  }

  /** A state that has lost some of its parts still gives the rest, and is not whole. */
  data(id: string): CheckpointData & { isWhole: boolean } {
    const file = this.file(id, 'json');
    const outline = readWith(checkpointOutline, file);
    if (!outline) throw new FileError(file, 'it does not exist');
    const { fields, isWhole } = this.parts.join(outline.parts ?? {});
    const state = { ...(isWhole ? {} : emptyState()), ...outline.state, ...fields };
    return { ...parseWith(checkpointData, { ...outline, state }, file), isWhole };
  }

  /** Names the parts that any data file of the session needs, the replaced ones included. */
  partsInUse(): Set<string> {
    const used = new Set<string>();
    for (const { name } of listFolder(this.locate('checkpoints')).filter((file) => file.name.endsWith('.json'))) {
      // A replaced file may be one that was damaged.
      const outline = attempt([], name, () => readWith(checkpointOutline, this.locate('checkpoints', name)));
      this.parts.join(outline?.parts ?? {}, used);
    }
    return used;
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

  file(id: string, ending: string): string {
    return this.locate('checkpoints', `${id}.${ending}`);
  }

  /** Finds the checkpoints that the ledger does not name. The folder is listed first, since a writer ends with the ledger. */
  private unlisted(): CheckpointRecord[] {
    const names = new Set(listFolder(this.locate('checkpoints')).map(({ name }) => name));
    const known = new Set(this.ledger.read().records.map((record) => record.type === 'checkpoint' && record.id));
    return [...names]
      .flatMap((name) => /^([^.]+)\.json$/.exec(name)?.[1] ?? [])
      .filter((id) => !known.has(id) && !names.has(`${id}.${PENDING}`))
      .flatMap((id) => {
        // `doctor` names a data file that cannot be read.
        const record = attempt([], id, () => readWith(checkpointOutline, this.file(id, 'json'))?.record);
        return record?.id === id ? [record] : [];
      });
  }
}

/** A checkpoint comes before those that cover more entries. The clock decides only between equals. */
function inPlace(records: readonly LedgerRecord[], found: CheckpointRecord): readonly LedgerRecord[] {
  const isLater = (record: LedgerRecord): boolean =>
    record.type === 'checkpoint' &&
    (record.covers.entries - found.covers.entries || record.createdAt.localeCompare(found.createdAt)) > 0;
  const next = records.findIndex(isLater);
  return records.toSpliced(next === -1 ? records.length : next, 0, found);
}
