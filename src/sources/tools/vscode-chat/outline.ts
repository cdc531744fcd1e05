import type { Stats } from 'node:fs';
import { FileError } from '../../../disk/fileError';
import { readEnds } from '../../../disk/jsonLines';
import { isUtf16, openFile, readText } from '../../../disk/read';
import type { Entry, Stop } from '../../../model/entry';
import type { Json } from '../../../base/json';
import { mask, maskAll } from '../../../analysis/secrets/mask';
import { attempt } from '../../../base/problem';
import { isBareCommand } from '../../../model/prompts';
import type { Liveness } from '../../../model/status';
import { isoTime, latest } from '../../../base/time';
import { standingEntries } from '../../../model/turns';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { jsonFormat } from '../../readers/documents';
import { ChatLog, isDocument, LINE } from './chatLog';
import { sketchOf } from './sketch';
import { withinTurn } from './turn';

/** A larger chat is read only at its ends. */
const WHOLE_UP_TO_BYTES = 256 * 1024;
const SERVER_PATH = /"path":"(\/[^"\\]*)","scheme":"vscode-remote"/g;
const KEPT_PATHS = 12;

/** What a list needs of one chat. */
export interface Outline {
  /** Opening the chat view makes a file without any. */
  hasRequests: boolean;
  title: string | null;
  firstPrompt: string | null;
  startedAt: string | null;
  updatedAt: string;
  progress: Pick<Liveness, 'turn' | 'detail'>;
  stop: Stop | null;
  /** Some paths that it names on the server of an editor in a browser, which records no project. */
  serverPaths: string[];
}

export const OUTLINE: FileKind<Outline, Outline | undefined> = {
  savedAs: 'vscode-chat',
  read(path, stats, previous) {
    const sketch = stats.size > WHOLE_UP_TO_BYTES ? sketchAt(path) : undefined;
    const lines = sketch?.lines ?? (isDocument(path) ? documentLines(path, !previous) : logLines(path, stats));
    const outline = lines && summarise(lines, isDocument(path), isoTime(stats.mtimeMs), sketch?.start);
    // The editor never empties a chat's file but to write it again. The chat's reader reports damage that lasts.
    if (!outline) return previous;
    return sketch ? { ...outline, title: outline.title ?? previous?.title ?? null } : outline;
  },
};

function sketchAt(path: string): { lines: Json[]; start: string } | undefined {
  const file = openFile(path);
  try {
    if (!file || isUtf16(file.read(0, 2))) return undefined;
    const lines = sketchOf(file, isDocument(path));
    return lines && { lines, start: file.read(0, WHOLE_UP_TO_BYTES).toString() };
  } finally {
    file?.close();
  }
}

const DOCUMENT = jsonFormat((chat) => [{ kind: LINE.whole, v: chat }]);

/** A document that is half written gives what comes before the cut, unless an earlier version of it is known. */
function documentLines(path: string, isFirstLook: boolean): Json[] | undefined {
  const text = readText(path);
  if (!text) return undefined;
  try {
    return DOCUMENT.parse(text, () => undefined);
  } catch (error) {
    if (!isFirstLook) return undefined;
    const salvaged = DOCUMENT.salvage?.(text);
    if (salvaged && summarise(salvaged, true, '').hasRequests) return salvaged;
    throw error;
  }
}

function logLines(path: string, { size }: Stats): Json[] | undefined {
  const lines = size > 0 ? readEnds(path, (ends) => [...ends.fromStart()]) : undefined;
  if (lines?.length === 0) throw new FileError(path, NO_RECORDS);
  return lines;
}

/** `moreText` is a part of the file that may name paths which the lines lack. */
function summarise(lines: readonly Json[], inDocument: boolean, modifiedAt: string, moreText = ''): Outline {
  const paths = Array.from((moreText + JSON.stringify(lines)).matchAll(SERVER_PATH), ([, path = '']) => path);
  const log = new ChatLog(inDocument);
  // The full read reports a line that cannot be applied.
  const entries = [...lines.flatMap((line) => attempt([], '', () => log.read(line)) ?? []), ...log.settle()];
  const lastAt = entries.reduce((time, { at }) => latest(time, at), '') || null;
  const prompt = firstPromptIn(standingEntries(entries)) ?? firstPromptIn(entries);
  const { turn, detail } = log.progress();
  const title = log.title?.trim();
  return {
    hasRequests: entries.length > 0,
    title: title ? listedText(title) : null,
    firstPrompt: prompt === undefined ? null : listedText(prompt),
    startedAt: log.createdAt ?? entries[0]?.at ?? null,
    // Most steps of an open turn have no time but that of the save. Looking at a finished chat can save it too.
    updatedAt: (log.stop ? lastAt : withinTurn(lastAt, latest(modifiedAt, lastAt))) ?? modifiedAt,
    progress: { turn, detail: detail && listedText(detail) },
    stop: maskAll(log.stop),
    serverPaths: [...new Set(paths)].slice(0, KEPT_PATHS).map((path) => mask(path)),
  };
}

function firstPromptIn(entries: readonly Entry[]): string | undefined {
  const prompts = entries.flatMap((entry) => (entry.kind === 'prompt' && !entry.subagent ? entry.text : []));
  return prompts.find((text) => !isBareCommand(text)) ?? prompts[0];
}
