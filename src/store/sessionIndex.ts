import { opendirSync } from 'node:fs';
import { join } from 'node:path';
import { FileError, ifPresent } from '../disk/fileError';
import { pacer } from '../disk/pace';
import { confined, relativeInside } from '../disk/paths';
import { listFolder } from '../disk/read';
import { attempt, problemFrom, type Problem } from '../base/problem';
import type { SessionRef } from '../model/session';
import type { Signal } from '../model/status';
import { sessionFolderName, type StoreFolder } from './layout';
import { readWith, sessionRecord, type SessionRecord } from './schemas';
import { CHANGE_MARKS, readSignal } from './signals';
import { COPY_FILE } from './transcriptCopy';

/** A list needs this much of a session's folder. The object is replaced whenever anything in the folder changes. */
export interface StoredSession {
  record?: SessionRecord;
  signal?: Signal;
  hasJournal: boolean;
  hasCopy: boolean;
  /** The session has a journal, a connection, a pin, a copy or a checkpoint, so it is listed where no tool knows it. */
  hasContent: boolean;
  problems: Problem[];
}

/** Keeps the small files of every session's folder in memory. It only reads. */
export class SessionIndex {
  private readonly folders = new Map<string, StoredSession>();
  /** The refusal is set where the store cannot be read at all. */
  refusal?: Problem;
  private readFrom?: string;

  get(session: SessionRef): StoredSession | undefined {
    return this.folders.size === 0 ? undefined : this.folders.get(sessionFolderName(session));
  }

  all(): StoredSession[] {
    return [...this.folders.values()];
  }

  /** With `changed`, only the folders that hold those paths, or that they mark, are read again. */
  async refresh(store: StoreFolder, changed?: readonly string[]): Promise<void> {
    const isOutdated = this.refusal !== undefined || this.readFrom !== store.folder;
    this.readFrom = store.folder;
    try {
      store.checkFormat();
      const parent = store.path('sessions');
      this.refusal = undefined;
      const places = [parent, store.path(CHANGE_MARKS)];
      const isAbove = (path: string): boolean => places.some((place) => relativeInside(path, place) !== undefined);
      const everything = !changed || isOutdated || changed.some(isAbove);
      const names = everything
        ? [...this.folders.keys(), ...listFolder(parent).map(({ name }) => name)]
        : changed.flatMap((path) => places.map((place) => relativeInside(place, path)?.split('/')[0]));
      const pace = pacer();
      for (const name of new Set(names)) {
        if (name) this.load(parent, name);
        await pace();
      }
    } catch (error) {
      this.folders.clear();
      this.refusal = problemFrom(error, store.folder);
    }
  }

  private load(parent: string, name: string): void {
    const stored: StoredSession = { hasJournal: false, hasCopy: false, hasContent: false, problems: [] };
    const read = <T>(work: () => T): T | undefined => attempt(stored.problems, join(parent, name), work);
    const listed = read(() => listFolder(confined(parent, name))) ?? [];
    const files = new Set(listed.filter((file) => file.isFile()).map((file) => file.name));
    stored.hasJournal = files.has('journal.jsonl');
    stored.hasCopy = files.has(COPY_FILE);
    if (files.has('session.json')) stored.record = read(() => readRecord(parent, name));
    if (files.has('signal.json')) stored.signal = read(() => readSignal(join(parent, name, 'signal.json')));
    const hasCheckpoints = (): boolean => read(() => hasFiles(join(parent, name, 'checkpoints'))) ?? false;
    const isKept = stored.hasCopy || stored.record?.pinned === true;
    stored.hasContent = isKept || stored.hasJournal || stored.signal?.presence === 'held' || hasCheckpoints();
    if (files.size > 0 || stored.problems.length > 0) this.folders.set(name, stored);
    else this.folders.delete(name);
  }
}

/** Reads only one name, since a session can have thousands of checkpoints. */
function hasFiles(folder: string): boolean {
  const opened = ifPresent(folder, () => opendirSync(folder));
  try {
    return Boolean(opened?.readSync());
  } finally {
    opened?.closeSync();
  }
}

export function readRecord(parent: string, name: string): SessionRecord | undefined {
  const file = join(parent, name, 'session.json');
  const record = readWith(sessionRecord, file);
  if (record && sessionFolderName(record) !== name) throw new FileError(file, 'it describes another session');
  return record;
}
