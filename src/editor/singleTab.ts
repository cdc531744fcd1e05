import * as vscode from 'vscode';

export interface TabOwner {
  /** Fills a tab that has just been created or brought back. */
  adopt(panel: vscode.WebviewPanel): void;
  /** Follows `adopt` for a tab that the editor brought back, with the state that its page had saved. */
  revived?(state: unknown): void;
  closed(): void;
}

/** Keeps at most one webview tab of a view type, also across a reload of the window. */
export class SingleTab implements vscode.Disposable {
  private current?: vscode.WebviewPanel;
  private readonly serializer: vscode.Disposable;

  constructor(
    private readonly viewType: string,
    private readonly title: string,
    private readonly owner: TabOwner,
  ) {
    this.serializer = vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: (panel, state) => {
        this.revive(panel, state);
        return Promise.resolve();
      },
    });
  }

  get panel(): vscode.WebviewPanel | undefined {
    return this.current;
  }

  /** Brings the tab to the front, or creates it. `panel` is set on return, and the promise waits for old tabs to close. */
  async show(): Promise<void> {
    if (this.current) {
      this.current.reveal();
      return;
    }
    // The editor revives a tab only once it is shown, and no API can show it, so a new tab takes its place.
    const dormant = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => this.isOwn(tab));
    const column = dormant[0]?.group.viewColumn ?? vscode.ViewColumn.Active;
    this.adopt(vscode.window.createWebviewPanel(this.viewType, this.title, column));
    if (dormant.length > 0) await vscode.window.tabGroups.close(dormant, true);
  }

  /** The tab is left open, for the editor to bring back after a reload. */
  dispose(): void {
    this.serializer.dispose();
  }

  /** The editor puts a prefix of its own before the view type of a tab. */
  private isOwn({ input }: vscode.Tab): boolean {
    return input instanceof vscode.TabInputWebview && input.viewType.endsWith(this.viewType);
  }

  private revive(panel: vscode.WebviewPanel, state: unknown): void {
    if (this.current) {
      panel.dispose();
      this.current.reveal();
      return;
    }
    this.adopt(panel);
    this.owner.revived?.(state);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.current = panel;
    panel.onDidDispose(() => {
      this.current = undefined;
      this.owner.closed();
    });
    this.owner.adopt(panel);
  }
}
