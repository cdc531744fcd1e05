import { addToJson, hasOwnJson, removeFromJson, theirsInJson } from './jsonSettings';
import { namesLauncher } from './ownership';
import type { SettingsFile } from './settingsFile';
import { addToToml, hasOwnToml, removeFromToml } from './tomlSettings';

// These functions take a settings file's text and do no I/O. An empty text stands for a missing file.

export interface Edited {
  text: string;
  notes: string[];
}

export function withBaton(text: string, file: SettingsFile): Edited {
  if (file.format === 'json') return addToJson(text, file);
  if (file.format === 'toml') return { text: addToToml(text, file), notes: [] };
  if (text !== '' && !namesLauncher(text))
    throw new Error('Baton needs this name for a file of its own; move yours away');
  return { text: file.text, notes: [] };
}

export function withoutBaton(text: string, file: SettingsFile, theirs: readonly string[] | undefined): string {
  if (file.format === 'json') return removeFromJson(text, file, theirs);
  if (file.format === 'toml') return removeFromToml(text);
  return namesLauncher(text) ? '' : text;
}

/**
 * Lists the settings that `withoutBaton` must leave because the user had them first. `known` is the list from the
 * previous setup.
 */
export const findTheirs = (text: string, file: SettingsFile, known: readonly string[] | undefined): string[] =>
  file.format === 'json' ? theirsInJson(removeFromJson(text, file, known), file) : [];

export function hasBaton(text: string, file: SettingsFile): boolean {
  if (file.format === 'json') return hasOwnJson(text, file);
  return file.format === 'toml' ? hasOwnToml(text) : namesLauncher(text);
}
