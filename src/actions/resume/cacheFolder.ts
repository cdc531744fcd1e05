import { join } from 'node:path';
import type { Scope } from '../../sources/scope';

/** Baton's place for disposable files, where each system expects them. */
export function cacheFolder(scope: Scope): string {
  const { home } = scope;
  if (process.platform === 'win32')
    return join(scope.variable('LOCALAPPDATA') ?? join(home, 'AppData', 'Local'), 'baton', 'cache');
  const usual = process.platform === 'darwin' ? join(home, 'Library', 'Caches') : join(home, '.cache');
  return join(scope.variable('XDG_CACHE_HOME') ?? usual, 'baton');
}
