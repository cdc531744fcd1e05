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
import { livenessOf } from './liveness';
import type { AgentProcess } from './processes';
import { lastRowTime, nestedSubagents, type SubagentFile } from './subagents';
import { readTranscript, type PassedOver, type Transcript } from './transcript';

/** One session's transcript and the files around it, and the head that they add up to. */
export class SessionFiles {
  readonly id: string;
  head: SessionHead | undefined;
  passedOver: PassedOver | undefined;
  /** Its sub-agents that lie beside it, by path. */
  readonly loose = new Map<string, SubagentFile>();
  private readonly transcripts: FileCache<Transcript | PassedOver | undefined>;
  private readonly lastTimes = new FileCache(lastRowTime);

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
    const signatures: string[] = [];
    let { updatedAt } = transcript;
    for (const { path } of subagents) {
      attempt(problems, path, () => {
        const stats = statIfPresent(path);
        signatures.push(signatureOf(stats));
        const mayBeLater = !transcript.stop || (stats?.mtimeMs ?? 0) >= transcript.stats.mtimeMs;
        if (mayBeLater) updatedAt = latest(updatedAt, this.lastTimes.get(path));
      });
    }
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
      liveness: livenessOf(transcript.turn, transcript.exited, updatedAt, agent),
      stop: transcript.stop,
      file: this.path,
      revision: signatures.length === 0 ? signature : `${signature}-${digest(signatures.join())}`,
      problems,
    };
  }

  private savedTitle(problems: Problem[]): string | undefined {
    const path = join(sessionFolder(this.path), 'custom-title.json');
    return attempt(problems, path, () => statIfPresent(path) && asString(asObject(readJson(path)).customTitle));
  }
}
