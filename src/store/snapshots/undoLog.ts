import { join } from 'node:path';
import { FileError } from '../../disk/fileError';
import { listFolder, readJson } from '../../disk/read';
import { remove, writeJson } from '../../disk/write';
import { asArray, asCount, asObject, asString } from '../../session/json';
import { parseTime } from '../../session/time';
import { isKnownMode, type Change, type Version } from './differences';
import { isObjectId, type Repository } from './repository';
import { isOrdinaryPath } from './treePaths';

const UNDO_DEPTH = 20;

/** What one restore or revert set out to do. It is on disk before the first file changes. */
export interface UndoRecord {
  /** Its place in the log. */
  number: number;
  /** "restore of cp-…" */
  what: string;
  at: string;
  checkout: string;
  /** The snapshot of the moment before. */
  before: string;
  changes: Change[];
}

/** The last restores and reverts. Only a holder of the repository's lock writes to it. */
export class UndoLog {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = repository.path('undo');
  }

  newest(): UndoRecord | undefined {
    const number = this.numbers().at(-1);
    return number === undefined ? undefined : this.read(number);
  }

  /** The snapshots that the records need. A damaged record is reported when its turn comes, and needs none. */
  snapshots(): string[] {
    return this.numbers().flatMap((number) => {
      try {
        return this.read(number).before;
      } catch (error) {
        if (error instanceof DamagedRecord) return [];
        throw error;
      }
    });
  }

  add(record: Omit<UndoRecord, 'number'>): UndoRecord {
    const numbers = this.numbers();
    const added = { ...record, number: (numbers.at(-1) ?? 0) + 1 };
    this.save(added);
    numbers.slice(0, 1 - UNDO_DEPTH).forEach((number) => this.drop(number));
    return added;
  }

  save({ number, ...record }: UndoRecord): void {
    writeJson(this.fileOf(number), record);
  }

  drop(number: number): void {
    remove(this.fileOf(number));
  }

  fileOf(number: number): string {
    return join(this.folder, `${number}.json`);
  }

  private numbers(): number[] {
    return listFolder(this.folder)
      .filter(({ name }) => /^[1-9]\d{0,14}\.json$/.test(name))
      .map(({ name }) => parseInt(name, 10))
      .sort((one, other) => one - other);
  }

  private read(number: number): UndoRecord {
    const file = this.fileOf(number);
    const refuse = (): never => {
      throw new DamagedRecord(file, 'it is not an undo record that Baton wrote; remove it');
    };
    const checked = (value: unknown, isValid: (text: string) => boolean): string =>
      typeof value === 'string' && isValid(value) ? value : refuse();
    const version = (value: unknown): Version | null => {
      if (value === null) return null;
      const { mode, blob, permissions } = asObject(value);
      return { mode: checked(mode, isKnownMode), blob: checked(blob, isObjectId), permissions: asCount(permissions) };
    };
    let saved;
    try {
      saved = asObject(readJson(file));
    } catch (error) {
      if (error instanceof FileError && error.cause instanceof SyntaxError) return refuse();
      throw error;
    }
    return {
      number,
      what: asString(saved.what) ?? refuse(),
      at: parseTime(saved.at) ?? refuse(),
      checkout: asString(saved.checkout) ?? refuse(),
      before: checked(saved.before, isObjectId),
      changes: asArray(saved.changes)
        .map(asObject)
        .map(({ path, from, to }) => ({ path: checked(path, isOrdinaryPath), from: version(from), to: version(to) })),
    };
  }
}

class DamagedRecord extends FileError {}
