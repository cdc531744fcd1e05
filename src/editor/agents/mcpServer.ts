import { join } from 'node:path';
import * as vscode from 'vscode';
import { version } from '../../../package.json';
import type { Installation } from '../../engine/api';
import type { OpenFolders } from '../folders/openFolders';

interface Server {
  name: string;
  root: string;
  server: { command: string; args: string[]; env: Record<string, string> };
}

/** Cursor's own MCP API. Cursor also has the standard API, but never calls a provider that is registered there. */
interface CursorMcp {
  registerServer(config: Pick<Server, 'name' | 'server'>): void;
  unregisterServer(name: string): void;
}

/** Gives the editor's agent mode one server for each folder, once the workspace is trusted. */
export function offerMcpServer(
  { bundles, runtime }: Installation,
  variables: Record<string, string>,
  folders: OpenFolders,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const servers = (): Server[] => {
    const all = vscode.workspace.isTrusted ? folders.all() : [];
    return all.map(({ source, root }) => ({
      name: all.length > 1 ? `Baton (${source.name})` : 'Baton',
      root,
      server: {
        command: runtime,
        args: [join(bundles, 'cli.js'), 'mcp', '--root', root],
        env: { ...variables, ELECTRON_RUN_AS_NODE: '1' },
      },
    }));
  };
  const changed = new vscode.EventEmitter<void>();
  const cursor = (vscode as { cursor?: { mcp?: CursorMcp } }).cursor?.mcp;
  const registration = cursor ? registerWithCursor(cursor, servers, changed.event) : provide(servers, changed.event);
  const api = cursor ? 'Cursor’s own API, since it has one' : 'the standard API';
  log.info(`Offered the MCP server to ${vscode.env.appName} through ${api}`);
  return vscode.Disposable.from(
    registration,
    changed,
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
  );
}

function provide(servers: () => Server[], onDidChange: vscode.Event<void>): vscode.Disposable {
  return vscode.lm.registerMcpServerDefinitionProvider('baton', {
    onDidChangeMcpServerDefinitions: onDidChange,
    provideMcpServerDefinitions: () =>
      servers().map(({ name, root, server: { command, args, env } }) => {
        const definition = new vscode.McpStdioServerDefinition(name, command, args, env, version);
        definition.cwd = vscode.Uri.file(root);
        return definition;
      }),
  });
}

function registerWithCursor(
  cursor: CursorMcp,
  servers: () => Server[],
  onDidChange: vscode.Event<void>,
): vscode.Disposable {
  let registered: Server[] = [];
  const replaceWith = (next: Server[]): void => {
    for (const { name } of registered) cursor.unregisterServer(name);
    registered = next;
    for (const { name, server } of next) cursor.registerServer({ name, server });
  };
  replaceWith(servers());
  return vscode.Disposable.from(
    onDidChange(() => replaceWith(servers())),
    { dispose: () => replaceWith([]) },
  );
}
