import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FileError } from '../disk/fileError';
import { confined, safeName } from '../disk/paths';
import { readJson } from '../disk/read';
import { asCount, asObject } from '../base/json';
import type { SessionRef } from '../model/session';

export const FORMAT_VERSION = 1;

export const storeFolder = (root: string): string => join(root, '.agent-trace', 'baton');

/** A path in the store, refused if a link lies on the way. */
export const storePath = (root: string, ...parts: string[]): string => confined(root, storeFolder(root), ...parts);

export const sessionFolderName = ({ source, id }: SessionRef): string => `${safeName(source)}--${safeName(id)}`;

export const isEnabled = (root: string): boolean => existsSync(storeFolder(root));

/** Throws unless this version of Baton may read and write the store. */
export function checkFormat(root: string): void {
  const file = storePath(root, 'format.json');
  const format = readJson(file);
  if (format === undefined) return;
  const version = asCount(asObject(format).version);
  if (version === undefined) throw new FileError(file, 'it holds no format version');
  if (version > FORMAT_VERSION) {
    const versions = `format ${version}, and this version reads format ${FORMAT_VERSION}`;
    throw new FileError(file, `a newer Baton wrote this store (${versions}). It is left untouched; update Baton`);
  }
}
