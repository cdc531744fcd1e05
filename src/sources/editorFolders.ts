import { join } from 'node:path';
import { realPath } from '../disk/paths';
import { EDITOR_FOLDER_VARIABLE } from '../model/editorWindow';
import type { Scope } from './scope';

/** An editor of the VS Code family: its name in the system's folder for settings, and its folder on a remote machine. */
interface Editor {
  product: string;
  server: string;
}

export const CURSOR: readonly Editor[] = [{ product: 'Cursor', server: '.cursor-server' }];

export const VS_CODE: readonly Editor[] = [
  { product: 'Code', server: '.vscode-server' },
  { product: 'Code - Insiders', server: '.vscode-server-insiders' },
  { product: 'VSCodium', server: '.vscodium-server' },
];

/** Any of these can host an agent that comes as an extension. */
export const ALL_EDITORS: readonly Editor[] = [
  ...VS_CODE,
  ...CURSOR,
  { product: 'Windsurf', server: '.windsurf-server' },
];

/** Lists where these editors may keep their `User` folder, with links resolved. The running editor's is always among them. */
export function userFolders(scope: Scope, editors: readonly Editor[]): string[] {
  const { home } = scope;
  const portable = scope.variable('VSCODE_PORTABLE');
  const codeServer = join(scope.variable('XDG_DATA_HOME') ?? join(home, '.local', 'share'), 'code-server', 'User');
  const folders = [
    scope.variable(EDITOR_FOLDER_VARIABLE),
    portable && join(portable, 'user-data', 'User'),
    ...editors.flatMap(({ product, server }) => [
      join(settingsFolder(scope), product, 'User'),
      join(home, server, 'data', 'User'),
    ]),
    editors === CURSOR ? undefined : codeServer,
  ];
  return [...new Set(folders.flatMap((folder) => (folder ? realPath(folder) : [])))];
}

function settingsFolder(scope: Scope): string {
  const moved = scope.variable('VSCODE_APPDATA');
  if (moved !== undefined) return moved;
  if (process.platform === 'win32') return scope.variable('APPDATA') ?? join(scope.home, 'AppData', 'Roaming');
  if (process.platform === 'darwin') return join(scope.home, 'Library', 'Application Support');
  return scope.variable('XDG_CONFIG_HOME') ?? join(scope.home, '.config');
}
