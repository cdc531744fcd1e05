import { asObject, asString } from '../../../base/json';

/** A browser's window and a remote one give the files of their server the second scheme. */
const ON_DISK: unknown[] = ['file', 'vscode-remote', 'vscode-notebook-cell'];

/** The path in one of the editor's URI objects, spelled as on the system that wrote it. */
export function pathIn(uri: unknown): string | undefined {
  const { scheme, authority, path } = asObject(uri);
  if (!ON_DISK.includes(scheme) || typeof path !== 'string' || !path.startsWith('/')) return undefined;
  if (/^\/[a-z]:/i.test(path)) return path.slice(1).replaceAll('/', '\\');
  const server = scheme === 'file' ? asString(authority) : undefined;
  return server ? `//${server}${path}`.replaceAll('/', '\\') : path;
}

/** The editor saves a message either as a string or as Markdown in an object. */
export const messageText = (message: unknown): string => asString(message) ?? asString(asObject(message).value) ?? '';

/** The files that a message links to. */
export const linkedPaths = (message: unknown): string[] =>
  Object.values(asObject(asObject(message).uris)).flatMap((uri) => pathIn(uri) ?? []);

/** What the editor shows for a file or a symbol in the middle of a sentence. */
export function referenceName({ name, inlineReference }: Readonly<Record<string, unknown>>): string {
  const target = asObject(inlineReference);
  const { path } = asObject(asObject(target.location).uri ?? target.uri ?? target);
  return asString(name) ?? asString(target.name) ?? asString(path)?.split('/').findLast(Boolean) ?? '';
}
