import { checkpointChanges } from '../files/diff';
import { detailOf } from '../look/show';
import { memoryOf } from '../sessions/memory';
import { documentsOf } from '../traceBridge/documents';
import { totalSpent } from '../usage/spending';
import type { Checkpoint, FileDiff } from '../../model/checkpoint';
import { entryText } from '../../model/entry';
import { userWordsIn } from '../../model/handoff';
import type { Spent } from '../../model/usage';
import { mask } from '../../analysis/secrets/mask';
import type { Memory } from '../../render/memory/memory';
import { memorySections } from '../../render/memory/sections';
import { formatProblem, messageOf } from '../../base/problem';
import { rerunner } from '../../base/rerun';
import { printable } from '../../base/text';
import { summarizeContext } from '../../render/timeline/contextSummary';
import { isFiltering } from '../../render/timeline/filter';
import { rowIdOf, type Item } from '../../render/timeline/items';
import type { FileRef, Header, Inspection, InspectQuery, ListQuery, PageParts, ToPage } from '../../webview/protocol';
import type { SessionLog } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { EntryFeed } from './entryFeed';
import type { FolderWatch } from './folderWatch';
import { checkpointViewOf, headerOf, memoryViewOf } from './pageParts';

/** The timeline page, as its presenter sees it. */
export interface TimelineView {
  update: (parts: Partial<PageParts>) => void;
  post: (message: ToPage) => void;
  failed: (message: string) => void;
}

export interface Reveal {
  row: string;
  unfold: boolean;
  /** A search's text, to mark in the row. */
  found?: string;
}

/** Follows one session, and answers what the page last asked whenever either changes. */
export class Presenter {
  private readonly feed = new EntryFeed();
  /** The end of a long session, which the page shows until `feed` holds all of it. */
  private preview?: EntryFeed;
  private log?: SessionLog;
  private memory?: Memory;
  private header?: Header;
  private spent?: Spent;
  private checkpoints: Checkpoint[] = [];
  private stale = true;
  private listQuery?: ListQuery;
  private inspectQuery?: InspectQuery;
  private revealing?: Reveal;
  /** A checkpoint's files never change, and comparing them starts git. */
  private changes?: { id: string; files: Promise<FileDiff[]> };

  // These are separate jobs, so that rows never wait for git or for prices, nor the preview for the full read.
  private readonly updateList = this.job(() => this.sendList());
  private readonly updatePreview = this.job(() => this.sendPreview());
  private readonly updateInspection = this.job(() => this.sendInspection());
  private readonly updateSpent = this.job(() => this.sendSpent());

  constructor(
    private readonly workspace: Workspace,
    private readonly watch: FolderWatch,
    private readonly key: string,
    private readonly view: TimelineView,
    /** Aborts when the timeline closes. */
    private readonly signal: AbortSignal,
  ) {}

  /** The session may have changed. */
  refresh(): void {
    this.stale = true;
    this.updateList();
  }

  /** Drops the queries of a page that has gone. The next page sends its own. */
  forgetPage(): void {
    this.listQuery = this.inspectQuery = undefined;
  }

  list(query: ListQuery): void {
    this.listQuery = query;
    this.updatePreview();
    this.updateList();
  }

  inspect(query: InspectQuery): void {
    this.inspectQuery = query;
    this.updateInspection();
  }

  /** The row is shown once the entries are read and a page has asked for its list. */
  reveal(reveal: Reveal): void {
    this.revealing = reveal;
    this.updateList();
  }

  async isChangedBy(checkpoint: string | undefined, path: string): Promise<boolean> {
    const files = this.changes?.id === checkpoint ? await this.changes?.files : undefined;
    return files?.some((file) => file.path === path) ?? false;
  }

  /** Looks the file up in the session, so that the page cannot have any other path opened. */
  fileAt(ref: FileRef): { path?: string; line?: number } {
    if ('file' in ref) {
      const items = this.memory ? memorySections(this.memory).flatMap((section) => section.items) : [];
      const { path, line } = items.find(({ file }) => file?.path === ref.file && file.line === ref.line)?.file ?? {};
      return { path, line };
    }
    const item = this.itemAt(ref.row);
    const entry = item?.type === 'entry' ? item.entry : undefined;
    if (entry?.kind === 'note') return { path: entry.note.file, line: entry.note.line };
    return entry?.kind === 'file' && !entry.outside ? { path: entry.path } : {};
  }

  /** What a row says, masked. Escapes go first, since a colour code inside a secret would hide it from the mask. */
  textAt(row: string): string {
    const item = this.itemAt(row);
    if (item?.type !== 'entry') return '';
    const text = printable(entryText(item.entry));
    return mask(item.entry.kind === 'prompt' ? userWordsIn(text) : text);
  }

  private itemAt(row: string): Item | undefined {
    return this.feed.timeline.find(row) ?? this.preview?.timeline.find(row);
  }

  private job(work: () => Promise<void>): () => void {
    return rerunner(work, (error) => {
      if (!this.signal.aborted) this.view.failed(messageOf(error));
    });
  }

  private send(parts: Partial<PageParts>): void {
    if (!this.signal.aborted) this.view.update(parts);
  }

  private async sendList(): Promise<void> {
    if (this.stale) await this.read();
    const query = this.listQuery;
    if (!query || !this.memory) return;
    const window = await this.feed.window(query, () => query === this.listQuery);
    if (!window) return;
    this.send({ window });
    this.sendReveal();
  }

  private async sendPreview(): Promise<void> {
    const { listQuery: query, preview } = this;
    if (!preview || query?.anchor !== 'end' || isFiltering(query.filter) || this.revealing) return;
    const isWanted = (): boolean => query === this.listQuery && this.preview === preview;
    const window = await preview.window(query, isWanted);
    if (window && window.total > 0 && isWanted()) this.send({ window });
  }

  private async read(): Promise<void> {
    const { feed, workspace, watch, signal } = this;
    await watch.ready;
    this.stale = false;
    const listed = workspace.session(this.key);
    if (!listed) {
      this.header = undefined;
      this.send({ header: null, notice: null });
      return;
    }
    if (!this.memory) {
      const notice = { text: 'Reading the session…', failed: false };
      this.send({ header: headerOf(workspace, listed, 0, watch.policy.trusted), notice });
      this.preview = new EntryFeed();
      workspace.logs.readEnd(listed, this.preview);
      this.updatePreview();
    }
    this.log ??= workspace.openLog(listed, feed);
    const log = await this.log.update(signal);
    this.memory = await memoryOf(workspace, listed, { state: log.state(), signal });
    const documents = await documentsOf(workspace, listed);
    feed.addReverted(documents.reverted);
    const detail = detailOf(workspace, listed, log, this.memory);
    detail.problems.push(...documents.problems.map(formatProblem));
    this.preview = undefined;
    this.checkpoints = workspace.checkpoints(listed);
    feed.timeline.setCheckpoints(this.checkpoints);
    this.header = headerOf(workspace, detail, this.checkpoints.length, watch.policy.trusted);
    this.send({
      header: { ...this.header, spent: this.spent },
      chart: feed.activity.chart(this.checkpoints),
      notice: null,
    });
    this.updateInspection();
    this.updateSpent();
  }

  private async sendSpent(): Promise<void> {
    if (this.header) this.spent = totalSpent(await this.feed.spending.byModel(this.header.updatedAt));
    if (this.header) this.send({ header: { ...this.header, spent: this.spent } });
  }

  private sendReveal(): void {
    if (!this.revealing || this.signal.aborted) return;
    const { row, unfold, found } = this.revealing;
    this.revealing = undefined;
    const { timeline } = this.feed;
    const item = timeline.find(row);
    if (!item) return;
    const isEntry = item.type === 'entry';
    const folds = [isEntry && item.parent && rowIdOf(item.parent), isEntry && unfold && row];
    this.view.post({
      type: 'reveal',
      row,
      unfold: folds.filter((id) => typeof id === 'string'),
      clearFilter: !timeline.isShown(item),
      found,
    });
  }

  private async sendInspection(): Promise<void> {
    const { inspectQuery: query, memory } = this;
    const inspection = query && memory && (await this.inspectionFor(query, memory));
    if (inspection && query === this.inspectQuery) this.send({ inspection });
  }

  private async inspectionFor(query: InspectQuery, memory: Memory): Promise<Inspection | undefined> {
    if (query.pane === 'memory') return { pane: 'memory', memory: memoryViewOf(memory) };
    if (query.pane === 'context') {
      const rows = await this.feed.contextRows(() => query === this.inspectQuery);
      return rows && { pane: 'context', context: summarizeContext(rows, query.order, query.limit) };
    }
    const { checkpoints, workspace } = this;
    const checkpoint = checkpoints.find(({ id }) => id === query.id) ?? checkpoints.at(-1);
    if (!checkpoint) return { pane: 'checkpoint', checkpoint: null };
    // Comparing runs git in a repository that came with the folder, so it needs trust.
    const trusted = this.watch.policy.trusted;
    if (trusted && this.changes?.id !== checkpoint.id) {
      this.changes = { id: checkpoint.id, files: checkpointChanges(workspace, checkpoint) };
    }
    const files = this.changes?.files ?? Promise.resolve([]);
    return { pane: 'checkpoint', checkpoint: await checkpointViewOf(checkpoint, checkpoints, files) };
  }
}
