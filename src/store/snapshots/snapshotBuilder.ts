import * as fs from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../disk/digest';
import { isMissing, toFileError } from '../../disk/fileError';
import { isLinkedWorktree, repositoryAt, type UserRepository } from '../../disk/gitFolders';
import { pacer } from '../../disk/pace';
import { signatureOf, statIfPresent } from '../../disk/read';
import { formatBytes } from '../../base/text';
import type { CheckoutMemory } from './checkoutCache';
import { FileTraits, TIMESTAMP_GRAIN_MS } from './fileTraits';
import { ignoreRules } from './ignoreRules';
import { writeSnapshot, type Manifest, type Skipped } from './manifest';
import type { PrivateIndex, Progress, Survey } from './privateIndex';
import type { Repository } from './repository';
import { covers, foldersOf, isOrdinaryPath, isTraceData } from './treePaths';
import { globalExcludesFile, indexSignature, repositoryAround, trackedFiles } from './userRepositories';

const isRuleFile = (path: string): boolean => path === '.gitignore' || path.endsWith('/.gitignore');

export interface CaptureOptions extends Progress {
  repository: Repository;
  index: PrivateIndex;
  checkout: string;
  maxFileBytes: number;
  memory: CheckoutMemory | undefined;
  /** This is the index that belongs to `memory`. It is only read. */
  previous: PrivateIndex | undefined;
  /** These folders are left out wherever they lie in the checkout. */
  excluded: readonly string[];
}

/** One run that brings the private index in line with a checkout and stores the result. */
export class SnapshotBuilder {
  private readonly nested = new Set<string>();
  private readonly worktrees = new Set<string>();
  private readonly foldersSeen = new Set<string>();
  private readonly skipped: Skipped[] = [];
  private readonly unsettled: string[] = [];
  private readonly startedAt = Date.now();

  constructor(private readonly options: CaptureOptions) {}

  async run(): Promise<{ memory: CheckoutMemory; manifest: Manifest }> {
    const { repository, index, checkout, memory } = this.options;
    const around = await repositoryAround(checkout, repository.env);
    memory?.nested.forEach((folder) => this.noteRepositories(folder));
    await index.remove(memory?.unsettled ?? []);
    const traits = new FileTraits(repository, checkout, memory);
    const { survey, rules } = await traits.around(index, this.options.previous, () => this.surveyAll(around));
    const { tracked, trackedFrom } = await this.trackedAmong(survey.ignored, around);

    const { held, refused } = await this.sort([...survey.changed, ...tracked]);
    await index.remove([...survey.gone, ...refused.filter((path) => survey.modified.has(path))]);
    await index.add(held, this.options);
    const seen = await traits.afterSurvey(held);

    const forced = new Set(tracked);
    // An ignored folder that now holds an entry has to be listed file by file.
    const { ignored } = held.some((path) => forced.has(path)) ? await index.survey() : survey;
    const manifest = {
      ignored: ignored.filter((path) => !forced.has(path)),
      worktrees: [...this.worktrees].sort(),
      skipped: [...this.skipped, ...survey.unreadable.map((path) => ({ path, reason: 'it cannot be read' }))],
      private: seen.private,
    };
    const tree = memory && !index.touched ? memory.tree : await index.writeTree();
    const snapshot = await writeSnapshot(repository, tree, manifest);
    const { nested, unsettled } = this;
    return {
      manifest,
      memory: { snapshot, tree, rules, nested: [...nested], unsettled, tracked, trackedFrom, ...seen },
    };
  }

  /** Surveys again for as long as a survey shows that the index hid something. Nearly always once is enough. */
  private async surveyAll(around: UserRepository | undefined): Promise<{ survey: Survey; rules: string }> {
    const { repository, index, checkout, maxFileBytes, memory, excluded } = this.options;
    const globalFile = await globalExcludesFile(checkout, repository.env);
    const rulesNow = (): string => ignoreRules({ checkout, globalFile, around, nested: this.nested, excluded });
    const entered = new Set<string>();
    for (let mayHoldIgnored = memory !== undefined; ;) {
      const excludes = rulesNow();
      repository.put('info/exclude', excludes);
      const survey = await index.survey();
      const differing = [...survey.changed, ...survey.gone];
      differing.forEach((path) => this.noteRepositories(path));
      const hiddenRules = survey.ignored.filter(isRuleFile).map((path) => signatureOf(statIfPresent(this.at(path))));
      const rules = digest([excludes, maxFileBytes, ...hiddenRules].join('\0'));

      const stale = differing.filter((path) => !path.endsWith('/') && this.isFolder(path));
      if (mayHoldIgnored && (rules !== memory?.rules || differing.some(isRuleFile))) {
        mayHoldIgnored = false;
        stale.push(...(await index.ignoredEntries()));
      }
      const closed = survey.changed.filter((path) => this.nested.has(path) && !entered.has(path));
      if (stale.length + closed.length === 0 && excludes === rulesNow()) return { survey, rules };
      closed.forEach((folder) => entered.add(folder));
      await index.remove(stale);
      await index.enter(closed);
    }
  }

  /** Looks for a `.git` in each folder on the way to `path`. */
  private noteRepositories(path: string): void {
    for (const folder of foldersOf(path)) {
      if (this.worktrees.has(folder)) return;
      if (this.foldersSeen.has(folder)) continue;
      const name = folder.slice(0, -1);
      if (!isOrdinaryPath(name) || !this.isFolder(name)) return;
      this.foldersSeen.add(folder);
      const found = repositoryAt(this.at(name));
      if (found) (isLinkedWorktree(found) ? this.worktrees : this.nested).add(folder);
      if (this.worktrees.has(folder)) return;
    }
  }

  /** Ignore rules do not apply to a file that one of the user's repositories tracks. */
  private async trackedAmong(
    ignored: string[],
    around: UserRepository | undefined,
  ): Promise<Pick<CheckoutMemory, 'tracked' | 'trackedFrom'>> {
    const { repository, memory } = this.options;
    const owner = (folder: string): UserRepository | undefined => (folder ? repositoryAt(this.at(folder)) : around);
    const indexes = ['', ...this.nested].flatMap((folder) => owner(folder) ?? []).map(indexSignature);
    const trackedFrom = digest([...ignored, ...indexes].join('\0'));
    if (memory?.trackedFrom === trackedFrom && memory.tracked.length === 0) return { tracked: [], trackedFrom };

    const rules = new Set(ignored);
    const tracked = new Set<string>();
    const folders = new Set(['', ...this.nested]);
    for (const folder of folders) {
      const found = owner(folder);
      if (!found || !(covers(rules, folder) || ignored.some((path) => path.startsWith(folder)))) continue;
      for (const name of await trackedFiles(found, this.at(folder), repository.env)) {
        const path = folder + name;
        if (!covers(rules, path) && !rules.has(`${path}/`)) continue;
        this.noteRepositories(`${path}/`);
        if (this.nested.has(`${path}/`)) folders.add(`${path}/`);
        else if (!isTraceData(path) && foldersOf(path).every((above) => this.foldersSeen.has(above))) tracked.add(path);
      }
    }
    return { tracked: [...tracked], trackedFrom };
  }

  private async sort(paths: string[]): Promise<{ held: string[]; refused: string[] }> {
    const held: string[] = [];
    const refused: string[] = [];
    const pace = pacer(this.options.signal);
    for (const [position, path] of paths.entries()) {
      const foreign = covers(this.worktrees, path);
      const reason = foreign ? undefined : this.whyNot(path);
      if (reason !== undefined) this.skipped.push({ path, reason });
      (foreign || reason !== undefined ? refused : held).push(path);
      if (position % 256 === 0) await pace();
    }
    return { held, refused };
  }

  /** Why a snapshot cannot hold this file, if it cannot. */
  private whyNot(path: string): string | undefined {
    const { maxFileBytes } = this.options;
    if (!isOrdinaryPath(path)) return 'git does not allow its name';
    try {
      const stats = fs.lstatSync(this.at(path));
      if (stats.isSymbolicLink())
        return /(?:^|\/)\.gitmodules$/i.test(path) ? 'git does not allow it as a link' : undefined;
      if (!stats.isFile()) return 'it is not a regular file';
      if (stats.size > maxFileBytes)
        return `${formatBytes(stats.size)}, over the limit of ${formatBytes(maxFileBytes)}`;
      fs.accessSync(this.at(path), fs.constants.R_OK);
      // Git distrusts a fresh modification time by itself, but not an old one that was just put back, as `cp -p` does.
      const backdated = stats.ctimeMs - stats.mtimeMs > 100;
      if (backdated && stats.ctimeMs > this.startedAt - TIMESTAMP_GRAIN_MS) this.unsettled.push(path);
      return undefined;
    } catch (error) {
      if (!isMissing(error)) return toFileError(path, error).reason;
      return path.includes('\ufffd') ? 'its name is not valid UTF-8' : undefined;
    }
  }

  private isFolder(path: string): boolean {
    try {
      return fs.lstatSync(this.at(path), { throwIfNoEntry: false })?.isDirectory() ?? false;
    } catch {
      // `whyNot` names the cause for each file concerned.
      return false;
    }
  }

  private at(path: string): string {
    return join(this.options.checkout, path);
  }
}
