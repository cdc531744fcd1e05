import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { randomHex } from '../disk/digest';
import { FileError } from '../disk/fileError';
import { confined, safeName } from '../disk/paths';
import { readJson } from '../disk/read';
import { asCount, asObject } from '../base/json';
import { attempt, type Problem } from '../base/problem';
import type { SessionRef } from '../model/session';

export const FORMAT_VERSION = 2;
export const FORMAT_FILE = 'format.json';
/** A store lies here in a folder with no repository. Format 1 knew no other place. */
export const IN_CHECKOUT = '.agent-trace/baton';

export const sessionFolderName = ({ source, id }: SessionRef): string => `${safeName(source)}--${safeName(id)}`;

/** A damaged file is kept here once it is out of use, since a person may still get something out of it. */
export const damagedPath = (storeFolder: string, file: string): string =>
  confined(storeFolder, 'damaged', `${randomHex(8)}-${basename(file)}`);

/** A folder that holds a store, or may come to. */
export class StoreFolder {
  /** No link is followed below `anchor`. */
  private constructor(
    readonly folder: string,
    private readonly anchor: string,
  ) {}

  static inCheckout(root: string): StoreFolder {
    return new StoreFolder(join(root, IN_CHECKOUT), root);
  }

  static inRepository(commonDir: string): StoreFolder {
    return new StoreFolder(join(commonDir, 'baton'), commonDir);
  }

  /** The paths of format 1 are relative to this folder. */
  get checkout(): string {
    return dirname(dirname(this.folder));
  }

  /** A path in the store, refused if a link lies on the way. */
  path(...parts: string[]): string {
    return confined(this.anchor, this.folder, ...parts);
  }

  exists(): boolean {
    return existsSync(this.folder);
  }

  /** The format's file is written last when a store is made, so a store without it may be half merged. */
  hasFormat(): boolean {
    return existsSync(join(this.folder, FORMAT_FILE));
  }

  /** Gives undefined where the file is missing or damaged. Damage is added to `problems`. */
  version(problems: Problem[] = []): number | undefined {
    const file = this.path(FORMAT_FILE);
    return attempt(problems, file, () => {
      const format = readJson(file);
      const version = asCount(asObject(format).version);
      if (format !== undefined && version === undefined) throw new FileError(file, 'it holds no format version');
      return version;
    });
  }

  /** Throws unless this version of Baton may read and write the store. */
  checkFormat(): void {
    const version = this.version() ?? FORMAT_VERSION;
    if (version <= FORMAT_VERSION) return;
    const versions = `format ${version}, and this version reads format ${FORMAT_VERSION}`;
    const reason = `a newer Baton wrote this store (${versions}). It is left untouched; update Baton`;
    throw new FileError(this.path(FORMAT_FILE), reason);
  }
}
