import { relativeInside } from '../disk/paths';
import type { Env } from '../disk/processes';
import { problemFrom, type Problem } from '../session/problem';
import { agentTrace } from '../sources/agent-trace';
import { TraceFinder } from '../sources/agent-trace/finder';
import { Scope } from '../sources/scope';
import type { Finder, Scan, Source, WatchTarget } from '../sources/source';
import { findWorktrees, type Worktrees } from './folders';

export interface SourceReport extends Scan {
  source: Source;
}

const NOTHING: Scan = { sessions: [], looked: [], skipped: [], problems: [] };

/** Every source's finder for one workspace, with what each last found. */
export class Finders {
  scope: Scope;
  /** The actions that write the shared files need more of this one than the others offer. */
  readonly trace: TraceFinder;
  private worktrees: Worktrees;
  private worktreeProblems: Problem[] = [];
  private readonly open = new Map<string, { finder: Finder; scan?: Scan }>();

  constructor(
    private readonly root: string,
    private readonly home: string,
    private readonly env: Env,
    private readonly sources: readonly Source[],
    private readonly focus?: string,
  ) {
    this.worktrees = this.readWorktrees();
    this.scope = new Scope(root, this.worktrees.folders, home, env, focus);
    this.trace = new TraceFinder(this.scope.root);
    this.openAll();
  }

  /** With `changed`, only the sources that watch those paths look again. */
  async scan(changed?: readonly string[]): Promise<void> {
    const { registry } = this.worktrees;
    if (!changed || (registry && within(changed, [{ folder: registry, depth: 1 }]).length > 0)) this.rescope();
    for (const [id, opened] of this.open) {
      try {
        const relevant = changed && opened.scan && within(changed, opened.finder.watchTargets());
        if (relevant?.length !== 0) opened.scan = await opened.finder.scan(relevant);
      } catch (error) {
        opened.scan = { ...NOTHING, problems: [problemFrom(error, id)] };
      }
    }
  }

  get(source: string): Finder | undefined {
    return this.open.get(source)?.finder;
  }

  reports(): SourceReport[] {
    return this.sources.map((source) => ({ source, ...(this.open.get(source.id)?.scan ?? NOTHING) }));
  }

  problems(): Problem[] {
    return [...this.worktreeProblems, ...this.reports().flatMap((report) => report.problems)];
  }

  watchTargets(): WatchTarget[] {
    const { registry } = this.worktrees;
    const targets = [...this.open.values()].flatMap(({ finder }) => finder.watchTargets());
    // Only `gitdir` says where a worktree is; the files beside it change with every commit.
    const ignored = (path: string): boolean => /\/(?!gitdir$)/.test(relativeInside(registry ?? '', path) ?? '');
    return registry ? [...targets, { folder: registry, depth: 1, ignored }] : targets;
  }

  private rescope(): void {
    const worktrees = this.readWorktrees();
    const same = worktrees.folders.join('\n') === this.worktrees.folders.join('\n');
    this.worktrees = worktrees;
    if (same) return;
    this.scope = new Scope(this.root, worktrees.folders, this.home, this.env, this.focus);
    this.openAll();
  }

  private openAll(): void {
    for (const source of this.sources) {
      this.open.set(source.id, { finder: source === agentTrace ? this.trace : source.open(this.scope) });
    }
  }

  private readWorktrees(): Worktrees {
    try {
      this.worktreeProblems = [];
      return findWorktrees(this.root);
    } catch (error) {
      this.worktreeProblems = [problemFrom(error, this.root)];
      return { folders: [] };
    }
  }
}

/** The paths that lie in one of the targets, or are a folder above one. */
function within(paths: readonly string[], targets: readonly WatchTarget[]): string[] {
  const concerns = (path: string, { folder, ignored }: WatchTarget): boolean =>
    relativeInside(path, folder) !== undefined || (relativeInside(folder, path) !== undefined && !ignored?.(path));
  return paths.filter((path) => targets.some((target) => concerns(path, target)));
}
