import * as fs from 'node:fs';
import * as nodePath from 'node:path';
import { digest } from './digest';
import { errorCode, FileError, ifPresent } from './fileError';

/** Windows opens a file to resolve it, which fails while another program holds it. It may also have just gone. */
const UNRESOLVABLE = ['EBUSY', 'EPERM', 'ENOENT'];

const isWindowsPath = (path: string): boolean => /^(?:[a-z]:[\\/]|\\\\)/i.test(path);

export const isAbsolutePath = (path: string): boolean => path.startsWith('/') || isWindowsPath(path);

/** A path of another system, such as a folder in WSL or a container, names nothing on this disk. */
export const isLocalPath = (path: string): boolean =>
  process.platform === 'win32' ? isWindowsPath(path) : path.startsWith('/');

/** Some Windows programs write a path with the prefix for long ones, which cmd.exe refuses as a working folder. */
export const withoutLongPrefix = (path: string): string => path.replace(/^\\\\\?\\(?=[a-z]:)|(?<=^\\\\)\?\\UNC\\/i, '');

/** `path` relative to `folder` with forward slashes: '' for the folder itself, undefined for anything outside it. */
export function relativeInside(folder: string, path: string): string | undefined {
  // This shortcut serves the watcher, which asks about every file. Nearly all of its paths are already normalised.
  if (folder.startsWith('/') && path.startsWith(`${folder}/`) && process.platform !== 'darwin') {
    const rest = path.slice(folder.length + 1);
    if (!/(?:^|\/)\.{0,2}(?:\/|$)/.test(rest)) return rest;
  }
  if (isAbsolutePath(path) && isWindowsPath(path) !== isWindowsPath(folder)) return undefined;
  const flavour = isWindowsPath(folder) ? nodePath.win32 : nodePath.posix;
  // macOS hands out both Unicode spellings of one name.
  const spell = (text: string): string => withoutLongPrefix(process.platform === 'darwin' ? text.normalize() : text);
  const relative = flavour.relative(spell(folder), flavour.resolve(spell(folder), spell(path)));
  const parts = relative.split(flavour.sep);
  return parts[0] === '..' || flavour.isAbsolute(relative) ? undefined : parts.join('/');
}

/** Whether two paths differ at most in how they are written, as in a drive's letter case. Links are not followed. */
export const isSamePath = (one: string, other: string): boolean => relativeInside(one, other) === '';

/** Writes the start of a Windows path as `folder` does, if the path lies in it. Any other path keeps its spelling. */
export function spelledLike(folder: string, path: string): string {
  const inside = isWindowsPath(path) ? relativeInside(folder, path) : undefined;
  return inside === undefined ? withoutLongPrefix(path) : nodePath.win32.join(folder, inside);
}

/** With links resolved and letter case as on disk, as far as the path exists and can be looked at. */
export function realPath(path: string): string {
  if (!isLocalPath(path)) return path;
  try {
    if (fs.existsSync(path)) return fs.realpathSync.native(path);
  } catch (error) {
    if (!UNRESOLVABLE.includes(errorCode(error) ?? '')) throw error;
  }
  const parent = nodePath.dirname(path);
  return parent === path ? path : nodePath.join(realPath(parent), nodePath.basename(path));
}

/**
 * Joins `parts` to `root`, and refuses a result that leaves it or passes through a symbolic link: a cloned repository
 * can bring links that lead anywhere.
 */
export function confined(root: string, ...parts: string[]): string {
  const path = nodePath.resolve(root, ...parts);
  const relative = relativeInside(root, path);
  if (relative === undefined) throw new FileError(path, `it lies outside ${root}`);
  let walked = root;
  for (const part of relative.split('/').filter(Boolean)) {
    walked = nodePath.join(walked, part);
    const stats = ifPresent(walked, () => fs.lstatSync(walked, { throwIfNoEntry: false }));
    if (!stats) break;
    if (stats.isSymbolicLink()) throw new FileError(walked, 'it is a symbolic link, which Baton does not follow');
  }
  return path;
}

/** A file name for any text, distinct on file systems that ignore case too. A plain name stays as it is. */
export function safeName(text: string): string {
  const reserved = /^(?:con|prn|aux|nul|com\d|lpt\d)$/.test(text);
  if (/^[a-z0-9][a-z0-9_-]{0,99}$/.test(text) && !reserved) return text;
  return `${text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 40)}+${digest(text)}`;
}
