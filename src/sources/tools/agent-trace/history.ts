import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitObjects, type GitCommit } from '../../../disk/gitObjects';
import { pacer } from '../../../disk/pace';
import { attempt, type Problem } from '../../../base/problem';
import { isoTime, parseTime } from '../../../base/time';
import type { FileKind, Files } from '../../files';
import { traceFolder, tracePath } from './files';

/** One of the program's commits, with what its message says. */
export interface TraceCommit extends Omit<GitCommit, 'message' | 'seconds'> {
  at: string;
  action: string | undefined;
  summary: string;
  actor: string;
  agent: string | undefined;
  session: string | undefined;
  paths: string[];
}

/** Gives the id of a file's content after a commit. It is null for no file, and undefined where it cannot be read. */
export type VersionOf = (commit: string | undefined, path: string) => string | null | undefined;

/** The program accepts its git directory in either of two places. Undefined where there is none. */
export function repositoryIn(root: string): GitObjects | undefined {
  const places = [tracePath(root, 'repo', '.git'), tracePath(root, 'repo')];
  const folder = places.find((place) => existsSync(join(place, 'HEAD')));
  return folder === undefined ? undefined : new GitObjects(folder);
}

/** Remembers what it has read of the program's repository, since neither a commit nor a tree ever changes. */
export class History {
  private readonly known = new Map<string, TraceCommit>();
  private readonly versions = new Map<string, string | null>();

  /** Gives the commits oldest first. Damage costs the commit that it is in, and those before it. */
  async commits(repository: GitObjects, problems: Problem[]): Promise<TraceCommit[]> {
    const commits: TraceCommit[] = [];
    const pace = pacer();
    let next = attempt(problems, repository.folder, () => repository.head());
    while (next !== undefined) {
      const id = next;
      const commit = attempt(problems, repository.folder, () => this.commit(repository, id));
      if (commit) commits.push(commit);
      next = commit?.parent;
      await pace();
    }
    return commits.reverse();
  }

  /** Gives the id of a file's content after a commit, or null where the file did not exist then. */
  version(repository: GitObjects, commit: string | undefined, path: string): string | null {
    if (commit === undefined) return null;
    const key = `${commit} ${path}`;
    if (!this.versions.has(key)) {
      this.versions.set(key, repository.fileIn(this.commit(repository, commit).tree, path) ?? null);
    }
    return this.versions.get(key) ?? null;
  }

  private commit(repository: GitObjects, id: string): TraceCommit {
    const commit = this.known.get(id) ?? parseCommit(repository.commit(id));
    this.known.set(id, commit);
    return commit;
  }
}

const HISTORY: FileKind<History> = { read: (_path, _stats, previous) => previous ?? new History() };

export const historyOf = (repository: GitObjects, files: Files, problems: Problem[]): History =>
  files.read(HISTORY, join(repository.folder, 'HEAD'), problems)?.value ?? new History();

/** Differs after each commit. A repository that cannot be read is reported by those who read its history. */
export const historyRevision = (root: string): string | undefined =>
  attempt([], traceFolder(root), () => repositoryIn(root)?.head());

function parseCommit({ message, seconds, ...place }: GitCommit): TraceCommit {
  const action = /^\[agent-trace\] (\w+)/.exec(message)?.[1];
  const lines = action === undefined ? [] : message.split('\n').slice(1);
  const all = (start: string): string[] =>
    lines.filter((line) => line.startsWith(start)).map((line) => line.slice(start.length));
  return {
    ...place,
    at: parseTime(seconds) ?? isoTime(0),
    action,
    summary: all('summary: ')[0] ?? '',
    actor: all('actor: ')[0] ?? 'system',
    agent: all('agent: ')[0],
    session: all('session: ')[0],
    // The action and the document's type follow the path. On Windows the program writes it with backslashes.
    paths: all('file:\t').map((line) => line.split('\t').slice(0, -2).join('\t').replaceAll('\\', '/')),
  };
}
