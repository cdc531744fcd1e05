import * as fs from 'node:fs';
import { join } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { FileError, ifPresent, onFile } from './fileError';
import { parseJson } from './parseJson';

const MB = 1024 * 1024;
/** The largest file that is read in one piece. Line-by-line files have no limit. */
export const MAX_DOCUMENT_BYTES = 256 * MB;

export const statIfPresent = (path: string): fs.Stats | undefined =>
  ifPresent(path, () => fs.statSync(path, { throwIfNoEntry: false }));

/** Differs whenever the file's content may. */
export const signatureOf = (stats: fs.Stats | undefined): string =>
  stats ? `${stats.ino}-${stats.size}-${stats.mtimeMs}-${stats.ctimeMs}` : 'absent';

export const listFolder = (folder: string): fs.Dirent[] =>
  ifPresent(folder, () => fs.readdirSync(folder, { withFileTypes: true })) ?? [];

/** The bytes in a file, or in all the files below a folder. Links are not followed. */
export function sizeOnDisk(path: string): number {
  const stats = ifPresent(path, () => fs.lstatSync(path));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return listFolder(path).reduce((sum, { name }) => sum + sizeOnDisk(join(path, name)), 0);
}

/** Every entry below a folder that is not a folder, relative to it and with forward slashes. Links are not followed. */
export const filesBelow = (folder: string): string[] =>
  listFolder(folder).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
  );

export interface OpenFile {
  stats: fs.Stats;
  /** Up to `length` bytes from `position`. With `into`, the result shares that buffer. */
  read(position: number, length: number, into?: Buffer): Buffer;
  close(): void;
}

/** Opens a regular file. A pipe or a device in its place would otherwise block for ever. */
export function openFile(path: string): OpenFile | undefined {
  const fd = ifPresent(path, () => fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const stats = fs.fstatSync(fd);
  if (!stats.isFile()) {
    fs.closeSync(fd);
    throw new FileError(path, 'it is not a regular file');
  }
  return {
    stats,
    read: (position, length, into = Buffer.allocUnsafe(length)) =>
      into.subarray(
        0,
        onFile(path, () => fs.readSync(fd, into, 0, length, position)),
      ),
    close: () => fs.closeSync(fd),
  };
}

export function readBytes(path: string): Buffer | undefined {
  const file = openFile(path);
  if (!file) return undefined;
  try {
    if (file.stats.size > MAX_DOCUMENT_BYTES) {
      throw new FileError(path, `it is larger than the limit of ${MAX_DOCUMENT_BYTES / MB} MB`);
    }
    return file.read(0, file.stats.size);
  } finally {
    file.close();
  }
}

export const isUtf16 = (start: Buffer): boolean => getBOMEncoding(start)?.startsWith('utf-16') === true;

/** The text is UTF-8, unless a byte order mark says otherwise. */
export const decodeText = (bytes: Buffer): string => legacyHookDecode(bytes, 'utf-8');

export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && decodeText(bytes);
}

/** Undefined where the file is missing. */
export function readJson(path: string): unknown {
  const text = readText(path);
  if (text === undefined) return undefined;
  const parsed = parseJson(text);
  if ('fault' in parsed) throw new FileError(path, `it ${parsed.fault}`);
  return parsed.value;
}
