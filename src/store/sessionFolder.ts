import { basename } from 'node:path';
import { copyFileSync } from 'node:fs';
import { onFile } from '../disk/fileError';
import { makeFolder, move, writeJson } from '../disk/write';
import type { SessionRef } from '../session/session';
import { markChanged } from './changeMarks';
import { CheckpointShelf } from './checkpointShelf';
import { Journal } from './journal';
import { sessionFolderName, storePath } from './layout';
import { readWith, sessionRecord, type SessionRecord } from './schemas';

/** All that Baton stores about one session. Writers hold the store's lock. */
export class SessionFolder {
  readonly journal = new Journal(
    () => this.path('journal.jsonl'),
    () => this.markChanged(),
  );
  readonly checkpoints: CheckpointShelf;

  constructor(
    private readonly root: string,
    readonly session: SessionRef,
  ) {
    this.checkpoints = new CheckpointShelf(
      session,
      (...parts) => this.path(...parts),
      () => this.markChanged(),
    );
  }

  path(...parts: string[]): string {
    return storePath(this.root, 'sessions', sessionFolderName(this.session), ...parts);
  }

  record(): SessionRecord {
    return readWith(sessionRecord, this.path('session.json')) ?? { ...this.session };
  }

  /** With no changes it still makes the record. */
  update(changes: Partial<SessionRecord> = {}): void {
    writeJson(this.path('session.json'), { ...this.record(), ...changes });
    this.markChanged();
  }

  /** Keeps a byte-exact copy of another tool's file, and returns where. */
  keepOriginal(file: string): string {
    makeFolder(this.path('originals'));
    const copy = this.path('originals', `${Date.now()}-${basename(file)}`);
    onFile(file, () => copyFileSync(file, `${copy}.tmp`));
    move(`${copy}.tmp`, copy);
    return copy;
  }

  /** For a write that goes round `update`, the journal and the ledger, which each do this. */
  markChanged(): void {
    markChanged(this.root, this.session);
  }
}
