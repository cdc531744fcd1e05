import * as vscode from 'vscode';
import { messageOf, problemFrom } from '../../base/problem';
import { rerunner } from '../../base/rerun';
import { plural } from '../../base/text';
import type { Session } from '../../model/session';
import type { OpenFolders } from '../folders/openFolders';
import type { Target } from '../sessions/target';
import { badgeProvider } from '../status/marks';
import { describeFilter, isFiltering, parseFilter, passes, type Filter } from './filter';
import { appearanceOf, toTreeItem, type TreeNode } from './node';
import { problemNodes } from './problemNodes';
import { emptyFolderNode, folderNodes, NO_MATCH } from './rootNodes';

const FILTER_KEY = 'baton.filter';
const PAGE_ROWS = 50;
/** A busy agent writes many times a second; the tree need not follow each write. */
const REFRESH_MS = 200;
const CLOCK_MS = 60_000;

/** The editor knows a row by this object, which stays while its node is replaced. */
interface Row {
  id: string;
  node: TreeNode;
  /** The commands in the row's menus are given the row, and read this. */
  target?: Target;
  /** What the editor was last given as its children. */
  shown?: Row[];
}

/** The sidebar. */
export class SessionTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView('baton.sessions', {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  /** Whether each row is expanded, by its id. The editor forgets this when a session moves from one group to another. */
  private readonly expanded = new Map<string, boolean>();
  private readonly extraPages = new Map<string, number>();
  private readonly disposables: { dispose(): unknown }[];
  private readonly root: Row = { id: '', node: { name: '', label: 'Sessions', children: () => this.topNodes() } };
  private timer?: NodeJS.Timeout;
  private clock?: NodeJS.Timeout;
  private readonly requestRedraw = rerunner(
    () => this.redraw(),
    (error) => this.folders.log.error(`Redrawing the sidebar failed: ${messageOf(error)}`),
  );
  filter: Filter;

  constructor(
    private readonly folders: OpenFolders,
    private readonly saved: vscode.Memento,
  ) {
    this.filter = parseFilter(saved.get(FILTER_KEY));
    this.disposables = [
      this.changed,
      this.view,
      vscode.window.registerFileDecorationProvider(badgeProvider),
      folders.onDidChange(() => this.refreshSoon()),
      this.view.onDidChangeVisibility(() => this.refreshSoon()),
      this.view.onDidExpandElement(({ element }) => this.expanded.set(element.id, true)),
      this.view.onDidCollapseElement(({ element }) => this.expanded.set(element.id, false)),
    ];
  }

  getTreeItem({ id, node }: Row): vscode.TreeItem {
    return toTreeItem(node, id, this.expanded.get(id) ?? node.expanded ?? false);
  }

  async getChildren(parent = this.root): Promise<Row[]> {
    // The editor asks only for an expanded row's children. The expansion is noted here, because the editor drops its
    // expand event while a refresh is under way.
    this.expanded.set(parent.id, true);
    return (parent.shown = await this.rowsUnder(parent));
  }

  async setFilter(filter: Filter): Promise<void> {
    this.filter = filter;
    this.refresh();
    await this.saved.update(FILTER_KEY, filter);
  }

  showMore(parentId: string): void {
    this.extraPages.set(parentId, (this.extraPages.get(parentId) ?? 0) + 1);
    this.refresh();
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.clock);
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async rowsUnder(parent: Row): Promise<Row[]> {
    let nodes: TreeNode[];
    try {
      nodes = this.paged(parent, (await parent.node.children?.()) ?? []);
    } catch (error) {
      nodes = problemNodes([problemFrom(error, parent.node.label)]);
    }
    return nodes.map((node) => ({ id: node.id ?? `${parent.id}/${node.name}`, node, target: node.target }));
  }

  /** The rows that the editor has to ask about again. Redrawing more would flicker, and drop clicks on its buttons. */
  private async outdated(parent: Row): Promise<Row[]> {
    const { shown } = parent;
    if (!shown) return [];
    const fresh = await this.rowsUnder(parent);
    if (fresh.length !== shown.length || fresh.some(({ id }, index) => id !== shown[index]?.id)) return [parent];
    const changes = shown.map(async (row, index) => {
      const before = appearanceOf(row.node);
      Object.assign(row, fresh[index]);
      if (appearanceOf(row.node) === before) return this.outdated(row);
      return [row];
    });
    return (await Promise.all(changes)).flat();
  }

  private async redraw(): Promise<void> {
    const rows = await this.outdated(this.root);
    for (const row of rows) row.shown = undefined;
    if (rows.length > 0) this.changed.fire(rows.includes(this.root) ? undefined : rows);
  }

  private async topNodes(): Promise<TreeNode[]> {
    await this.folders.ready();
    const all = this.folders.all();
    const rows = all.map((folder) =>
      folderNodes(
        folder,
        (session) => passes(this.filter, session),
        (session) => this.folders.isUnseen(session),
        Date.now(),
      ),
    );
    const sessions = this.sessions();
    const hidesAll = isFiltering(this.filter) && !sessions.some((session) => passes(this.filter, session));
    const notice = hidesAll ? [NO_MATCH] : [];
    // The welcome view of an empty tree speaks for all folders, so it fits only where they are alike.
    const areAlike = new Set(all.map((folder) => folder.enabled)).size <= 1;
    if (all.length === 1 || (areAlike && rows.every((nodes) => nodes.length === 0))) return [...notice, ...rows.flat()];
    const roots = all.map((folder, index) => {
      const empty = emptyFolderNode(folder);
      const children = (): TreeNode[] => (rows[index]?.length ? rows[index] : [empty]);
      return { name: folder.root, label: folder.source.name, icon: 'root-folder', expanded: true, children };
    });
    return [...notice, ...roots];
  }

  private sessions(): Session[] {
    return this.folders.sessions().map(({ session }) => session);
  }

  private paged(parent: Row, nodes: TreeNode[]): TreeNode[] {
    const first = new Set(parent.node.firstPage?.(nodes) ?? nodes.slice(0, PAGE_ROWS));
    const hidden = nodes.filter((node) => !first.has(node)).slice((this.extraPages.get(parent.id) ?? 0) * PAGE_ROWS);
    if (hidden.length === 0) return nodes;
    const left = new Set(hidden);
    const more = { name: 'more', label: 'Show More', description: `${hidden.length} older`, icon: 'ellipsis' };
    return [...nodes.filter((node) => !left.has(node)), { ...more, command: 'baton.showMore', arguments: [parent.id] }];
  }

  private refreshSoon(): void {
    this.timer ??= setTimeout(() => this.refresh(), REFRESH_MS);
  }

  private refresh(): void {
    clearTimeout(this.timer);
    clearTimeout(this.clock);
    this.timer = undefined;
    const sessions = this.sessions();
    const waiting = sessions.filter((session) => session.status === 'waiting').length;
    this.view.badge =
      waiting > 0
        ? { value: waiting, tooltip: `${plural(waiting, 'agent is', 'agents are')} waiting for you` }
        : undefined;
    // The editor does not show the description of a view that is alone in its container.
    this.view.message = isFiltering(this.filter) ? describeFilter(this.filter, sessions) : undefined;
    void vscode.commands.executeCommand('setContext', 'baton.filtered', isFiltering(this.filter));
    if (this.view.visible) this.requestRedraw();
    // The rows' relative times go out of date even while nothing changes.
    if (this.view.visible && sessions.length > 0) this.clock = setTimeout(() => this.refresh(), CLOCK_MS);
  }
}
