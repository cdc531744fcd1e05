import type { Stats } from 'node:fs';
import { FileError } from '../../disk/fileError';
import { readEnds, type FileEnds } from '../../disk/jsonLines';
import type { Stop } from '../../session/entry';
import { asCount, asObject, asString, type Json } from '../../session/json';
import { isBareCommand } from '../../session/prompts';
import type { Liveness } from '../../session/status';
import { clip } from '../../session/text';
import { isoTime, latest, parseTime } from '../../session/time';
import { NO_RECORDS } from '../fileIndex';
import type { Scope } from '../scope';
import { GOAL_TOOL, goalIn } from './calls';
import { CompressedFollower, isCompressed } from './compressed';
import { folderOf, toRow, type Row } from './rows';
import { endsImport, GOAL_UPDATE, objectiveIn, promptsIn } from './speech';
import { isWork, Turns } from './turns';

const PROMPT_CHARS = 4000;
/** How far from the start a prompt is looked for that says more than the bare command before it. */
const PROMPT_WITHIN_BYTES = 8 * 1024 * 1024;
const PROMPT_MARKS = ['"UserMessage"', '"user_message"', '"user"', GOAL_UPDATE];
/** The thread's id and, in each rollout after its first, the rollout's own. */
const IDS_IN_NAME = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/;

interface Origin {
  id: string;
  /** The thread's id, except in a rollout that an edited message started. */
  rolloutId: string;
  startedAt: string | null;
  /** Set for a sub-agent. The parent is unknown for Codex's own helpers in older releases. */
  subagent?: { parentId: string | undefined; firstOrdinal: number | undefined };
  /** Set for a fork or an edited thread, whose earlier history stays in that rollout. */
  base?: { rolloutId: string; endOrdinal: number };
  isFromBaton: boolean;
  /** Written by a release that holds a lock file for each open thread. */
  locks: boolean;
}

/** What the ends of one rollout say. Of another project's, only the first line is read. */
export interface Rollout extends Origin {
  cwd: string | undefined;
  isOurs: boolean;
  /** The first that is no bare command, else the first. */
  firstPrompt: { text: string; ordinal: number | undefined } | undefined;
  hasWork: boolean;
  /** Codex copied it from another agent, and nothing was said since. */
  endsWithImport: boolean;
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
    glance.seeInOrder(toRow(record));
    if (glance.isForeign()) return true;
    if (glance.knowsStart()) break;
  }
  if (glance.hasOnlyCommand()) seekRequest(ends, glance);
  // The turns that Codex adds to Baton's copy are marked, which neither end may show.
  const [started] = glance.isFromBaton() ? ends.fromStart((line) => line.includes('"task_started"')) : [];
  if (started) glance.see(toRow(started));
  const last = lastRows(ends);
  glance.objective = objectiveBefore(last, ends);
  for (const row of last) glance.see(row);
  return true;
}

function seekRequest(ends: FileEnds, glance: Glance): void {
  let passed = 0;
  const isTooFar = (line: Buffer): boolean => (passed += line.length) > PROMPT_WITHIN_BYTES;
  for (const record of ends.fromStart((line) => isTooFar(line) || PROMPT_MARKS.some((mark) => line.includes(mark)))) {
    if (passed > PROMPT_WITHIN_BYTES) return;
    glance.seePrompt(toRow(record));
    if (!glance.hasOnlyCommand()) return;
  }
}

function lastRows(ends: FileEnds): Row[] {
  const last: Row[] = [];
  for (const record of ends.fromEnd()) {
    const row = toRow(record);
    last.push(row);
    if (isWork(row)) break;
  }
  return last.reverse();
}

/** Only the update before them tells whether these rows change the goal or repeat it. */
function objectiveBefore(last: readonly Row[], ends: FileEnds): string | undefined {
  let later = last.filter(goalIn).length;
  if (later === 0) return undefined;
  for (const record of ends.fromEnd((line) => line.includes(GOAL_UPDATE) || line.includes(GOAL_TOOL))) {
    const objective = goalIn(toRow(record));
    if (objective !== undefined && later-- === 0) return objective;
  }
  return undefined;
}

/** A compressed file has no end to start from. */
async function glanceThrough(path: string, glance: Glance): Promise<void> {
  let damage: string | undefined;
  await new CompressedFollower(path, () => glance.isForeign()).read({
    record: (record) => glance.seeInOrder(toRow(record)),
    damage: (cause) => (damage ??= cause),
    restart: () => undefined,
  });
  // Otherwise the session is listed, and the full read reports the damage.
  if (damage !== undefined && !glance.isForeign() && !glance.knowsStart()) throw new FileError(path, damage);
}

class Glance {
  objective: string | undefined;
  private origin: Origin | undefined;
  private cwd: string | undefined;
  private firstPrompt: Rollout['firstPrompt'];
  private endsWithImport = false;
  private hasWork = false;
  private updatedAt = '';
  private readonly turns = new Turns();

  constructor(
    private readonly path: string,
    private readonly scope: Scope,
  ) {}

  /** Takes a row with nothing skipped before it. */
  seeInOrder(row: Row): void {
    this.see(row);
    this.seePrompt(row);
  }

  /** An answer to the agent's question does not name the work. */
  seePrompt(row: Row): void {
    if (this.firstPrompt && !this.hasOnlyCommand()) return;
    const text = objectiveIn(row) ?? promptsIn(row).find(({ question }) => question === undefined)?.text;
    if (text === undefined || (this.firstPrompt && isBareCommand(text))) return;
    this.firstPrompt = { text: clip(text, PROMPT_CHARS), ordinal: row.ordinal };
  }

  see(row: Row): void {
    // Only the first line counts: a sub-agent's rollout repeats its parent's after it.
    this.origin ??= originOf(row.type === 'session_meta' ? row.payload : {}, row.at, this.path);
    this.cwd ??= folderOf(row);
    const objective = objectiveIn(row);
    if (objective !== undefined && objective !== this.objective) this.turns.setGoal();
    this.objective = goalIn(row) ?? this.objective;
    const isSaid = isWork(row) || objective !== undefined;
    this.hasWork ||= isSaid;
    this.endsWithImport = endsImport(row) || (this.endsWithImport && !isSaid);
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

  isFromBaton(): boolean {
    return this.origin?.isFromBaton ?? false;
  }

  hasOnlyCommand(): boolean {
    return this.firstPrompt !== undefined && isBareCommand(this.firstPrompt.text);
  }

  knowsStart(): boolean {
    return this.cwd !== undefined && (this.firstPrompt !== undefined || this.origin?.subagent !== undefined);
  }

  result(modifiedAt: string): Rollout {
    const { cwd, firstPrompt, hasWork, endsWithImport, turns } = this;
    return {
      ...(this.origin ?? originOf({}, null, this.path)),
      cwd,
      isOurs: cwd !== undefined && !this.isForeign(),
      firstPrompt,
      hasWork,
      endsWithImport,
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
  const baseId = asString(base.thread_id) ?? asString(meta.forked_from_id);
  const endOrdinal = asCount(base.end_ordinal_exclusive);
  // The app also calls a delegated thread a sub-agent. That one has no parent, and the user can go on talking in it.
  const isSubagent = spawn !== undefined || (meta.thread_source === 'subagent' && parentId !== undefined);
  const [, idInName = '', rolloutId] = IDS_IN_NAME.exec(path) ?? [];
  const id = asString(meta.id) || idInName;
  return {
    id,
    rolloutId: rolloutId ?? id,
    startedAt: parseTime(meta.timestamp) ?? at,
    subagent: isSubagent ? { parentId, firstOrdinal: asCount(meta.subagent_history_start_ordinal) } : undefined,
    base: baseId !== undefined && endOrdinal !== undefined ? { rolloutId: baseId, endOrdinal } : undefined,
    isFromBaton: meta.originator === 'baton',
    locks: meta.history_mode === 'paginated',
  };
}
