import * as vscode from 'vscode';

const SCHEME = 'baton-report';

/** Read-only text in an editor, with nothing to save or discard afterwards. */
export class Reports implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  async show(title: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.publish(title, text));
  }

  /** Gives a text an address. `version` tells apart texts of one title, such as the two sides of a diff. */
  publish(title: string, text: string, version = ''): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title}`, query: version });
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? '';
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}
