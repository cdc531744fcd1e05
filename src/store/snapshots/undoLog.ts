import { join } from 'node:path';
import * as z from 'zod/mini';
import { FileError } from '../../disk/fileError';
import { parseJson } from '../../disk/parseJson';
import { listFolder, readText } from '../../disk/read';
import { remove, writeJson } from '../../disk/write';
import { attempt, type Problem } from '../../base/problem';
import { time } from '../schemas';
import { isKnownMode, type Change } from './differences';
import { permissionsSchema, type Permissions } from './manifest';
import { isObjectId, type Repository } from './repository';
import { isOrdinaryPath } from './treePaths';

const UNDO_DEPTH = 20;

const objectId = z.string().check(z.refine(isObjectId));
const version = z.nullable(
  z.object({
    mode: z.string().check(z.refine(isKnownMode)),
    blob: objectId,
    permissions: z.optional(z.number().check(z.nonnegative())),
  }),
);
const savedRecord = z.object({
  what: z.string(),
  at: time,
  checkout: z.string(),
  workspace: z.optional(z.string()),
  before: objectId,
  changes: z.array(z.object({ path: z.string().check(z.refine(isOrdinaryPath)), from: version, to: version })),
  title: z.optional(z.string()),
  folders: z.optional(permissionsSchema),
  unfinished: z.optional(z.boolean()),
  stuck: z.optional(z.string()),
});

/** What one restore or revert set out to do. It is on disk before the first file changes. */
export interface UndoRecord {
  /** The number gives the record's place in the log. */
  number: number;
  /** "restore of cp-…" */
  what: string;
  at: string;
  checkout: string;
  /** The workspace from which it was asked for. Format 1 has none, as each workspace had a log of its own. */
  workspace?: string;
  /** This snapshot holds the versions that an undo needs. */
  before: string;
  changes: Change[];
  /** The checkpoint's label or title. */
  title?: string;
  /** These folders of the changed files were private. */
  folders?: Permissions;
  /** This is set until the last file has been written, so it stays set where the restore was cut off. */
  unfinished?: boolean;
  /** An undo could not put these changes back while the files had this signature. */
  stuck?: string;
}

/** The last restores and reverts. Only a holder of the repository's lock writes to it. */
export class UndoLog {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = repository.path('undo');
  }

  /** Gives the readable records, oldest first, and a problem for each of the others. */
  read(): { records: UndoRecord[]; problems: Problem[] } {
    const problems: Problem[] = [];
    const records = this.numbers().flatMap(
      (number) => attempt(problems, this.fileOf(number), () => this.readOne(number)) ?? [],
    );
    return { records, problems };
  }

  add(record: Omit<UndoRecord, 'number'>): UndoRecord {
    const earlier = this.read().records.filter(({ workspace }) => workspace === record.workspace);
    const added = { ...record, number: (this.numbers().at(-1) ?? 0) + 1 };
    this.save(added);
    for (const { number } of earlier.slice(0, 1 - UNDO_DEPTH)) this.drop(number);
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

  private readOne(number: number): UndoRecord {
    const file = this.fileOf(number);
    const json = parseJson(readText(file) ?? '');
    const saved = savedRecord.safeParse('value' in json ? json.value : undefined);
    if (!saved.success) throw new FileError(file, 'it is not an undo record that Baton wrote');
    return { number, ...saved.data };
  }
}
