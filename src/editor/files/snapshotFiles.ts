import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { asObject, asString } from '../../base/json';
import type { OpenFolders } from '../folders/openFolders';

const SCHEME = 'baton-snapshot';

/** Where a document's bytes come from. All of it is in the address, so its tab survives a reload. */
type Origin =
  | { root: string; snapshot: string }
  | { root: string; version: string }
  | { root: string; document: string }
  | { text: string };

export const snapshotUri = (path: string, origin: Origin): vscode.Uri =>
  vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(origin) });

/**
 * A snapshot's version of a working file, under that file's own path. The editor marks a diff as a rename where the
 * paths of its two sides differ.
 */
export const snapshotUriOf = (file: vscode.Uri, origin: { root: string; snapshot: string; path: string }): vscode.Uri =>
  vscode.Uri.from({ scheme: SCHEME, path: file.path, query: JSON.stringify(origin) });

/** The files in snapshots, read-only. As a file system and not as text, they show in any encoding and as images too. */
export class SnapshotFiles implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly registration: vscode.Disposable;
  private readonly inTurn = pLimit(1);

  constructor(private readonly folders: OpenFolders) {
    // Registering in a field initialiser would be too early: the editor checks for `writeFile` and other fields that
    // would not be set yet.
    this.registration = vscode.workspace.registerFileSystemProvider(SCHEME, this, {
      isReadonly: true,
      isCaseSensitive: true,
    });
  }

  /** Reads take turns, because a view of many changes asks for them all at once, and each starts git. */
  readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return this.inTurn(() => this.read(uri));
  }

  stat(): vscode.FileStat {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 };
  }

  readDirectory(): [] {
    return [];
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }

  private async read(uri: vscode.Uri): Promise<Uint8Array> {
    const origin = asObject(JSON.parse(uri.query || '{}'));
    const [text, root = '', snapshot, version] = [origin.text, origin.root, origin.snapshot, origin.version].map(
      asString,
    );
    if (text !== undefined) return Buffer.from(text);
    const folder = this.folders.get(root);
    await folder?.ready;
    const document = asString(origin.document);
    if (folder && document !== undefined) return folder.engine.readDocumentVersion(document);
    if (!folder?.enabled) throw vscode.FileSystemError.Unavailable(uri);
    const bytes =
      version === undefined
        ? await folder.engine.readFromSnapshot(snapshot ?? '', asString(origin.path) ?? uri.path.slice(1))
        : await folder.engine.readVersion(version);
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
