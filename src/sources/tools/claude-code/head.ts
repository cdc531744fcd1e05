import { join } from 'node:path';
import { digest } from '../../../disk/digest';
import { readJson, signatureOf } from '../../../disk/read';
import { asObject, asString } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import { latest } from '../../../base/time';
import type { FileKind, Files, KnownFile } from '../../files';
import type { FoundSession } from '../../source';
import { AGENT, sessionFolder, SOURCE_ID } from './layout';
import { hasFallenSilent, livenessOf, withSubagents } from './liveness';
import type { AgentProcess } from './processes';
import { isAtWork, LONGEST_CALL_MS, SUBAGENT_END, subagentsOf, type SubagentFile } from './subagents';
import type { Transcript } from './transcript';

/** What a reader needs beyond the head. */
export interface ClaudeParts {
  /** The session's sub-agent files that older versions keep in the same folder as its transcript. */
  loose: SubagentFile[];
  /** Set to the transcript's signature when the head presumes that the last turn is over, though no row says so. */
  presumedOverAt?: string;
}

interface Surroundings {
  /** It has a folder of its own, which most sessions do not. */
  hasFolder: boolean;
  loose: SubagentFile[];
  process: AgentProcess | undefined;
}

const SAVED_TITLE: FileKind<string, string | undefined> = {
  read: (path) => asString(asObject(readJson(path)).customTitle),
};

const FINISHED: FileKind<boolean> = { read: (path) => asObject(readJson(path)).finished === true };

/** What a session's transcript, the files around it and its process add up to. */
export function headOf(
  id: string,
  file: KnownFile<Transcript>,
  around: Surroundings,
  files: Files,
): FoundSession<ClaudeParts> {
  const { path, signature, value: transcript } = file;
  const { opening, folders, titles, exited } = transcript;
  const { hasFolder, loose, process } = around;
  const problems: Problem[] = [];
  const subagents = hasFolder ? subagentsOf(path, loose, (folder) => files.list(folder, problems)) : loose;
  const { signatures, updatedAt, atWork } = subagentActivity(subagents, file, process, files, problems);
  const isOver = transcript.mayBeOver && hasFallenSilent(exited, transcript.updatedAt, process, Date.now());
  const liveness = livenessOf(isOver ? { turn: 'finished' } : transcript.turn, exited, updatedAt, process);
  const revision = signatures.length === 0 ? signature : `${signature}-${digest(signatures.join())}`;
  const savedTitle = (): string | undefined =>
    hasFolder ? files.read(SAVED_TITLE, join(sessionFolder(path), 'custom-title.json'), problems)?.value : undefined;
  return {
    source: SOURCE_ID,
    id,
    agent: AGENT,
    title: (titles.custom ?? savedTitle()) || titles.generated || opening.summary || null,
    firstPrompt: opening.firstPrompt,
    cwd: folders.cwd,
    earlierCwds: folders.earlierCwds,
    shellCwd: folders.shellCwd,
    startedAt: opening.startedAt,
    updatedAt,
    liveness: withSubagents(liveness, atWork),
    stop: isOver ? { reason: 'completed' } : transcript.stop,
    file: path,
    files: [path, ...subagents.map((subagent) => subagent.path)],
    revision: isOver ? `${revision}-over` : revision,
    problems,
    parts: { loose, presumedOverAt: isOver ? signature : undefined },
  };
}

interface SubagentActivity {
  signatures: string[];
  /** The time of the session's last row, in any of its files. */
  updatedAt: string;
  atWork: number;
}

function subagentActivity(
  subagents: readonly SubagentFile[],
  { stats, value: { stop, updatedAt, turnAt, exited } }: KnownFile<Transcript>,
  process: AgentProcess | undefined,
  files: Files,
  problems: Problem[],
): SubagentActivity {
  const activity: SubagentActivity = { signatures: [], updatedAt, atWork: 0 };
  const mayRun = process ? process.presence !== 'gone' : !exited;
  for (const { path } of subagents) {
    const own = files.stat(path, problems);
    activity.signatures.push(signatureOf(own));
    const mayBeLater = !stop || (own?.mtimeMs ?? 0) >= stats.mtimeMs - (mayRun ? LONGEST_CALL_MS : 0);
    const end = own && mayBeLater ? files.read(SUBAGENT_END, path, problems)?.value : undefined;
    if (!end) continue;
    activity.updatedAt = latest(activity.updatedAt, end.updatedAt);
    const isRunning = mayRun && isAtWork(end, turnAt ?? updatedAt, process?.startedAt);
    if (isRunning && !files.read(FINISHED, path.replace(/\.jsonl$/, '.meta.json'), problems)?.value) activity.atWork++;
  }
  return activity;
}
