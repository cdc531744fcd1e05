import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sandbox } from '../support/sandbox';

/** A sandbox with spaces in the names of its project and home, and the variables that Windows gives a user. */
export function windowsBox(name = 'My Shop', homeName = 'Dev User') {
  const box = sandbox(name, homeName);
  // Roaming data is often kept elsewhere than under the home, so only the variable leads to it.
  Object.assign(box.env, { APPDATA: join(box.base, 'Roaming Data'), LOCALAPPDATA: join(box.base, 'Local Data') });
  delete box.env.HOME;
  return box;
}

/** The ways in which programs write one path on Windows. */
export const SPELLINGS = {
  'as it is on the disk': (path) => path,
  'with a small drive letter': (path) => path[0].toLowerCase() + path.slice(1),
  'in another letter case': (path) => path.toUpperCase(),
  'with forward slashes': (path) => path.replaceAll('\\', '/'),
  'with the prefix of a long path': (path) => `\\\\?\\${path}`,
};

/** The editor escapes the colon after a drive's letter. */
export const editorUri = (path) => pathToFileURL(path).href.replace(/(?<=^file:\/\/\/.):/, '%3A');
