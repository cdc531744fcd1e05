import { join } from 'node:path';
import type { Env } from './processes';

/** Baton's place for disposable files, where each system expects them. */
export function cacheFolder({ home, env }: { home: string; env: Env }): string {
  const variable = (name: string): string | undefined => env[name]?.trim() || undefined;
  if (process.platform === 'win32')
    return join(variable('LOCALAPPDATA') ?? join(home, 'AppData', 'Local'), 'baton', 'cache');
  const usual = process.platform === 'darwin' ? join(home, 'Library', 'Caches') : join(home, '.cache');
  return join(variable('XDG_CACHE_HOME') ?? usual, 'baton');
}
