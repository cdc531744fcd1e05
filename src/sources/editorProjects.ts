import { basename, dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readJson, readText } from '../disk/read';
import { windowIn } from '../model/editorWindow';
import { asObject, asObjects, asString, type Json } from '../base/json';
import type { Problem } from '../base/problem';
import { pathFrom, pathOf } from './commandParts';
import type { FileKind, Files } from './files';
import type { Scope } from './scope';

/** The desktop editor says in the first whose storage a folder is. An editor in a browser writes the second. */
export const DESCRIPTIONS = ['workspace.json', 'meta.json'];

/** WSL's paths are valid on this machine, and a browser's server has no `+` in its name. */
const OTHER_MACHINE = /^vscode-remote:\/\/(?!wsl(?:\+|%2B))[^/]*(?:\+|%2B)/i;

const DESCRIPTION: FileKind<Json> = { read: (path) => asObject(readJson(path)) };

const WORKSPACE_FILE: FileKind<string[]> = {
  read: (file) =>
    asObjects(asObject(parse(readText(file) ?? '')).folders).flatMap(({ path, uri }) =>
      typeof path === 'string' ? pathFrom(dirname(file), path) : localPath(asString(uri)),
    ),
};

/** Whose chats one folder of `workspaceStorage` holds. With neither folders nor a name, it cannot be told. */
export interface Project {
  folders: string[];
  /** An editor in a browser records only the last part of a folder's path. */
  name?: string;
  /** The address of a folder on another machine. */
  remote?: string;
}

export function projectOf(storage: string, scope: Scope, files: Files, problems: Problem[]): Project {
  const read = (name: string): Json | undefined => files.read(DESCRIPTION, join(storage, name), problems)?.value;
  const { folder, workspace, configuration, name } = read('workspace.json') ?? read('meta.json') ?? {};
  const address = asString(folder ?? workspace ?? configuration);
  if (address === undefined) {
    const window = windowIn(scope.env);
    return window?.storageId === basename(storage)
      ? { folders: [window.folder] }
      : { folders: [], name: asString(name) };
  }
  const [path] = localPath(address);
  if (path === undefined) return { folders: [], remote: address };
  return { folders: folder === undefined ? (files.read(WORKSPACE_FILE, path, problems)?.value ?? []) : [path] };
}

function localPath(uri = ''): string[] {
  const asFile = uri.replace(/^vscode-remote:\/\/[^/]*/, 'file://');
  return asFile.startsWith('file://') && !OTHER_MACHINE.test(uri) ? [pathOf(asFile)] : [];
}

/** The folder of that name which holds most of these paths. Where it lies in another of its name, a checkout wins. */
export function folderNamed(name: string, paths: readonly string[], scope: Scope): string | undefined {
  const counts = new Map<string, number>();
  for (const parts of paths.map((path) => path.split('/'))) {
    const folders = parts.flatMap((part, index) => (part === name ? parts.slice(0, index + 1).join('/') : []));
    const folder = folders.find((candidate) => scope.spellings.includes(candidate)) ?? folders[0];
    if (folder !== undefined) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}
