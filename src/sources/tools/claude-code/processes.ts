import { join } from 'node:path';
import { isSameProcess, pidNamespace } from '../../../disk/processes';
import { readJson } from '../../../disk/read';
import { asCount, asObject, asOneOf, asString, type Json } from '../../../base/json';
import { attempt, type Problem } from '../../../base/problem';
import { parseTime } from '../../../base/time';
import type { FileKind, Files } from '../../files';

const STATUSES = ['busy', 'waiting', 'idle'] as const;

/** What a Claude Code process says of itself. A crash leaves the file behind. */
export interface AgentProcess {
  /** `held`: it runs in another container, or outside this one, where its pid cannot be asked. */
  presence: 'running' | 'held' | 'gone';
  status?: (typeof STATUSES)[number];
  waitingFor?: string;
  startedAt: string | null;
  updatedAt: string | null;
}

interface StateFile {
  state: Readonly<Json>;
  writtenAtMs: number;
}

const STATE_FILE: FileKind<StateFile> = {
  read(path, { mtimeMs }, previous) {
    try {
      return { state: asObject(readJson(path)), writtenAtMs: mtimeMs };
    } catch (error) {
      // It is rewritten in place, and may be caught half way.
      if (previous) return previous;
      throw error;
    }
  },
};

/**
 * Reads each `<pid>.json` into a map by session id. If several processes have had one session open, a live one is
 * preferred, and then the latest.
 */
export function readProcesses(folder: string, files: Files, problems: Problem[]): Map<string, AgentProcess> {
  const bySession = new Map<string, AgentProcess>();
  // A status decides what a transcript's last row means, so the few files are looked at on every scan.
  files.doubt(folder);
  for (const { name } of files.list(folder, problems).filter((entry) => /^\d+\.json$/.test(entry.name))) {
    const path = join(folder, name);
    files.doubt(path);
    const file = files.read(STATE_FILE, path, problems)?.value;
    const id = asString(file?.state.sessionId);
    const found = file && attempt(problems, path, () => processOf(file));
    if (!found || id === undefined) continue;
    const other = bySession.get(id);
    if (!other || rank(found) > rank(other)) bySession.set(id, found);
  }
  return bySession;
}

const rank = ({ presence, updatedAt }: AgentProcess): string => `${Number(presence !== 'gone')}${updatedAt ?? ''}`;

const processOf = (file: StateFile): AgentProcess => ({
  presence: presenceOf(file),
  status: asOneOf(STATUSES, file.state.status),
  waitingFor: asString(file.state.waitingFor),
  startedAt: parseTime(file.state.startedAt),
  updatedAt: parseTime(file.state.updatedAt ?? file.state.startedAt),
});

/** A live pid is not enough: after a crash or a restart, another program may have been given it. */
function presenceOf({ state, writtenAtMs }: StateFile): AgentProcess['presence'] {
  const domain = asString(state.pidDomain);
  if (domain !== undefined && /pid:\[\d+\]/.exec(domain)?.[0] !== pidNamespace()) return 'held';
  const recorded = { pid: asCount(state.pid) ?? 0, startTick: asString(state.procStart), seenAtMs: writtenAtMs };
  // The file is removed on a clean exit, so a live pid is believed where no start time can be compared.
  return isSameProcess(recorded) === false ? 'gone' : 'running';
}
