import { FileError } from '../../../disk/fileError';
import { readEnds, type FileEnds } from '../../../disk/jsonLines';
import type { Stop } from '../../../model/entry';
import { asCount, asObject, asString, type Json } from '../../../base/json';
import { maskAll } from '../../../analysis/secrets/mask';
import type { Quota } from '../../../model/limits';
import { isBareCommand } from '../../../model/prompts';
import type { Liveness } from '../../../model/status';
import { isoTime, latest, parseTime } from '../../../base/time';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { GOAL_TOOL, goalIn } from './calls';
import { CompressedFollower, isCompressed } from './compressed';
import { lastQuota, quotaIn } from './quota';
import { folderOf, toRow, type Row } from './rows';
import { endsImport, GOAL_UPDATE, objectiveIn, promptsIn } from './speech';
import { isWork, Turns } from './turns';

/** How far from the start a prompt is looked for that says more than the bare command before it. */
const PROMPT_WITHIN_BYTES = 8 * 1024 * 1024;
const TURN_CONTEXT = Buffer.from('"turn_context"');
const PROMPT_MARKS = ['"UserMessage"', '"user_message"', '"user"', GOAL_UPDATE];
/** The thread's id and, in each rollout after its first, the rollout's own. */
const IDS_IN_NAME = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/;

/** What the first line of a rollout says, and where its last turn ran. */
export interface Origin {
  id: string;
  /** The thread's id, except in a rollout that an edited message started. */
  rolloutId: string;
  startedAt: string | null;
  /** Set for a sub-agent. The parent is unknown for Codex's own helpers in older releases. */
  subagent?: { parentId: string | undefined; firstOrdinal: number | undefined };
  /** Set for a fork or an edited thread, whose earlier history stays in that rollout. */
  base?: { rolloutId: string; endOrdinal: number };
  cwd?: string;
  /** The folder of its last turn, which differs once it has been resumed in another one. */
  lastCwd?: string;
  /** How long the file was when that was read. */
  size?: number;
  isFromBaton: boolean;
  /** Written by a release that holds a lock file for each open thread. */
  locks: boolean;
}

/** What the ends of one rollout say. */
export interface Rollout extends Origin {
  /** The first that is no bare command, else the first. */
  firstPrompt: { text: string; ordinal: number | undefined } | undefined;
  hasWork: boolean;
  /** Codex copied it from another agent, and nothing was said since. */
  endsWithImport: boolean;
  updatedAt: string;
  progress: Pick<Liveness, 'turn' | 'detail'>;
  stop: Stop | null;
  quota?: Quota;
}

export const ORIGIN: FileKind<Origin, Promise<Origin | undefined>> = {
  savedAs: 'codex-origin',
  async read(path, { size }, previous) {
    const outline = new OutlineBuilder(path);
    const readStart = (ends: FileEnds): void => {
      for (const record of ends.fromStart()) {
        outline.see(toRow(record));
        if (outline.knowsFolder()) break;
      }
      outline.lastCwd = lastFolder(ends, size, previous);
    };
    if (isCompressed(path)) await readThrough(path, outline, () => outline.knowsFolder());
    else readEnds(path, readStart);
    if (outline.isBlank() && size > 0) throw new FileError(path, NO_RECORDS);
    return { ...outline.start(), size };
  },
};

export const ROLLOUT: FileKind<Rollout, Promise<Rollout | undefined>> = {
  savedAs: 'codex-rollout',
  async read(path, { mtimeMs, size }, previous) {
    const outline = new OutlineBuilder(path);
    const readPlain = (ends: FileEnds): true => {
      readBothEnds(ends, outline);
      outline.quota = lastQuota(ends) ?? outline.quota ?? previous?.quota;
      outline.lastCwd = lastFolder(ends, size, previous);
      return true;
    };
    if (isCompressed(path)) await readThrough(path, outline, () => false);
    else if (!readEnds(path, readPlain)) return undefined;
    return { ...outline.result(isoTime(mtimeMs)), size };
  },
};

function readBothEnds(ends: FileEnds, outline: OutlineBuilder): void {
  for (const record of ends.fromStart()) {
    outline.seeInOrder(toRow(record));
    if (outline.knowsStart()) break;
  }
  if (outline.hasOnlyCommand()) seekRequest(ends, outline);
  // In a session that Baton imported, the first `task_started` shows that Codex has added turns of its own. That row
  // may be far from both ends of the file, so it is searched for.
  const [started] = outline.isFromBaton() ? ends.fromStart((line) => line.includes('"task_started"')) : [];
  if (started) outline.see(toRow(started));
  const last = lastRows(ends);
  outline.objective = objectiveBefore(last, ends);
  for (const row of last) outline.see(row);
}

/** A turn can be long, so in a file that has grown only the new part is searched for its folder. */
function lastFolder(ends: FileEnds, size: number, previous: Origin | undefined): string | undefined {
  const before = previous?.size !== undefined && previous.size < size ? previous : undefined;
  // The file's last line end is counted twice, hence the extra byte.
  let unread = size - (before?.size ?? 0) + 1;
  const wanted = (line: Buffer): boolean => (unread -= line.length + 1) < 0 || line.includes(TURN_CONTEXT);
  for (const record of ends.fromEnd(wanted)) {
    if (record.type === 'turn_context') return folderOf(toRow(record));
    if (unread < 0) break;
  }
  return before?.lastCwd;
}

function seekRequest(ends: FileEnds, outline: OutlineBuilder): void {
  let passed = 0;
  const isTooFar = (line: Buffer): boolean => (passed += line.length) > PROMPT_WITHIN_BYTES;
  for (const record of ends.fromStart((line) => isTooFar(line) || PROMPT_MARKS.some((mark) => line.includes(mark)))) {
    if (passed > PROMPT_WITHIN_BYTES) return;
    outline.seePrompt(toRow(record));
    if (!outline.hasOnlyCommand()) return;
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

/** Finds the goal as it was before the `last` rows, which is needed to tell whether they change it or repeat it. */
function objectiveBefore(last: readonly Row[], ends: FileEnds): string | undefined {
  let later = last.filter(goalIn).length;
  if (later === 0) return undefined;
  for (const record of ends.fromEnd((line) => line.includes(GOAL_UPDATE) || line.includes(GOAL_TOOL))) {
    const objective = goalIn(toRow(record));
    if (objective !== undefined && later-- === 0) return objective;
  }
  return undefined;
}

/** Reads a compressed rollout from its start until `enough` is true, because it cannot be read from the end. */
async function readThrough(path: string, outline: OutlineBuilder, enough: () => boolean): Promise<void> {
  let damage: string | undefined;
  await new CompressedFollower(path, enough).read({
    record: (record) => outline.seeInOrder(toRow(record)),
    damage: (cause) => (damage ??= cause),
  });
  // Otherwise the session is listed, and the full read reports the damage.
  if (damage !== undefined && !enough() && !outline.knowsStart()) throw new FileError(path, damage);
}

class OutlineBuilder {
  objective: string | undefined;
  lastCwd: string | undefined;
  quota: Quota | undefined;
  private origin: Origin | undefined;
  private cwd: string | undefined;
  private firstPrompt: Rollout['firstPrompt'];
  private endsWithImport = false;
  private hasWork = false;
  private updatedAt = '';
  private readonly turns = new Turns();

  constructor(private readonly path: string) {}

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
    this.firstPrompt = { text: listedText(text), ordinal: row.ordinal };
  }

  see(row: Row): void {
    // Only the first line counts: a sub-agent's rollout repeats its parent's after it.
    this.origin ??= originOf(row.type === 'session_meta' ? row.payload : {}, row.at, this.path);
    this.cwd ??= folderOf(row);
    if (row.type === 'turn_context') this.lastCwd = folderOf(row);
    const objective = objectiveIn(row);
    if (objective !== undefined && objective !== this.objective) this.turns.setGoal();
    this.objective = goalIn(row) ?? this.objective;
    const isSaid = isWork(row) || objective !== undefined;
    this.hasWork ||= isSaid;
    this.endsWithImport = endsImport(row) || (this.endsWithImport && !isSaid);
    // The oldest rollouts have a time only in their header.
    if (row.layout !== 'bare') this.updatedAt = latest(this.updatedAt, row.at);
    this.quota = quotaIn(row) ?? this.quota;
    this.turns.see(row);
  }

  isBlank(): boolean {
    return this.origin === undefined;
  }

  knowsFolder(): boolean {
    return this.cwd !== undefined;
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

  start(): Origin {
    return { ...(this.origin ?? originOf({}, null, this.path)), cwd: this.cwd, lastCwd: this.lastCwd };
  }

  result(modifiedAt: string): Rollout {
    const { firstPrompt, hasWork, endsWithImport, turns } = this;
    const { turn, detail } = turns.liveness();
    return {
      ...this.start(),
      firstPrompt,
      hasWork,
      endsWithImport,
      updatedAt: this.updatedAt || modifiedAt,
      progress: { turn, detail: detail && listedText(detail) },
      stop: maskAll(turns.stop),
      quota: this.quota,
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
