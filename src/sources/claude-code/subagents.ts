import { basename, join } from 'node:path';
import { readEnds } from '../../disk/jsonLines';
import { listFolder } from '../../disk/read';
import { asString } from '../../session/json';
import { parseTime } from '../../session/time';
import { isSideCall, subagentFolder, subagentId } from './layout';
import { promptOf, WARM_UP_PROMPT } from './rows';

export interface SubagentFile {
  id: string;
  path: string;
}

/** The sub-agents in a session's own folder. */
export function nestedSubagents(transcript: string): SubagentFile[] {
  const folder = subagentFolder(transcript);
  return listFolder(folder).flatMap(({ name }) => {
    const id = subagentId(name);
    return id === undefined || isSideCall(id) ? [] : { id, path: join(folder, name) };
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

export function lastRowTime(path: string): string | undefined {
  return readEnds(path, (ends) => {
    for (const row of ends.fromEnd()) {
      const at = parseTime(row.timestamp);
      if (at !== null) return at;
    }
    return undefined;
  });
}
