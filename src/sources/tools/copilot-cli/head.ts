import { uptime } from 'node:os';
import { join } from 'node:path';
import { isSameProcess } from '../../../disk/processes';
import { isHandoff } from '../../../model/handoff';
import type { Problem } from '../../../base/problem';
import type { Liveness } from '../../../model/status';
import { oneLine } from '../../../base/text';
import type { Files } from '../../files';
import type { FoundSession } from '../../source';
import { AGENT, DATABASE_NAME, LOCK_NAME, SOURCE_ID, WORKSPACE_NAME } from './layout';
import { ORIGIN, OUTLINE, WORKSPACE } from './outline';
import type { CopilotParts } from './reader';

/** This much of a title is enough to know it for the start of the first prompt. */
const COMPARED_CHARS = 40;

export interface Place {
  id: string;
  log: string;
  /** Older versions keep a session as one log, with no folder of its own. */
  folder?: string;
}

interface Label {
  /** The folder that the session started in, and then the one that it has moved to, if any. */
  folders: string[];
  name?: string;
  isUsersName?: boolean;
}

export function labelOf({ log, folder }: Place, files: Files, problems: Problem[]): Label {
  const origin = files.read(ORIGIN, log, problems)?.value;
  const workspace = folder ? files.read(WORKSPACE, join(folder, WORKSPACE_NAME), problems)?.value : undefined;
  return { ...workspace, folders: [...new Set([origin?.cwd, workspace?.cwd].flatMap((cwd) => cwd || []))] };
}

export function headOf(
  { id, log, folder }: Place,
  label: Label,
  files: Files,
  problems: Problem[],
): FoundSession<CopilotParts> | { skipped: string } {
  const file = files.read(OUTLINE, log, problems);
  if (!file) return { skipped: 'Copilot has written no log for it' };
  if ('skipped' in file.value) return file.value;
  const cwd = label.folders.at(-1);
  if (cwd === undefined) return { skipped: 'it does not record the folder that it ran in' };
  const { firstPrompt, startedAt, updatedAt, stop, turn, hasExited } = file.value;
  const hasDatabase = folder && files.list(folder, problems).some(({ name }) => name === DATABASE_NAME);
  return {
    source: SOURCE_ID,
    id,
    agent: AGENT,
    title: titleOf(label, firstPrompt),
    firstPrompt,
    cwd,
    earlierCwds: label.folders.slice(0, -1),
    startedAt,
    updatedAt,
    liveness: { ...turn, presence: hasExited ? 'closed' : presenceIn(folder, files, problems), seenAt: updatedAt },
    stop,
    file: log,
    files: [log],
    revision: file.signature,
    problems,
    parts: { database: hasDatabase ? join(folder, DATABASE_NAME) : undefined },
  };
}

/** Until a session has a name, Copilot puts the start of its first prompt in that place. */
function titleOf({ name, isUsersName }: Label, firstPrompt: string): string | null {
  // In a copied conversation, that is the prompt with which Baton set the agent going.
  if (!name || isHandoff(name)) return null;
  const isPrompt = oneLine(firstPrompt).startsWith(oneLine(name).slice(0, COMPARED_CHARS));
  return isPrompt && !isUsersName ? null : name;
}

/** Each process that has the session open keeps a lock file, which a crash leaves behind. Older versions keep none. */
function presenceIn(folder: string | undefined, files: Files, problems: Problem[]): Liveness['presence'] {
  if (folder === undefined) return 'unknown';
  const locks = files.list(folder, problems).flatMap(({ name }) => {
    const pid = LOCK_NAME.exec(name)?.[1];
    const stats = pid === undefined ? undefined : files.stat(join(folder, name), problems);
    return stats ? [{ pid: Number(pid), startTick: undefined, seenAtMs: stats.mtimeMs }] : [];
  });
  if (locks.length === 0) return 'unknown';
  const alive = locks.filter((lock) => isSameProcess(lock) !== false);
  if (alive.length === 0) return 'gone';
  // The id in a lock from before the machine started may be another program's by now.
  return alive.some(({ seenAtMs }) => seenAtMs > Date.now() - uptime() * 1000) ? 'running' : 'held';
}
