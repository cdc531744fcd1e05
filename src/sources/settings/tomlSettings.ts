import { parse, stringify, TomlError } from 'smol-toml';
import { asObject, type Json } from '../../base/json';
import { SERVER_NAME } from '../connector';
import { isOwnServer, isServerCurrent } from './ownership';
import type { TomlSettings } from './settingsFile';

// Edited as text, because a TOML library writes a file back without its comments.

const HEADER = String.raw`[ \t]*\[[ \t]*mcp_servers[ \t]*\.[ \t]*["']?${SERVER_NAME}["']?[ \t]*[.\]].*`;
/** Lines up to the next table, less the blank lines and comments that lead into it. */
const BODY = String.raw`(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s#[].*)*`;
const OWN_TABLES = new RegExp(String.raw`(?:^|(?:\r?\n){1,2})${HEADER}${BODY}`, 'g');

export function addToToml(text: string, { server }: TomlSettings): string {
  if (isServerCurrent(serverIn(text), server)) return text;
  const rest = removeFromToml(text);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const table = stringify({ mcp_servers: { [SERVER_NAME]: server } })
    .trim()
    .replaceAll('\n', newline);
  const [lead, tail] = rest === '' ? ['', newline] : rest.endsWith('\n') ? [newline, newline] : [newline + newline, ''];
  return checked(rest + lead + table + tail, text, true);
}

export function removeFromToml(text: string): string {
  if (!hasOwnToml(text)) return text;
  const rest = text.replace(OWN_TABLES, '');
  return checked(text.startsWith('[mcp_servers') && /^\s/.test(rest) ? rest.trimStart() : rest, text, false);
}

export const hasOwnToml = (text: string): boolean => isOwnServer(serverIn(text));

const serverIn = (text: string): unknown => asObject(read(text).mcp_servers)[SERVER_NAME];

function read(text: string): Json {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    // The library's message quotes the file, which may hold secrets.
    if (error instanceof TomlError) throw new Error(`it is not valid TOML (line ${error.line})`, { cause: error });
    throw error;
  }
}

/** Refuses an edit that changed anything but Baton's server. */
function checked(edited: string, original: string, connected: boolean): string {
  const others = (text: string): string => {
    const { mcp_servers: servers, ...settings } = read(text);
    return stringify({ settings, servers: { ...asObject(servers), [SERVER_NAME]: 0 } });
  };
  const refusal = 'Baton cannot edit "mcp_servers" as it is written; give each server a [mcp_servers.NAME] table';
  try {
    if (others(edited) === others(original) && hasOwnToml(edited) === connected) return edited;
  } catch (error) {
    throw new Error(refusal, { cause: error });
  }
  throw new Error(refusal);
}
