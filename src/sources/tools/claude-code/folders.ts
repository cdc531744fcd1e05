import { basename, dirname } from 'node:path';
import { readEnds, type FileEnds } from '../../../disk/jsonLines';
import { relativeInside } from '../../../disk/paths';
import { asString, type Json } from '../../../base/json';
import type { SessionFolders } from '../../../model/session';
import type { FileKind } from '../../files';
import { projectFolderName } from './layout';
import { blocksOf, contentOf, isSynthetic, textIn } from './rows';

const RELOCATION = '"relocatedCwd"';
const FOLDER = '"cwd"';

/** Where a session has worked. Each row names its shell's folder, so a `cd` has to be told from a move. */
export interface Folders extends SessionFolders {
  /** The last `relocated` row's folder. Claude Code repeats that row, so that it stays near the end. */
  relocated?: string;
}

/** This is all that is read of a transcript in another project's folder. */
export const FOLDERS: FileKind<Partial<Folders>, Partial<Folders> | undefined> = {
  savedAs: 'claude-folders',
  read: (path) =>
    readEnds(path, (ends) => {
      const first = firstFolder(ends.fromStart(namesFolder), (row) => asString(row.cwd));
      return first === undefined ? {} : readFolders(path, ends, first);
    }),
};

/**
 * Reads the whole transcript only where its ends show that the session may have moved. `before` spares that while the
 * file grows and its end names the same folders.
 */
export function readFolders(path: string, ends: FileEnds, first: string, before?: Folders): Folders {
  const shellCwd = firstFolder(ends.fromEnd(namesFolder), shellFolderOf) ?? first;
  const relocated = firstFolder(ends.near('end', RELOCATION).reverse(), relocationIn);
  if (before?.shellCwd === shellCwd && (relocated ?? before.relocated) === before.relocated) return before;
  const hasLeft = relativeInside(first, shellCwd) === undefined;
  // Claude Code files a transcript under the folder that the session moves to.
  const isRefiled = shellCwd !== first && basename(dirname(path)) !== projectFolderName(first);
  const mayHaveMoved = relocated !== undefined || hasLeft || isRefiled;
  return mayHaveMoved ? followMoves(ends, first) : { cwd: first, shellCwd };
}

/** A session moves by `/cd`, by entering or leaving a worktree, and by being resumed in another folder. */
function followMoves(ends: FileEnds, first: string): Folders {
  const earlierCwds: string[] = [];
  let [cwd, shellCwd] = [first, first];
  let relocated: string | undefined;
  let unchanged = Buffer.from(`${FOLDER}:${JSON.stringify(first)}`);
  const isNews = (line: Buffer): boolean =>
    !line.includes(unchanged) && (namesFolder(line) || line.includes(RELOCATION));
  for (const row of ends.fromStart(isNews)) {
    const target = relocationIn(row);
    const folder = target === undefined || target === relocated ? shellFolderOf(row) : target;
    if (folder === undefined || (target === undefined && folder === shellCwd)) continue;
    const isResumedOutside = isSentByUser(row) && relativeInside(cwd, folder) === undefined;
    if (folder !== cwd && (target !== undefined || isResumedOutside)) {
      earlierCwds.push(cwd);
      cwd = folder;
    }
    relocated = target ?? relocated;
    shellCwd = folder;
    unchanged = Buffer.from(`${FOLDER}:${JSON.stringify(folder)}`);
  }
  return { cwd, earlierCwds, shellCwd, relocated };
}

const namesFolder = (line: Buffer): boolean => line.includes(FOLDER);

const relocationIn = (row: Json): string | undefined =>
  (row.type === 'relocated' && asString(row.relocatedCwd)) || undefined;

/** Only the main conversation counts, since a sub-agent may have a worktree of its own. */
export function shellFolderOf(row: Json): string | undefined {
  const isSaid = row.type === 'user' || (row.type === 'assistant' && !isSynthetic(row));
  return (isSaid && row.isSidechain !== true && asString(row.cwd)) || undefined;
}

/** A `cd` first shows in its command's result, whether the agent ran it or the user did with `!`. */
const isSentByUser = (row: Json): boolean =>
  row.type === 'user' && blocksOf(row, 'tool_result').length === 0 && !textIn(contentOf(row)).startsWith('<bash-');

function firstFolder(rows: Iterable<Json>, folderOf: (row: Json) => string | undefined): string | undefined {
  for (const row of rows) {
    const folder = folderOf(row);
    if (folder !== undefined) return folder;
  }
  return undefined;
}
