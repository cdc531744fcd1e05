import { copyFileSync } from 'node:fs';
import { basename } from 'node:path';
import { onFile } from '../disk/fileError';
import { quickWrite } from '../disk/quickWrite';
import { readBytes } from '../disk/read';
import { appendLines, flush, makeFolder, move, remove, writeAtomic, writeJson } from '../disk/write';
import type { Entry } from '../model/entry';
import type { SessionRef } from '../model/session';
import { CheckpointStore, PENDING } from './checkpointStore';
import { Journal } from './journal';
import { sessionFolderName, type StoreFolder } from './layout';
import { replaceLog } from './recordLog';
import {
  readWith,
  sessionRecord,
  type CheckpointData,
  type CheckpointRecord,
  type LedgerRecord,
  type SessionRecord,
} from './schemas';

/** Reads all that Baton stores about one session. */
export class SessionFolder {
  readonly journal = new Journal(() => this.path('journal.jsonl'));
  readonly checkpoints: CheckpointStore;

  constructor(
    private readonly store: StoreFolder,
    readonly session: SessionRef,
  ) {
    this.checkpoints = new CheckpointStore(session, (...parts) => this.path(...parts));
  }

  path(...parts: string[]): string {
    return this.store.path('sessions', sessionFolderName(this.session), ...parts);
  }

  record(): SessionRecord {
    return readWith(sessionRecord, this.path('session.json')) ?? { ...this.session };
  }
}

/** Writes to one session's folder. Only `Store.exclusive` hands one out, so its user holds the lock. */
export class SessionWriter {
  /** `markChanged` runs after each write, and tells the readers to look again. */
  constructor(
    readonly folder: SessionFolder,
    readonly markChanged: () => void,
  ) {}

  /** An update with no changes still makes the record. */
  update(changes: Partial<SessionRecord> = {}): void {
    writeJson(this.folder.path('session.json'), { ...this.folder.record(), ...changes });
    this.markChanged();
  }

  appendToJournal(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    const lines = entries.map((entry) => JSON.stringify(entry));
    appendLines(this.folder.journal.locate(), lines);
    this.markChanged();
  }

  appendToLedger(record: LedgerRecord): void {
    appendLines(this.folder.checkpoints.ledger.locate(), [JSON.stringify(record)]);
    this.markChanged();
  }

  /** The ledger line comes last, so that a crash leaves no half-made checkpoint. */
  addCheckpoint(record: CheckpointRecord, data: CheckpointData, markdown: string, original?: Buffer): void {
    const { checkpoints } = this.folder;
    quickWrite(checkpoints.file(record.id, PENDING), '');
    if (original) writeAtomic(checkpoints.file(record.id, 'original.md'), original);
    writeAtomic(checkpoints.file(record.id, 'md'), markdown);
    this.writeData(record.id, data, record);
    this.appendToLedger(record);
    remove(checkpoints.file(record.id, PENDING));
  }

  /** Returns the file that keeps the replaced text, if there was any. */
  replaceCheckpoint(id: string, data: CheckpointData, markdown: string): string | undefined {
    const { checkpoints } = this.folder;
    const version = `replaced-${Date.now()}`;
    const [before, dataBefore] = ['md', 'json'].map((ending) => readBytes(checkpoints.file(id, ending)));
    if (before) writeAtomic(checkpoints.file(id, `${version}.md`), before);
    if (dataBefore) writeAtomic(checkpoints.file(id, `${version}.json`), dataBefore);
    const record = checkpoints.everMade().find((made) => made.id === id);
    this.writeData(id, data, record);
    writeAtomic(checkpoints.file(id, 'md'), markdown);
    this.markChanged();
    return before && checkpoints.file(id, `${version}.md`);
  }

  /** The checkpoint's files do not go to the trash, so this is final. */
  deleteCheckpoint(id: string): void {
    this.folder.checkpoints.filesOf([id]).forEach(remove);
    this.markChanged();
  }

  /** Deletes the parts that no checkpoint needs. Call it only while the trash is empty, since that may need any. */
  dropUnusedParts(): void {
    const { checkpoints } = this.folder;
    const { log } = checkpoints.parts;
    const { records } = log.read();
    const used = checkpoints.partsInUse();
    const kept = records.filter(({ id }) => used.has(id));
    if (kept.length < records.length) replaceLog(log.locate(), kept);
  }

  /** Keeps a byte-exact copy of another tool's file, and returns where. */
  keepOriginal(file: string): string {
    makeFolder(this.folder.path('originals'));
    const copy = this.folder.path('originals', `${Date.now()}-${basename(file)}`);
    onFile(file, () => copyFileSync(file, `${copy}.tmp`));
    flush(`${copy}.tmp`);
    move(`${copy}.tmp`, copy);
    return copy;
  }

  private writeData(id: string, data: CheckpointData, record: CheckpointRecord | undefined): void {
    const { checkpoints } = this.folder;
    const { inline, ids, added } = checkpoints.parts.split(data.state);
    const lines = added.map((part) => JSON.stringify(part));
    appendLines(checkpoints.parts.log.locate(), lines);
    writeAtomic(checkpoints.file(id, 'json'), `${JSON.stringify({ ...data, state: inline, parts: ids, record })}\n`);
  }
}
