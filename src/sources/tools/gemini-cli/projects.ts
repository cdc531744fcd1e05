import { join, resolve } from 'node:path';
import { digest } from '../../../disk/digest';
import { pacer } from '../../../disk/pace';
import { realPath } from '../../../disk/paths';
import { readJson, readText } from '../../../disk/read';
import { asObject } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import type { FileKind, Files } from '../../files';
import type { Scope } from '../../scope';

export const PROJECT_ROOT_FILE = '.project_root';
const HASH_NAME = /^[\da-f]{64}$/;
/** How many of the workspace's folders are tried against a hash, nearest the top first. */
const HASHED_FOLDERS = 1000;

const homeOf = (scope: Scope): string => scope.variable('GEMINI_CLI_HOME') ?? scope.home;

export const geminiHome = (scope: Scope): string => resolve(homeOf(scope), '.gemini');

/** In the macOS sandbox, Gemini may not write to its own folder, so it keeps its chats and their registry here. */
export const sandboxHome = (scope: Scope): string => resolve(homeOf(scope), '.cache', '.gemini');

/** Gemini's folders, one for each folder it was launched in. */
export interface Projects {
  folder: string;
  /** The project folders in scope, each with the folder that it stands for. */
  ours: Map<string, string>;
  foreign: Map<string, string>;
  /** Those that do not say which folder they stand for, at least not yet. */
  unplaced: string[];
}

const hashOf = (path: string): string => digest(path, 64);

const PROJECT_ROOT: FileKind<string, string | undefined> = { read: (path) => readText(path)?.trim() || undefined };

/** The registered folders, under both names that Gemini's folder for each may have. */
const REGISTRY: FileKind<Map<unknown, string>> = {
  read: (file) =>
    new Map(
      Object.entries(asObject(asObject(readJson(file)).projects)).flatMap(([path, slug]) => [
        [slug, path],
        [hashOf(path), path],
      ]),
    ),
};

export async function readProjects(home: string, scope: Scope, files: Files, problems: Problem[]): Promise<Projects> {
  // A watch on a link sees nothing.
  const folder = realPath(join(home, 'tmp'));
  const projects: Projects = { folder, ours: new Map(), foreign: new Map(), unplaced: [] };
  const registry = join(home, 'projects.json');
  files.doubt(registry);
  const registered = files.read(REGISTRY, registry, problems)?.value;
  let hashes: Map<string, string> | undefined;
  const pace = pacer();
  for (const { name } of files.list(folder, problems).filter((entry) => !entry.isFile())) {
    const project = join(folder, name);
    const recorded =
      files.read(PROJECT_ROOT, join(project, PROJECT_ROOT_FILE), problems)?.value ?? registered?.get(name);
    const isHashed = recorded === undefined && HASH_NAME.test(name);
    if (isHashed) hashes ??= hashedFolders(scope, files);
    const root = recorded ?? hashes?.get(name);
    if (root !== undefined) (scope.includes(root) ? projects.ours : projects.foreign).set(project, root);
    else if (isHashed) projects.foreign.set(project, 'known only by a hash of its path');
    // The CLI keeps its own programs in `bin`.
    else if (name !== 'bin') projects.unplaced.push(project);
    await pace();
  }
  return projects;
}

/** Old releases named the folder by a hash alone, so the only way back is to hash the candidates. */
function hashedFolders(scope: Scope, files: Files): Map<string, string> {
  const folders = [...scope.spellings];
  for (const folder of folders) {
    if (folders.length >= HASHED_FOLDERS) break;
    // Nobody launched an agent in a folder that cannot be read, so that is no problem.
    const inside = files
      .list(scope.presentPath(folder), [])
      .filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name));
    for (const { name } of inside) folders.push(join(folder, name));
  }
  const spellings = folders.flatMap((path) => [path, path.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())]);
  return new Map([...new Set(spellings)].map((path) => [hashOf(path), path]));
}
