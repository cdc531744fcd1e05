import { basename, extname, join, resolve } from 'node:path';
import { realPath, relativeInside } from '../../../disk/paths';
import { readJson } from '../../../disk/read';
import { asObject, asString } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import type { FileKind, Files } from '../../files';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type WatchTarget } from '../../source';

const TRANSCRIPTS = 'agent-transcripts';
const TRUST_FILE = '.workspace-trusted';

export type Report = Omit<Found, 'sessions'>;

export interface TranscriptFiles {
  cwd: string;
  path: string;
  /** The sub-agents' transcripts, by their ids. */
  subagents: Map<string, string>;
}

const TRUSTED_FOLDER: FileKind<string, string | undefined> = {
  read: (path) => asString(asObject(readJson(path)).workspacePath),
};

/** The variable moves only the terminal agent's folder, so the editor's is always read too. */
export function cursorHomes(scope: Scope): string[] {
  const moved = scope.variable('CURSOR_CONFIG_DIR');
  return [...new Set([join(scope.home, '.cursor'), ...(moved ? [resolve(scope.root, moved)] : [])])];
}

/** Finds the transcripts of the scope's projects, by their chats' ids. */
export function findTranscripts(scope: Scope, files: Files, report: Report): Map<string, TranscriptFiles> {
  const found = new Map<string, TranscriptFiles>();
  const timeOf = (path: string): number => files.stat(path, [])?.mtimeMs ?? 0;
  for (const projects of new Set(cursorHomes(scope).map((home) => realPath(join(home, 'projects'))))) {
    report.looked.push(projects);
    report.watch.push(watchOf(projects, scope));
    for (const { name } of files.list(projects, report.problems).filter((entry) => !entry.isFile())) {
      const project = join(projects, name);
      const cwd = mayBeWanted(name, scope) ? folderOf(project, scope, files) : undefined;
      if (cwd === undefined || !scope.includes(cwd)) {
        report.skipped.push(inAnotherProject(project, cwd ?? 'known only by the name of this folder'));
        continue;
      }
      for (const [id, paths] of transcriptsIn(join(project, TRANSCRIPTS), files, report.problems)) {
        const twin = found.get(id);
        if (!twin || timeOf(paths.path) > timeOf(twin.path)) found.set(id, { ...paths, cwd });
      }
    }
  }
  return found;
}

/** Where a chat has several layouts, the newest one counts. */
function transcriptsIn(folder: string, files: Files, problems: Problem[]): Map<string, Omit<TranscriptFiles, 'cwd'>> {
  const filesIn = (parent: string, extension: string): [id: string, path: string][] =>
    files
      .list(parent, problems)
      .filter(({ name }) => extname(name) === extension)
      .map(({ name }) => [basename(name, extension), join(parent, name)]);
  const nested = files
    .list(folder, problems)
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => filesIn(join(folder, name), '.jsonl').filter(([id]) => id === name));
  const paths = new Map([...filesIn(folder, '.txt'), ...filesIn(folder, '.jsonl'), ...nested]);
  return new Map(
    Array.from(paths, ([id, path]) => [
      id,
      { path, subagents: new Map(filesIn(join(folder, id, 'subagents'), '.jsonl')) },
    ]),
  );
}

/** Cursor names a project's folder after its path in this way. */
const slugOf = (path: string): string =>
  path
    .replace(/[^A-Za-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .toLowerCase();

const isAtOrBelow = (slug: string, folder: string): boolean => {
  const start = slugOf(folder);
  return start === '' || `${slug}-`.startsWith(`${start}-`);
};

const mayBeWanted = (name: string, scope: Scope): boolean =>
  scope.allProjects || scope.spellings.some((folder) => isAtOrBelow(slugOf(name), folder));

/** A slug cannot be turned back into a path, so the folders that would give it are looked for on the disk. */
function folderOf(project: string, scope: Scope, files: Files): string | undefined {
  // A file or folder that cannot be read only leaves the next way to try.
  const trusted = files.read(TRUSTED_FOLDER, join(project, TRUST_FILE), [])?.value;
  if (trusted !== undefined) return trusted;
  const slug = slugOf(basename(project));
  const search = (folder: string): string | undefined => {
    if (slugOf(folder) === slug) return folder;
    if (!isAtOrBelow(slug, folder)) return undefined;
    const inside = files.list(scope.presentPath(folder), []).filter((entry) => entry.isDirectory());
    return inside.reduce<string | undefined>((found, { name }) => found ?? search(join(folder, name)), undefined);
  };
  const top = process.platform === 'win32' ? `${slug.charAt(0).toUpperCase()}:\\` : '/';
  const exact = scope.spellings.find((folder) => slugOf(folder) === slug);
  return exact ?? [...scope.spellings, ...(scope.allProjects ? [top] : [])].map(search).find(Boolean);
}

/** One target covers all projects, so that a new one is followed from its first file on. */
function watchOf(folder: string, scope: Scope): WatchTarget {
  const ignored = (path: string): boolean => {
    const [project, child] = relativeInside(folder, path)?.split('/') ?? [];
    if (!project) return false;
    return !mayBeWanted(project, scope) || ![undefined, TRANSCRIPTS, TRUST_FILE].includes(child);
  };
  return { folder, depth: 4, ignored };
}
