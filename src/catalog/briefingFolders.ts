import { join } from 'node:path';
import { listFolder, readText } from '../disk/read';
import { cacheFolder } from '../disk/cacheFolder';
import { briefingNamedIn, handedOver, userWordsIn } from '../model/handoff';
import type { Scope } from '../sources/scope';
import type { Store } from '../store/store';

/**
 * The folder for a session's briefings outside the workspace. Each session has its own, because an agent may be given
 * access to the whole folder.
 */
export const outsideBriefingFolder = (scope: Scope, sessionDigest: string): string =>
  join(cacheFolder(scope), 'briefings', sessionDigest);

/** False where `wordsAddedToBriefing` has no file to read, whatever the prompt. */
export const hasBriefings = (store: Store, scope: Scope): boolean =>
  [store.path('briefings'), outsideBriefingFolder(scope, '')].some((folder) => listFolder(folder).length > 0);

/**
 * Returns what the user added to the briefing that a prompt points to. Only the file's name is taken from the prompt,
 * and it is looked up only in Baton's own folders.
 */
export function wordsAddedToBriefing(prompt: string, store: Store, scope: Scope): string {
  const { name } = briefingNamedIn(prompt) ?? {};
  const digest = name && handedOver(name);
  if (!name || !digest) return '';
  const briefing =
    readText(store.path('briefings', name)) ?? readText(join(outsideBriefingFolder(scope, digest), name));
  return userWordsIn(briefing ?? '');
}
