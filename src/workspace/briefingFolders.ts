import { join } from 'node:path';
import { readText } from '../disk/read';
import { briefingNamedIn, handedOver, userWordsIn } from '../session/handoff';
import type { Scope } from '../sources/scope';
import type { Store } from '../store/store';

/** Where a session's briefings lie outside the workspace. An agent may be given the whole folder, so each has its own. */
export const outsideBriefingFolder = (scope: Scope, sessionDigest: string): string =>
  join(cacheFolder(scope), 'briefings', sessionDigest);

/** What the user added to the briefing that a prompt points to. Only its name is believed, and only Baton's folders are read. */
export function wordsAddedToBriefing(prompt: string, store: Store, scope: Scope): string {
  const { name } = briefingNamedIn(prompt) ?? {};
  const digest = name && handedOver(name);
  if (!name || !digest) return '';
  const briefing =
    readText(store.path('briefings', name)) ?? readText(join(outsideBriefingFolder(scope, digest), name));
  return userWordsIn(briefing ?? '');
}

/** Baton's place for disposable files, where each system expects them. */
function cacheFolder(scope: Scope): string {
  const { home } = scope;
  if (process.platform === 'win32')
    return join(scope.variable('LOCALAPPDATA') ?? join(home, 'AppData', 'Local'), 'baton', 'cache');
  const usual = process.platform === 'darwin' ? join(home, 'Library', 'Caches') : join(home, '.cache');
  return join(scope.variable('XDG_CACHE_HOME') ?? usual, 'baton');
}
