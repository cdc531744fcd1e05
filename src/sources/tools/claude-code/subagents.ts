import type { Dirent } from 'node:fs';
import { basename, join } from 'node:path';
import { readEnds } from '../../../disk/jsonLines';
import { asString } from '../../../base/json';
import type { FileKind } from '../../files';
import { isCallLog, isSideCall, SUBAGENT_DEPTH, subagentFolder, subagentId } from './layout';
import { turnIn } from './liveness';
import { WARM_UP_PROMPT } from './rows';
import { readEnding } from './transcriptEnds';
import { promptOf } from './typedText';

/** A sub-agent writes nothing during a command, which Claude Code ends after this long. */
export const LONGEST_CALL_MS = 10 * 60_000;

export interface SubagentFile {
  id: string;
  path: string;
}

/** What the end of a sub-agent's file says. */
export interface SubagentEnd {
  updatedAt: string | null;
  open: boolean;
  inCall: boolean;
}

/** A session's sub-agents in a fixed order: those in its own folder, and the `loose` ones beside it. */
export function subagentsOf(
  transcript: string,
  loose: readonly SubagentFile[],
  list: (folder: string) => readonly Dirent[],
): SubagentFile[] {
  const below = (folder: string, depth: number): SubagentFile[] =>
    list(folder).flatMap((child) => {
      const path = join(folder, child.name);
      const id = subagentId(child.name);
      if (id !== undefined) return isSideCall(id) ? [] : { id, path };
      return child.isDirectory() && depth > 0 && !isCallLog(path) ? below(path, depth - 1) : [];
    });
  return [...below(subagentFolder(transcript), SUBAGENT_DEPTH), ...loose].sort((a, b) => (a.path < b.path ? -1 : 1));
}

interface LooseSubagent {
  id?: string;
  sessionId?: string;
}

/** Older versions keep sub-agents beside the sessions, where only their rows tell whose they are. */
export const LOOSE_SUBAGENT: FileKind<LooseSubagent, LooseSubagent | undefined> = {
  savedAs: 'claude-loose-subagent',
  read: (path) =>
    readEnds(path, (ends) => {
      const id = subagentId(basename(path));
      for (const row of ends.fromStart()) {
        const sessionId = asString(row.sessionId);
        if (id === undefined || isSideCall(id) || promptOf(row) === WARM_UP_PROMPT) break;
        if (sessionId !== undefined) return { id, sessionId };
      }
      return {};
    }),
};

export const SUBAGENT_END: FileKind<SubagentEnd, SubagentEnd | undefined> = {
  savedAs: 'claude-subagent',
  read: (path) =>
    readEnds(path, (ends) => {
      const ending = readEnding(ends, true);
      const { turn } = turnIn(ending);
      return {
        updatedAt: ending.updatedAt,
        open: turn === 'open' || turn === 'waiting',
        inCall: ending.pending.length > 0,
      };
    }),
};

/** Whether a sub-agent goes on in the background, given when the main thread and its process were last heard of. */
export function isAtWork(end: SubagentEnd, mainEndedAt: string, processStartedAt?: string | null): boolean {
  if (!end.open || end.updatedAt === null || end.updatedAt < (processStartedAt ?? '')) return false;
  const aheadMs = Date.parse(end.updatedAt) - Date.parse(mainEndedAt);
  return aheadMs > (end.inCall ? -LONGEST_CALL_MS : 0);
}
