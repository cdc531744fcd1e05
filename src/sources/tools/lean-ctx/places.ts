import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { realPath } from '../../../disk/paths';
import type { Scope } from '../../scope';

const PROJECT_MARKERS = [
  '.git',
  'Cargo.toml',
  'package.json',
  'go.mod',
  'pyproject.toml',
  'setup.py',
  'pom.xml',
  'build.gradle',
  'Makefile',
  'project.godot',
  '.lean-ctx.toml',
  '.planning',
];

/**
 * Lists every folder that some version of lean-ctx may use. All are searched, because its server may run with different
 * environment variables from Baton's.
 */
export function dataFolders(scope: Scope): string[] {
  const { home } = scope;
  const stores = [
    scope.variable('LEAN_CTX_DATA_DIR'),
    join(home, '.lean-ctx'),
    ...[
      scope.variable('XDG_CONFIG_HOME'),
      join(home, '.config'),
      scope.variable('XDG_DATA_HOME'),
      join(home, '.local', 'share'),
    ].map((base) => base && join(base, 'lean-ctx')),
  ];
  return stores.flatMap((store) => (store ? [resolve(scope.root, store)] : []));
}

export const sessionFolders = (scope: Scope): string[] => [
  ...new Set(dataFolders(scope).map((folder) => realPath(join(folder, 'sessions')))),
];

/** The session's folder in this workspace. The shell's folder counts only where the recorded root is no project. */
export function folderInScope(
  scope: Scope,
  root: string | undefined,
  shellCwd: string | undefined,
): string | undefined {
  if (root && isOurs(scope, root)) return root;
  return shellCwd && isOurs(scope, shellCwd) && !(root && isProject(root)) ? shellCwd : undefined;
}

/** The home and the file system's root hold every project, so no session is theirs. */
function isOurs(scope: Scope, folder: string): boolean {
  const checkout = scope.allProjects ? realPath(folder) : scope.checkoutOf(folder);
  return checkout !== undefined && checkout !== realPath(scope.home) && checkout !== dirname(checkout);
}

const isProject = (folder: string): boolean =>
  isAbsolute(folder) && PROJECT_MARKERS.some((marker) => existsSync(join(folder, marker)));
