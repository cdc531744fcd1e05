import { basename, join } from 'node:path';
import { readEnds } from '../../disk/jsonLines';
import { listFolder, readJson, statIfPresent } from '../../disk/read';
import { asObject, asString } from '../../session/json';
import { isCallLog, isSideCall, SUBAGENT_DEPTH, subagentFolder, subagentId, TRANSCRIPT_SUFFIX } from './layout';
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

/** The sub-agents in a session's own folder. */
export const nestedSubagents = (transcript: string): SubagentFile[] =>
  subagentsIn(subagentFolder(transcript), SUBAGENT_DEPTH);

function subagentsIn(folder: string, depth: number): SubagentFile[] {
  return listFolder(folder).flatMap((child) => {
    const path = join(folder, child.name);
    const id = subagentId(child.name);
    if (id !== undefined) return isSideCall(id) ? [] : { id, path };
    return child.isDirectory() && depth > 0 && !isCallLog(path) ? subagentsIn(path, depth - 1) : [];
  });
}

/** Older versions keep sub-agents beside the sessions, where only their rows tell whose they are. */
export function looseSubagent(path: string): (SubagentFile & { sessionId: string }) | undefined {
  const id = subagentId(basename(path));
  return readEnds(path, (ends) => {
    for (const row of ends.fromStart()) {
      const sessionId = asString(row.sessionId);
      if (id === undefined || isSideCall(id) || promptOf(row) === WARM_UP_PROMPT) return undefined;
      if (sessionId !== undefined) return { id, path, sessionId };
    }
    return undefined;
  });
}

export const readSubagentEnd = (path: string): SubagentEnd | undefined =>
  readEnds(path, (ends) => {
    const ending = readEnding(ends, true);
    const { turn } = turnIn(ending);
    return {
      updatedAt: ending.updatedAt,
      open: turn === 'open' || turn === 'waiting',
      inCall: ending.pending.length > 0,
    };
  });

/** Whether a sub-agent goes on in the background, given when the main thread and its process were last heard of. */
export function isAtWork(
  path: string,
  end: SubagentEnd,
  mainEndedAt: string,
  processStartedAt?: string | null,
): boolean {
  if (!end.open || end.updatedAt === null || end.updatedAt < (processStartedAt ?? '')) return false;
  const aheadMs = Date.parse(end.updatedAt) - Date.parse(mainEndedAt);
  if (aheadMs <= (end.inCall ? -LONGEST_CALL_MS : 0)) return false;
  const meta = `${path.slice(0, -TRANSCRIPT_SUFFIX.length)}.meta.json`;
  return asObject(statIfPresent(meta) && readJson(meta)).finished !== true;
}
