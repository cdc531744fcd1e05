import * as z from 'zod/mini';
import { FileError } from '../disk/fileError';
import { readJson } from '../disk/read';
import { CHECKPOINT_REASONS } from '../model/checkpoint';
import { FILE_ACTIONS, NOTE_KINDS, STOP_REASONS, TODO_STATUSES, type Entry } from '../model/entry';
import { fromStoredState, type StoredState } from './storedState';

// The stored format, version 2, which can also hold all that version 1 did. A cloned repository can bring a store of its own, so everything is checked on reading.

const text = z.string();
const maybeText = z.optional(text);
const maybeNumber = z.optional(z.number());
export const time = text.check(
  z.regex(/^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/),
  z.refine((value) => !Number.isNaN(Date.parse(value))),
);
const checkpointId = text.check(z.regex(/^cp-[0-9a-f]+$/));
const objectId = text.check(z.regex(/^[0-9a-f]{40,64}$/));
const role = z.enum(['user', 'agent']);
const testResult = z.enum(['pass', 'fail']);
const testCounts = { passed: maybeNumber, failed: maybeNumber, total: maybeNumber };
const testRun = z.object({ command: text, result: testResult, ...testCounts, message: maybeText, at: z.nullish(time) });
const stop = { reason: z.enum(STOP_REASONS), message: maybeText, resetsAt: z.optional(time) };
const entryBase = { key: text, at: z.nullable(time) };

export const journalEntry: z.ZodMiniType<Entry> = z.discriminatedUnion('kind', [
  z.object({
    ...entryBase,
    kind: z.literal('file'),
    action: z.enum(FILE_ACTIONS),
    path: text,
    summary: maybeText,
    actor: maybeText,
    added: maybeNumber,
    removed: maybeNumber,
    stamp: maybeText,
  }),
  z.object({
    ...entryBase,
    kind: z.literal('note'),
    author: role,
    note: z.object({
      kind: z.enum(NOTE_KINDS),
      text,
      file: maybeText,
      line: maybeNumber,
      rationale: maybeText,
      intent: maybeText,
      percent: maybeNumber,
      detail: maybeText,
      result: z.optional(testResult),
      ...testCounts,
    }),
  }),
  z.object({ ...entryBase, kind: z.literal('turn_end'), ...stop }),
]);

const listOf = <T extends z.core.SomeType>(item: T): z.ZodMiniDefault<z.ZodMiniArray<T>> =>
  z._default(z.array(item), []);
const saved = z.object({ summary: text, rationale: maybeText, author: role });
const turn = z.object({
  number: z.number(),
  ...entryBase,
  messages: z.array(z.object({ role, text, question: maybeText })),
  briefed: z.optional(z.boolean()),
  worked: z.optional(z.boolean()),
  stop: z.optional(z.enum(STOP_REASONS)),
});

const storedState: z.ZodMiniType<StoredState> = z.object({
  task: z.nullable(z.object({ text, intent: maybeText, percent: maybeNumber })),
  firstPrompt: z._default(z.nullable(text), null),
  lastPrompt: z._default(z.nullable(text), null),
  turns: z.optional(z.array(turn)),
  narration: listOf(text),
  todos: z.array(z.object({ text, status: z.enum(TODO_STATUSES), noted: z.optional(z.boolean()) })),
  findings: z.array(z.object({ summary: text, file: maybeText, line: maybeNumber, author: role })),
  instructions: listOf(saved),
  decisions: z.array(saved),
  deadEnds: listOf(saved),
  facts: listOf(z.object({ text })),
  remarks: listOf(text),
  agentRemarks: listOf(text),
  excerpts: listOf(text),
  changeSummaries: listOf(text),
  progress: z.array(z.object({ summary: text, detail: maybeText })),
  nextSteps: z.array(text),
  files: z.array(
    z.object({
      path: text,
      modified: z.boolean(),
      deleted: z.boolean(),
      reads: z.number(),
      changedAt: z.nullable(time),
      ref: maybeText,
      mode: maybeText,
    }),
  ),
  outsideFiles: listOf(text),
  lastTest: z.nullable(testRun),
  unresolvedTest: z.optional(testRun),
  errors: z.array(z.object({ message: text, detail: maybeText })),
  subagents: z.array(z.object({ id: text, title: text, changes: z.number() })),
  recent: listOf(z.object({ role, text, isChange: z.optional(z.boolean()) })),
  compactionSummary: z.nullable(text),
  counters: z.object({
    toolCalls: z.number(),
    commands: z.number(),
    filesRead: z.number(),
    tokensIn: maybeNumber,
    tokensOut: maybeNumber,
    tokensSaved: maybeNumber,
    cacheHits: maybeNumber,
    revision: maybeNumber,
  }),
  context: z.nullable(
    z.object({ used: z.nullable(z.number()), total: z.nullable(z.number()), percent: z.nullable(z.number()) }),
  ),
  stop: z.nullable(z.object(stop)),
  eventCount: z.number(),
  lastChangeAt: z.nullable(time),
});

const baseline = { snapshot: objectId, at: time, late: z.boolean() };
/** The folder that a snapshot was taken of. Format 1 has it in the snapshot's manifest. */
const checkout = maybeText;

const checkpointRecord = z.object({
  type: z.literal('checkpoint'),
  id: checkpointId,
  createdAt: time,
  reason: z.enum(CHECKPOINT_REASONS),
  label: z.nullable(text),
  title: text,
  covers: z.object({
    streams: z.record(text, text),
    entries: z.number(),
    events: z.number(),
    lastKey: z.nullable(text),
  }),
  snapshot: z.nullable(objectId),
  checkout,
  base: z.nullable(z.object(baseline)),
  filesNote: z.nullable(text),
  /** The files in which its snapshot differs from its base. */
  changed: z.optional(z.array(z.object({ path: text, deleted: z.boolean() }))),
  /** These files differ from its base, and that may not be this turn's doing. */
  doubtful: z.optional(z.array(text)),
  /** Its turn lasted this long. The base may be from before, and the snapshot from after. */
  span: z.optional(z.object({ since: time, until: time })),
  /** What set off an automatic checkpoint. Each trigger fires once, in whichever process sees it first. */
  trigger: maybeText,
});
export type CheckpointRecord = z.infer<typeof checkpointRecord>;

/** This much of a checkpoint's data file can be read without its state. */
export const checkpointOutline = z.looseObject({
  /** A copy of its line in the ledger, for when that is damaged. */
  record: z.optional(checkpointRecord),
  state: z.looseObject({}),
  /** These fields of the state lie among the session's parts. */
  parts: z.optional(z.record(text, text)),
});

export const checkpointData = z.object({
  state: z.pipe(storedState, z.transform(fromStoredState)),
  /** This was the session's title at the time. A later title may give away what came after. */
  sessionTitle: maybeText,
  git: z.optional(z.object({ branch: maybeText, commit: objectId })),
  /** Prose that a model, or the `agent-trace` program, wrote. */
  summary: z.optional(z.object({ text, by: text })),
  regeneratedAt: z.optional(time),
});
export type CheckpointData = z.infer<typeof checkpointData>;

export const sessionRecord = z.object({
  source: text,
  id: text,
  name: maybeText,
  pinned: z.optional(z.boolean()),
  /** How far the copy that Pin keeps of the transcript has got. */
  copied: z.optional(z.object({ revision: text, through: time, bytes: z.number() })),
  /** The latest task note, so that a list need not read the journal. */
  task: maybeText,
  continues: maybeText,
  /** At this time the session's agent last reported work straight to Baton. */
  activeAt: z.optional(time),
  notedAt: z.optional(time),
  /** The head keeps the session listed after its tool has forgotten it. */
  head: z.optional(
    z.object({
      agent: text,
      title: z.nullable(text),
      /** Format 1 has the folder relative to the workspace. */
      cwd: text,
      startedAt: z.nullable(time),
      updatedAt: time,
      stop: z.nullable(z.object(stop)),
      transport: maybeText,
      startStamp: maybeText,
    }),
  ),
  /** The session was shared from elsewhere, and its copy holds the story as it was at `through`. */
  received: z.optional(z.object({ by: text, from: text, through: time, notes: z.array(text) })),
  /** Uncommitted files came with the session. They are `waiting` until the user has brought them in. */
  incoming: z.optional(z.object({ by: text, at: time, digest: text, count: z.number(), waiting: z.boolean() })),
  archivedRevision: maybeText,
  /** Events up to here were cleaned up and are not archived again. */
  cleanedThrough: z.optional(time),
});
export type SessionRecord = z.infer<typeof sessionRecord>;

export const ledgerRecord = z.discriminatedUnion('type', [
  checkpointRecord,
  /** A baseline is the snapshot of the files at the start of a turn, or at the start of a session without turns. */
  z.object({
    type: z.literal('baseline'),
    ...baseline,
    checkout,
    turn: z.boolean(),
    prompt: maybeText,
    /** The snapshot is from before the prompt, and these files changed between it and Baton's first look at the turn. */
    doubtful: z.optional(z.array(text)),
  }),
  /** An export record ties the shared checkpoint file that has this digest to one of Baton's checkpoints. */
  z.object({ type: z.literal('export'), digest: text, checkpoint: checkpointId }),
]);
export type LedgerRecord = z.infer<typeof ledgerRecord>;
export type BaselineRecord = Extract<LedgerRecord, { type: 'baseline' }>;

export const trashManifest = z.object({
  kind: z.enum(['checkpoints', 'current', 'cleanup']),
  at: time,
  description: text,
  /** Batches are numbered, since the clock may be set back between two. Format 1 has no number. */
  number: maybeNumber,
  /** The workspace that the batch came from. */
  root: maybeText,
  /** Each session has its earlier `cleanedThrough`, which an undo puts back. */
  sessions: z.array(z.object({ source: text, id: text, cleanedThrough: z.optional(time) })),
  checkpoints: z.array(checkpointId),
  /** Where each file came from, relative to the workspace. */
  paths: z.array(text),
  /** Undo has run, and what is left would have overwritten newer data. */
  undone: z.optional(z.boolean()),
});
export type TrashManifest = z.infer<typeof trashManifest>;

export const limits = z.object({ maxFileBytes: z.number(), maxStoreBytes: z.number() });
export type Limits = z.infer<typeof limits>;

export function parseWith<T>(schema: z.ZodMiniType<T>, value: unknown, file: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join('.');
  throw new FileError(file, field ? `"${field}" is missing or has a wrong value` : 'it is not one of Baton’s records');
}

/** Gives undefined where the file is missing. */
export function readWith<T>(schema: z.ZodMiniType<T>, file: string): T | undefined {
  const value = readJson(file);
  return value === undefined ? undefined : parseWith(schema, value, file);
}
