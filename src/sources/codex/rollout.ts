import type { Stats } from 'node:fs';
import { FileError } from '../../disk/fileError';
import { readEnds, type FileEnds } from '../../disk/jsonLines';
import type { Stop } from '../../session/entry';
import { asCount, asObject, asString, type Json } from '../../session/json';
import type { Liveness } from '../../session/status';
import { clip } from '../../session/text';
import { isoTime, latest, parseTime } from '../../session/time';
import { NO_RECORDS } from '../fileIndex';
import type { Scope } from '../scope';
import { CompressedFollower, isCompressed } from './compressed';
import { folderOf, speechOf, toRow, type Row } from './rows';
import { isWork, Turns } from './turns';

const PROMPT_CHARS = 4000;
const ID_IN_NAME = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl(?:\.zst)?$/;

interface Origin {
  id: string;
  startedAt: string | null;
  /** Set for a sub-agent. The parent is unknown for Codex's own helpers in older releases. */
  subagent?: { parentId: string | undefined; firstOrdinal: number | undefined };
  /** Set for a fork, whose earlier history stays in the rollout of this thread. */
  base?: { threadId: string; endOrdinal: number };
  /** Written by a release that holds a lock file for each open thread. */
  locks: boolean;
}

/** What the ends of one rollout say. Of another project's, only the first line is read. */
export interface Rollout extends Origin {
  cwd: string | undefined;
  isOurs: boolean;
  firstPrompt: string | null;
  hasWork: boolean;
  updatedAt: string;
  progress: Pick<Liveness, 'turn' | 'detail'>;
  stop: Stop | null;
}

export async function readRollout(path: string, stats: Stats, scope: Scope): Promise<Rollout | undefined> {
  const glance = new Glance(path, scope);
  if (isCompressed(path)) await glanceThrough(path, glance);
  else if (!readEnds(path, (ends) => glanceAtEnds(ends, glance))) return undefined;
  if (glance.isBlank() && stats.size > 0) throw new FileError(path, NO_RECORDS);
  return glance.result(isoTime(stats.mtimeMs));
}

function glanceAtEnds(ends: FileEnds, glance: Glance): true {
  for (const record of ends.fromStart()) {
    glance.see(toRow(record));
    if (glance.isForeign()) return true;
    if (glance.knowsStart()) break;
  }
  const last: Row[] = [];
  for (const record of ends.fromEnd()) {
    const row = toRow(record);
    last.push(row);
    if (isWork(row)) break;
  }
  for (const row of last.reverse()) glance.see(row);
  return true;
}

/** A compressed file has no end to start from. */
async function glanceThrough(path: string, glance: Glance): Promise<void> {
  let damage: string | undefined;
  await new CompressedFollower(path, () => glance.isForeign()).read({
    record: (record) => glance.see(toRow(record)),
    damage: (cause) => (damage ??= cause),
    restart: () => undefined,
  });
  // Otherwise the session is listed, and the full read reports the damage.
  if (damage !== undefined && !glance.isForeign() && !glance.knowsStart()) throw new FileError(path, damage);
}

class Glance {
  private origin: Origin | undefined;
  private cwd: string | undefined;
  private firstPrompt: string | null = null;
  private hasWork = false;
  private updatedAt = '';
  private readonly turns = new Turns();

  constructor(
    private readonly path: string,
    private readonly scope: Scope,
  ) {}

  see(row: Row): void {
    // Only the first line counts: a sub-agent's rollout repeats its parent's after it.
    this.origin ??= originOf(row.type === 'session_meta' ? row.payload : {}, row.at, this.path);
    this.cwd ??= folderOf(row);
    const speech = this.firstPrompt === null ? speechOf(row) : undefined;
    if (speech?.kind === 'prompt') this.firstPrompt = clip(speech.text, PROMPT_CHARS);
    this.hasWork ||= isWork(row);
    // The oldest rollouts have a time only in their header.
    if (row.layout !== 'bare') this.updatedAt = latest(this.updatedAt, row.at);
    this.turns.see(row);
  }

  isBlank(): boolean {
    return this.origin === undefined;
  }

  isForeign(): boolean {
    return this.cwd !== undefined && this.scope.checkoutOf(this.cwd) === undefined;
  }

  knowsStart(): boolean {
    return this.cwd !== undefined && (this.firstPrompt !== null || this.origin?.subagent !== undefined);
  }

  result(modifiedAt: string): Rollout {
    const { cwd, firstPrompt, hasWork, turns } = this;
    return {
      ...(this.origin ?? originOf({}, null, this.path)),
      cwd,
      isOurs: cwd !== undefined && !this.isForeign(),
      firstPrompt,
      hasWork,
      updatedAt: this.updatedAt || modifiedAt,
      progress: turns.liveness(),
      stop: turns.stop,
    };
  }
}

function originOf(meta: Readonly<Json>, at: string | null, path: string): Origin {
  const spawn = asObject(meta.source).subagent;
  const parentId = asString(meta.parent_thread_id) ?? asString(asObject(asObject(spawn).thread_spawn).parent_thread_id);
  const base = asObject(meta.history_base);
  const threadId = asString(base.thread_id) ?? asString(meta.forked_from_id);
  const endOrdinal = asCount(base.end_ordinal_exclusive);
  const isSubagent = meta.thread_source === 'subagent' || spawn !== undefined;
  return {
    id: asString(meta.id) || (ID_IN_NAME.exec(path)?.[1] ?? ''),
    startedAt: parseTime(meta.timestamp) ?? at,
    subagent: isSubagent ? { parentId, firstOrdinal: asCount(meta.subagent_history_start_ordinal) } : undefined,
    base: threadId !== undefined && endOrdinal !== undefined ? { threadId, endOrdinal } : undefined,
    locks: meta.history_mode === 'paginated',
  };
}
