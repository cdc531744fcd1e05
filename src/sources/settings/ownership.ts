import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString } from '../../base/json';
import { SERVER_NAME } from '../connector';
import type { OneListServerEntry, ServerEntry } from './settingsFile';

/**
 * The launcher's folder, relative to the home folder. A command that starts a launcher in such a folder counts as
 * Baton's, whichever machine it was written on.
 */
export const LAUNCHER_FOLDER = ['.baton', 'bin'] as const;
const LAUNCHER = /[\\/]\.baton[\\/]bin[\\/]baton(?:\.cmd)?'?(?: hook \w+(?: --user)?| mcp\b.*)$/;

export const namesLauncher = (text: string): boolean => /\.baton[\\/]+bin[\\/]+baton/.test(text);

export const isOwnHook = (handler: unknown): boolean => LAUNCHER.test(asString(asObject(handler).command) ?? '');

function commandLineOf(server: unknown): unknown[] {
  const { command, args } = asObject(server);
  return [command, ...asArray(args)].flat();
}

export const isOwnServer = (entry: unknown): boolean => LAUNCHER.test(commandLineOf(entry).join(' '));

/** Whether the entry can stay as it is, with whatever the user has added to it. Throws if it is not Baton's. */
export function isServerCurrent(entry: unknown, wanted: ServerEntry | OneListServerEntry): boolean {
  if (entry === undefined) return false;
  if (!isOwnServer(entry)) {
    throw new Error(`it has an MCP server named "${SERVER_NAME}" that Baton did not add; rename or remove that one`);
  }
  const words = commandLineOf(wanted);
  return isDeepStrictEqual(commandLineOf(entry).slice(0, words.length), words);
}
