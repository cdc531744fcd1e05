import { posix, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';
import { asArray, asString } from '../base/json';

/** A Windows URL names a drive or a server. */
const WINDOWS_URL = /^file:\/\/(?:\/[a-z](?::|%3A)|(?!localhost\/)[^/])/i;
const SHELL_FLAG = /^(?:-l?c|-Command|\/c)$/i;

/** A command as a person would type it: without the shell that an agent wraps it in. */
export function commandText(command: unknown): string {
  if (typeof command === 'string') return command;
  const argv = asArray(command).flatMap((word) => asString(word) ?? []);
  const isWrapped = /(?:sh|powershell|cmd)(?:\.exe)?$/i.test(argv[0] ?? '') && SHELL_FLAG.test(argv.at(-2) ?? '');
  if (isWrapped) return argv.at(-1) ?? '';
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

/** Gives the path in a `file://` URL, on whichever system it was written. Anything else is a path already. */
export function pathOf(location: string): string {
  if (!location.startsWith('file://')) return location;
  try {
    return fileURLToPath(location, { windows: WINDOWS_URL.test(location) });
  } catch (error) {
    // A malformed URL is shown as it was written, so that it does not cost the call that it belongs to.
    if (error instanceof TypeError || error instanceof URIError) return location;
    throw error;
  }
}

/** A path that a command named, from the folder that it ran in. */
export function pathFrom(folder: string | undefined, path: string): string {
  const flavour = /^(?:[a-z]:|\\\\)/i.test(folder ?? '') ? win32 : posix;
  return !folder || flavour.isAbsolute(path) ? path : flavour.join(folder, path);
}
