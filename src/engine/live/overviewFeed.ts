import { setTimeout as pause } from 'node:timers/promises';
import { mask } from '../../analysis/secrets/mask';
import { formatProblem, messageOf } from '../../base/problem';
import { rerunner } from '../../base/rerun';
import { printable } from '../../base/text';
import { isoTime } from '../../base/time';
import { AllProjects, sessionsAcross, type Listed } from '../../catalog/allProjects';
import { WorkspaceWatcher } from '../../catalog/watcher';
import type { Workspace, WorkspaceOptions } from '../../catalog/workspace';
import { isRecent } from '../../model/attention';
import { arrangeLanes, overlaps, type ProjectSession } from '../../model/lanes';
import { agentLimits } from '../../model/limits';
import { line } from '../../render/timeline/rows';
import type { EngineParts, LaneDetail, Lanes, OverviewQuery } from '../../webview/overview/protocol';
import { totalSpent } from '../usage/spending';
import { usageRows, withWork, type Worked } from '../usage/usage';
import { WorkCache } from '../usage/work';

const MOST_LANES = 150;
const MOST_FILES = 40;
const MOST_PROBLEMS = 100;
/** A busy agent writes many times a second, and the sums need not follow each write. */
const SUMS_EVERY_MS = 300;
const PROGRESS_EVERY_MS = 400;

export interface OverviewView {
  update: (parts: Partial<EngineParts>) => unknown;
  failed: (message: string) => unknown;
}

/** Follows every project for as long as the overview is in sight, and answers its last query whenever anything changes. */
export class OverviewFeed {
  private readonly projects: AllProjects;
  private readonly watcher: WorkspaceWatcher;
  private readonly cache = new WorkCache();
  private query?: OverviewQuery;
  private hasScanned = false;

  // These are separate jobs, so that who needs the user never waits for sessions to be read.
  private readonly updateStanding = this.job(() => this.sendStanding());
  private readonly updateSums = this.job(() => this.sendSums());

  constructor(
    /** The workspaces of the window's folders, which follow their own changes. */
    private readonly folders: () => Workspace[],
    options: WorkspaceOptions,
    private readonly view: OverviewView,
    private readonly signal: AbortSignal,
  ) {
    this.projects = new AllProjects(options);
    this.watcher = new WorkspaceWatcher(this.projects, {
      tick: () => this.update(),
      failed: (error) => this.fail(error),
    });
    this.projects.onDidRefresh(() => {
      this.hasScanned = true;
      this.update();
    });
    this.projects.refresh().catch((error: unknown) => this.fail(error));
  }

  /** Asking the same again brings the answers up to date with the window's folders. */
  ask(query: OverviewQuery): void {
    this.query = query;
    this.update();
  }

  close(): Promise<void> {
    return this.watcher.close();
  }

  private update(): void {
    this.updateStanding();
    this.updateSums();
  }

  private job(work: () => Promise<void>): () => void {
    return rerunner(work, (error) => this.fail(error));
  }

  private fail(error: unknown): void {
    if (!this.signal.aborted) this.view.failed(messageOf(error));
  }

  /** Undefined until the projects that the query asks about are known. */
  private workspaces(): Workspace[] | undefined {
    const folders = this.folders();
    if (this.query?.reach !== 'all') return this.query && folders;
    const others = this.projects.workspaces().filter(({ root }) => !folders.some((folder) => folder.root === root));
    return this.hasScanned ? [...folders, ...others] : undefined;
  }

  private async sendStanding(): Promise<void> {
    const workspaces = this.workspaces();
    if (!workspaces) return;
    const now = Date.now();
    const all = sessionsAcross(workspaces);
    const takenOver = new Set(all.map(({ session }) => session.continues));
    const recent = all.filter(({ session }) => isRecent(session, now)).map(projectSession);
    const catalogs = [this.projects.catalog, ...this.folders().map(({ catalog }) => catalog)];
    await this.view.update({
      recent: recent.map((session) => ({ ...session, isTakenOver: takenOver.has(session.key) })),
      limits: agentLimits(
        catalogs.flatMap((catalog) => catalog.sessions()),
        now,
      ),
    });
  }

  private async sendSums(): Promise<void> {
    const { query, signal } = this;
    const workspaces = this.workspaces();
    if (!query || !workspaces) return;
    const since = isoTime(Math.min(query.period.start, query.costSince));
    const listed = sessionsAcross(workspaces).filter(({ session }) => session.updatedAt >= since);
    const worked = await withWork(listed, this.cache, { signal, onProgress: this.progressReporter() });
    const unlisted = [
      ...(query.reach === 'all' ? this.projects.problems : []),
      ...workspaces.flatMap((one) => one.problems()),
    ];
    const problems = new Set([...unlisted.map(formatProblem), ...worked.flatMap(({ work }) => work.problems)]);
    await this.view.update({
      lanes: await lanesOf(worked, query, signal),
      usage: { since: query.costSince, rows: usageRows(worked, query.costSince) },
      busy: null,
      problems: [...problems].slice(0, MOST_PROBLEMS).map((problem) => mask(printable(problem))),
    });
    await pause(SUMS_EVERY_MS, undefined, { signal });
  }

  private progressReporter(): (done: number, total: number) => void {
    let reportedAt = Date.now();
    return (done, total) => {
      if (Date.now() - reportedAt < PROGRESS_EVERY_MS) return;
      reportedAt = Date.now();
      this.view.update({ busy: `Reading session ${done} of ${total}…` });
    };
  }
}

const projectSession = ({ workspace, session }: Listed): ProjectSession => ({
  ...session,
  project: workspace.root,
  finishedAt: workspace.listing(session.key)?.finishedAt() ?? null,
});

async function lanesOf(newestFirst: readonly Worked[], query: OverviewQuery, signal: AbortSignal): Promise<Lanes> {
  const { period, unfolded } = query;
  const active = newestFirst.filter(({ work }) => work.spans.some((span) => overlaps(span, period)));
  const lanes: Lanes['lanes'] = [];
  for (const worked of active.slice(0, MOST_LANES)) {
    const { spans, filesChanged, test, models } = worked.work;
    lanes.push({
      session: projectSession(worked),
      spans: spans.filter((span) => overlaps(span, period)),
      filesChanged,
      test,
      spent: totalSpent(models),
      detail: unfolded.includes(worked.session.key) ? await detailOf(worked, signal) : undefined,
    });
  }
  return { period, lanes: arrangeLanes(lanes), leftOut: active.length - lanes.length };
}

async function detailOf({ workspace, session }: Listed, signal: AbortSignal): Promise<LaneDetail> {
  const { files, lastTest, unresolvedTest } = (await workspace.log(session, signal)).state();
  const changed = files.filter(({ modified }) => modified).map(({ path }) => path);
  const test = unresolvedTest ?? lastTest;
  return { files: changed.slice(-MOST_FILES).sort(), testCommand: test ? line(test.command) : undefined };
}
