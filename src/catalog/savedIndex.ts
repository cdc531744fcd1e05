import { join, sep } from 'node:path';
import { digest } from '../disk/digest';
import { parseJson } from '../disk/parseJson';
import { quickWrite } from '../disk/quickWrite';
import { listFolder, openFile, readText, signatureOf, statIfPresent } from '../disk/read';
import { makeFolder, remove } from '../disk/write';
import { asObject, asString } from '../base/json';
import { attempt, type Problem } from '../base/problem';

/** The build puts a digest of the source here, since what another version saved may have been parsed differently. */
const BUILD = process.env.BATON_BUILD ?? 'unbuilt';
const HEADER_BYTES = 8192;
const SHARD_NAME = /\.index$/;
/** A slash is in no file's name, so it can set a part's name off from that. */
const PART = '/';

const fileIn = (name: string): string => name.split(PART, 1)[0] ?? name;

/** The saved results of one kind for the files of one folder. */
interface Shard {
  file: string;
  folder: string;
  /** The folder's signature when the results of deleted files were last removed from the shard. */
  prunedAt: string | undefined;
  /** Each file's name, with its signature and its result. */
  results: Map<string, [string, unknown]>;
  changed: boolean;
}

/**
 * What was made of each file, kept between processes in the user's cache folder. A result counts only while its file has
 * the same signature, and a shard only while its checksum holds, so a lost, damaged or outdated index costs only time.
 * Shards are replaced whole: of two processes that save one at once, the loser's results are made again.
 */
export class SavedIndex {
  /** Why it could not be read or saved. That changes no answer, so only `doctor` tells of it. */
  problems: Problem[] = [];
  private readonly shards = new Map<string, Shard>();
  private swept = false;

  constructor(
    readonly folder: string,
    /** Told of the files that have been deleted since their results were saved. */
    private readonly onDeleted: (paths: string[]) => void,
  ) {}

  /** `part` tells apart several results for one file, such as the sessions of a database. */
  get(kind: string, path: string, signature: string, part = ''): unknown {
    const { shard, name } = this.placeOf(kind, path);
    const [savedFor, value] = shard.results.get(name + (part && PART + part)) ?? [];
    return savedFor === signature ? value : undefined;
  }

  set(kind: string, path: string, signature: string, value: unknown, part = ''): void {
    if (value === undefined) return;
    const { shard, name } = this.placeOf(kind, path);
    shard.results.set(name + (part && PART + part), [signature, value]);
    shard.changed = true;
  }

  /**
   * Saves new results and drops those of deleted files. The first call with `sweep` also prunes the shards that this
   * process has not loaded.
   */
  save(sweep: boolean): void {
    this.problems = [];
    const unneeded = sweep && !this.swept ? this.outdatedShards() : [];
    this.swept ||= sweep;
    for (const shard of [...this.shards.values(), ...unneeded])
      attempt(this.problems, shard.file, () => this.write(shard));
  }

  private placeOf(kind: string, path: string): { shard: Shard; name: string } {
    const end = path.lastIndexOf(sep);
    const folder = path.slice(0, end);
    const key = `${kind}-${folder}`;
    const shard = this.shards.get(key) ?? this.load(join(this.folder, `${kind}-${digest(folder)}.index`), folder);
    this.shards.set(key, shard);
    return { shard, name: path.slice(end + 1) };
  }

  private load(file: string, folder: string): Shard {
    const [first = '', body = ''] = (attempt(this.problems, file, () => readText(file)) ?? '').split('\n');
    const header = headerIn(first);
    const isSound = header.checksum === digest(BUILD + folder + body);
    const results = new Map(isSound ? (JSON.parse(body) as [string, [string, unknown]][]) : []);
    return {
      file,
      folder,
      prunedAt: isSound ? header.prunedAt : undefined,
      results,
      changed: !isSound && first !== '',
    };
  }

  private write(shard: Shard): void {
    const { file, folder, results } = shard;
    const now = signatureOf(statIfPresent(folder));
    if (now !== shard.prunedAt && results.size > 0) {
      const present = new Set(listFolder(folder).map(({ name }) => name));
      const deleted = [...results.keys()].filter((name) => !present.has(fileIn(name)));
      if (deleted.length > 0) this.onDeleted(deleted.map((name) => folder + sep + fileIn(name)));
      for (const name of deleted) results.delete(name);
      shard.changed = true;
    }
    shard.prunedAt = now;
    if (!shard.changed) return;
    shard.changed = false;
    if (results.size === 0) {
      remove(file);
      return;
    }
    const body = JSON.stringify([...results]);
    makeFolder(this.folder, 0o700);
    quickWrite(
      file,
      `${JSON.stringify({ folder, prunedAt: now, checksum: digest(BUILD + folder + body) })}\n${body}`,
      0o600,
    );
  }

  /** Only a shard's first line is read, unless its folder has changed. */
  private outdatedShards(): Shard[] {
    const loaded = new Set([...this.shards.values()].map(({ file }) => file));
    const names = attempt(this.problems, this.folder, () => listFolder(this.folder)) ?? [];
    const files = names
      .map(({ name }) => join(this.folder, name))
      .filter((file) => SHARD_NAME.test(file) && !loaded.has(file));
    return files.flatMap((file) => {
      const outdated = attempt(this.problems, file, () => {
        const { folder = '', prunedAt } = headerIn(firstLine(file));
        return prunedAt === signatureOf(statIfPresent(folder))
          ? undefined
          : { ...this.load(file, folder), changed: true };
      });
      return outdated ?? [];
    });
  }
}

function headerIn(line: string): Partial<Record<'folder' | 'prunedAt' | 'checksum', string>> {
  const parsed = parseJson(line);
  const { folder, prunedAt, checksum } = asObject('value' in parsed ? parsed.value : undefined);
  return { folder: asString(folder), prunedAt: asString(prunedAt), checksum: asString(checksum) };
}

function firstLine(path: string): string {
  const file = openFile(path);
  try {
    return file?.read(0, HEADER_BYTES).toString().split('\n', 1)[0] ?? '';
  } finally {
    file?.close();
  }
}
