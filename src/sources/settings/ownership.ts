import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, asString } from '../../base/json';
import { SERVER_NAME } from '../connector';
import type { ServerEntry } from './settingsFile';

/**
 * The launcher's folder, relative to the home folder. A command that starts a launcher in such a folder counts as
 * Baton's, whichever machine it was written on.
 */
export const LAUNCHER_FOLDER = ['.baton', 'bin'] as const;
const LAUNCHER = /[\\/]\.baton[\\/]bin[\\/]baton(?:\.cmd)?'?(?: hook \w+(?: --user)?| mcp\b.*)$/;

export const namesLauncher = (text: string): boolean => /\.baton[\\/]+bin[\\/]+baton/.test(text);

export const isOwnHook = (handler: unknown): boolean => LAUNCHER.test(asString(asObject(handler).command) ?? '');

export function isOwnServer(entry: unknown): boolean {
  const { command, args } = asObject(entry);
  return LAUNCHER.test([command, ...asArray(args)].join(' '));
}

/** Whether the entry can stay as it is, with whatever the user has added to it. Throws if it is not Baton's. */
export function isServerCurrent(entry: unknown, wanted: ServerEntry): boolean {
  if (entry === undefined) return false;
  if (!isOwnServer(entry)) {
    throw new Error(`it has an MCP server named "${SERVER_NAME}" that Baton did not add; rename or remove that one`);
  }
  const { command, args } = asObject(entry);
  return command === wanted.command && isDeepStrictEqual(asArray(args).slice(0, wanted.args.length), wanted.args);
}
