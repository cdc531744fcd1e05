import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../../disk/digest';
import { FileCache } from '../../disk/fileCache';
import { readJson, signatureOf, statIfPresent } from '../../disk/read';
import { asObject, asString } from '../../session/json';
import { attempt, problemFrom, type Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import { latest } from '../../session/time';
import type { Scope } from '../scope';
import { AGENT, sessionFolder, SOURCE_ID, TRANSCRIPT_SUFFIX } from './layout';
import { hasFallenSilent, livenessOf, withSubagents } from './liveness';
import type { AgentProcess } from './processes';
import { isAtWork, LONGEST_CALL_MS, nestedSubagents, readSubagentEnd, type SubagentFile } from './subagents';
import { readTranscript, type PassedOver, type Transcript } from './transcript';

interface SubagentActivity {
  signatures: string[];
  /** The time of the session's last row, in any of its files. */
  updatedAt: string;
  atWork: number;
}

/** One session's transcript and the files around it, and the head that they add up to. */
export class SessionFiles {
  readonly id: string;
  head: SessionHead | undefined;
  passedOver: PassedOver | undefined;
  /** The transcript's signature, while the head takes its last turn for over with no row that says so. */
  presumedOverAt: string | undefined;
  /** Its sub-agents that lie beside it, by path. */
  readonly loose = new Map<string, SubagentFile>();
  private readonly transcripts: FileCache<Transcript | PassedOver | undefined>;
  private readonly subagentEnds = new FileCache(readSubagentEnd);

  constructor(
    readonly path: string,
    scope: Scope,
  ) {
    this.id = basename(path, TRANSCRIPT_SUFFIX);
    this.transcripts = new FileCache((_, stats, previous) => readTranscript(path, stats, scope, previous));
  }

  /** A head that comes out the same stays the same object. */
  refresh(agent: AgentProcess | undefined): void {
    const found = this.readOwnFile();
    const silent =
      found &&
      'opening' in found &&
      found.mayBeOver &&
      hasFallenSilent(found.exited, found.updatedAt, agent, Date.now());
    this.presumedOverAt = silent ? found.signature : undefined;
    const head = found && 'opening' in found ? this.headOf(found, agent) : undefined;
    this.passedOver = found && 'cause' in found ? found : undefined;
    if (!this.head || !isDeepStrictEqual(head, this.head)) this.head = head;
  }

  /** In a fixed order. A folder that cannot be listed is among the head's problems. */
  subagents(problems: Problem[] = []): SubagentFile[] {
    const nested = attempt(problems, this.path, () => nestedSubagents(this.path)) ?? [];
    return [...nested, ...this.loose.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  private readOwnFile(): Transcript | PassedOver | undefined {
    try {
      return this.transcripts.get(this.path);
    } catch (error) {
      return { cause: problemFrom(error, this.path).cause, damaged: true };
    }
  }

  private headOf(transcript: Transcript, agent: AgentProcess | undefined): SessionHead {
    const { opening, titles, signature } = transcript;
    const problems: Problem[] = [];
    // Most sessions have no folder, and asking for what is in a missing one costs an exception.
    const hasFolder = attempt(problems, this.path, () => statIfPresent(sessionFolder(this.path)));
    const subagents = hasFolder || this.loose.size > 0 ? this.subagents(problems) : [];
    const { signatures, updatedAt, atWork } = this.subagentActivity(subagents, transcript, agent, problems);
    const presumedOver = this.presumedOverAt !== undefined;
    const liveness = livenessOf(
      presumedOver ? { turn: 'finished' } : transcript.turn,
      transcript.exited,
      updatedAt,
      agent,
    );
    const revision = signatures.length === 0 ? signature : `${signature}-${digest(signatures.join())}`;
    const custom = titles.custom ?? (hasFolder && this.savedTitle(problems));
    return {
      source: SOURCE_ID,
      id: this.id,
      agent: AGENT,
      title: custom || titles.generated || opening.summary || null,
      firstPrompt: opening.firstPrompt,
      cwd: transcript.cwd,
      startedAt: opening.startedAt,
      updatedAt,
      liveness: withSubagents(liveness, atWork),
      stop: presumedOver ? { reason: 'completed' } : transcript.stop,
      file: this.path,
      revision: presumedOver ? `${revision}-over` : revision,
      problems,
    };
  }

  private subagentActivity(
    subagents: readonly SubagentFile[],
    { stop, stats, updatedAt, turnAt, exited }: Transcript,
    agent: AgentProcess | undefined,
    problems: Problem[],
  ): SubagentActivity {
    const activity: SubagentActivity = { signatures: [], updatedAt, atWork: 0 };
    const mayRun = agent ? agent.presence !== 'gone' : !exited;
    for (const { path } of subagents) {
      attempt(problems, path, () => {
        const own = statIfPresent(path);
        activity.signatures.push(signatureOf(own));
        const mayBeLater = !stop || (own?.mtimeMs ?? 0) >= stats.mtimeMs - (mayRun ? LONGEST_CALL_MS : 0);
        const end = mayBeLater ? this.subagentEnds.get(path) : undefined;
        if (!end) return;
        activity.updatedAt = latest(activity.updatedAt, end.updatedAt);
        if (mayRun && isAtWork(path, end, turnAt ?? updatedAt, agent?.startedAt)) activity.atWork++;
      });
    }
    return activity;
  }

  private savedTitle(problems: Problem[]): string | undefined {
    const path = join(sessionFolder(this.path), 'custom-title.json');
    return attempt(problems, path, () => statIfPresent(path) && asString(asObject(readJson(path)).customTitle));
  }
}
