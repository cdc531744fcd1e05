import type { Dirent } from 'node:fs';
import { join, resolve } from 'node:path';
import { digest } from '../../disk/digest';
import { FileCache } from '../../disk/fileCache';
import { pacer } from '../../disk/pace';
import { realPath } from '../../disk/paths';
import { listFolder, readJson, readText } from '../../disk/read';
import { asObject } from '../../session/json';
import { attempt, type Problem } from '../../session/problem';
import type { Scope } from '../scope';

export const PROJECT_ROOT_FILE = '.project_root';
const HASH_NAME = /^[\da-f]{64}$/;
/** How many of the workspace's folders are tried against a hash, nearest the top first. */
const HASHED_FOLDERS = 1000;

export const geminiHome = (scope: Scope): string => resolve(scope.variable('GEMINI_CLI_HOME') ?? scope.home, '.gemini');

/** Gemini's folders, one for each folder it was launched in, and which of them are this workspace's. */
export class Projects {
  readonly folder: string;
  /** Each of our project folders, with the folder that it stands for. */
  ours = new Map<string, string>();
  foreign = new Map<string, string>();
  /** Those that do not say which folder they stand for, at least not yet. */
  unplaced: string[] = [];
  problems: Problem[] = [];
  private readonly registry: string;
  private readonly roots = new FileCache((path) => readText(path)?.trim());
  private readonly registered = new FileCache(readRegistry);
  private hashes: Map<string, string> | undefined;

  constructor(private readonly scope: Scope) {
    // A watch on a link sees nothing.
    this.folder = realPath(join(geminiHome(scope), 'tmp'));
    this.registry = join(geminiHome(scope), 'projects.json');
  }

  async update(): Promise<void> {
    const pace = pacer();
    const [ours, foreign, unplaced] = [new Map<string, string>(), new Map<string, string>(), [] as string[]];
    this.problems = [];
    const registered = attempt(this.problems, this.registry, () => this.registered.get(this.registry));
    const folders =
      attempt(this.problems, this.folder, () => listFolder(this.folder))?.filter((entry) => !entry.isFile()) ?? [];
    for (const { name } of folders) {
      const project = join(this.folder, name);
      const root =
        this.recordedRoot(project) ??
        registered?.get(name) ??
        (HASH_NAME.test(name) ? await this.unhash(name) : undefined);
      if (root !== undefined) (this.scope.checkoutOf(root) === undefined ? foreign : ours).set(project, root);
      else if (HASH_NAME.test(name)) foreign.set(project, 'known only by a hash of its path');
      // The CLI keeps its own programs in `bin`.
      else if (name !== 'bin') unplaced.push(project);
      await pace();
    }
    Object.assign(this, { ours, foreign, unplaced });
  }

  private recordedRoot(project: string): string | undefined {
    const marker = join(project, PROJECT_ROOT_FILE);
    return attempt(this.problems, marker, () => this.roots.get(marker)) || undefined;
  }

  /** Old releases named the folder by a hash alone, so the only way back is to hash the candidates. */
  private async unhash(hash: string): Promise<string | undefined> {
    if (!this.hashes) {
      const pace = pacer();
      const folders = [...this.scope.spellings];
      for (const folder of folders) {
        if (folders.length >= HASHED_FOLDERS) break;
        for (const { name } of subfolders(folder)) folders.push(join(folder, name));
        await pace();
      }
      const spellings = folders.flatMap((path) => [path, path.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())]);
      this.hashes = new Map(spellings.map((path) => [hashOf(path), path]));
    }
    return this.hashes.get(hash);
  }
}

const hashOf = (path: string): string => digest(path, 64);

/** The registered folders, under both names that Gemini's folder for each may have. */
const readRegistry = (file: string): Map<unknown, string> =>
  new Map(
    Object.entries(asObject(asObject(readJson(file)).projects)).flatMap(([path, slug]) => [
      [slug, path],
      [hashOf(path), path],
    ]),
  );

function subfolders(folder: string): Dirent[] {
  // Nobody launched an agent in a folder that cannot be read, so that is no problem.
  const entries = attempt([], folder, () => listFolder(folder)) ?? [];
  return entries.filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name));
}
