import { addToJson, hasOwnJson, removeFromJson, theirsInJson } from './jsonSettings';
import type { SettingsFile } from './settingsFile';
import { addToToml, hasOwnToml, removeFromToml } from './tomlSettings';

// These functions take a settings file's text and do no I/O. An empty text stands for a missing file.

export interface Edited {
  text: string;
  notes: string[];
}

export const withBaton = (text: string, file: SettingsFile): Edited =>
  file.format === 'json' ? addToJson(text, file) : { text: addToToml(text, file), notes: [] };

export const withoutBaton = (text: string, file: SettingsFile, theirs: readonly string[] | undefined): string =>
  file.format === 'json' ? removeFromJson(text, file, theirs) : removeFromToml(text);

/**
 * Lists the settings that `withoutBaton` must leave because the user had them first. `known` is the list from the
 * previous setup.
 */
export const findTheirs = (text: string, file: SettingsFile, known: readonly string[] | undefined): string[] =>
  file.format === 'json' ? theirsInJson(removeFromJson(text, file, known), file) : [];

export const hasBaton = (text: string, file: SettingsFile): boolean =>
  file.format === 'json' ? hasOwnJson(text) : hasOwnToml(text);
