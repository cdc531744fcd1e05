import * as z from 'zod/mini';
import { objectId } from '../disk/gitObjects';
import { writeJson } from '../disk/write';
import { readWith } from './schemas';
import type { SessionFolder, SessionWriter } from './sessionFolder';
import { bytesOf, sharedFile, sharedFiles, type SharedFile, type SharedFiles } from './sharedRecord';

const INCOMING = 'incoming-files.json';
const EXCHANGED = 'exchanged-files.json';
const KEPT_VERSIONS = 5;

/** Names a version of a file in a record's `follows`. */
export const versionId = (file: SharedFile): string => objectId(bytesOf(file) ?? Buffer.alloc(0));

export const readIncoming = (folder: SessionFolder): SharedFiles | undefined =>
  readWith(sharedFiles, folder.path(INCOMING));

export function saveIncoming(writer: SessionWriter, files: SharedFiles): void {
  writeJson(writer.folder.path(INCOMING), files);
}

/**
 * The versions of files that were sent from here or brought in, newest first. Work that comes back is merged from the
 * last one that both sides had, as it would otherwise conflict with itself.
 */
export const readExchanged = (folder: SessionFolder): SharedFile[] =>
  readWith(z.array(sharedFile), folder.path(EXCHANGED)) ?? [];

export function addExchanged(writer: SessionWriter, files: readonly SharedFile[]): void {
  const byPath = new Map<string, Map<string, SharedFile>>();
  for (const file of [...files, ...readExchanged(writer.folder)].filter(bytesOf)) {
    const versions = byPath.get(file.path) ?? new Map<string, SharedFile>();
    if (versions.size < KEPT_VERSIONS) versions.set(versionId(file), { ...file, follows: undefined });
    byPath.set(file.path, versions);
  }
  const kept = [...byPath.values()].flatMap((versions) => [...versions.values()]);
  writeJson(writer.folder.path(EXCHANGED), kept);
}
