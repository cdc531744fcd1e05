import * as z from 'zod/mini';
import { formatBytes } from '../base/text';
import { asCount, asObject } from '../base/json';
import { FileError } from '../disk/fileError';
import { parseJson } from '../disk/parseJson';
import { decodeText } from '../disk/read';
import { NOTE_KINDS, STOP_REASONS, TODO_STATUSES } from '../model/entry';
import { parseWith, time } from './schemas';
import { isOrdinaryPath } from './snapshots/treePaths';

// The record that carries a session to another machine. It has a version of its own, and names nothing in any store.

export const RECORD_FORMAT = 'baton-session';
export const RECORD_VERSION = 1;
export const MAX_RECORD_BYTES = 50 * 1024 * 1024;
export const MAX_SHARED_FILES = 2000;
const MAX_SESSIONS = 200;

const text = z.string();
const maybeText = z.optional(text);
const maybeCount = z.optional(z.number().check(z.nonnegative()));
const role = z.enum(['user', 'agent']);
const objectId = text.check(z.regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/));
/** An id ends up in a command that a briefing names, so it may hold no shell syntax. */
const id = text.check(z.regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.:@+-]{0,199}$/u));

export const isSharablePath = (path: string): boolean => isOrdinaryPath(path) && !/[\\\p{Cc}]|^[a-z]:/iu.test(path);
const path = text.check(z.refine(isSharablePath));

const note = z.object({
  author: role,
  kind: z.enum(NOTE_KINDS),
  text,
  ...{ file: z.optional(path), line: maybeCount, rationale: maybeText, intent: maybeText, detail: maybeText },
  ...{ result: z.optional(z.enum(['pass', 'fail'])), passed: maybeCount, failed: maybeCount, total: maybeCount },
  percent: maybeCount,
  at: z.nullish(time),
});
export type SharedNote = z.infer<typeof note>;

const session = z.object({
  source: id,
  id,
  agent: text,
  title: text,
  /** The person whose session it is, which a record keeps when somebody else passes it on. */
  by: text,
  startedAt: z.nullable(time),
  updatedAt: time,
  stop: z.nullable(z.object({ reason: z.enum(STOP_REASONS), message: maybeText, resetsAt: z.optional(time) })),
  /** The `source:id` of the session that it continues. */
  continues: z.nullable(text),
  turns: z.array(
    z.object({
      at: z.nullable(time),
      messages: z.array(z.object({ role, text, question: maybeText })),
      briefed: z.optional(z.boolean()),
      stop: z.optional(z.enum(STOP_REASONS)),
    }),
  ),
  /** What the agent said along the way in its last turn. */
  narration: z.array(text),
  notes: z.array(note),
  /** What was written under `## Notes` of its checkpoints, newest first. */
  checkpointNotes: z.array(text),
  todos: z.array(z.object({ text, status: z.enum(TODO_STATUSES) })),
  changed: z.array(z.object({ path, deleted: z.boolean(), at: z.nullable(time) })),
  compactionSummary: z.nullable(text),
});
export type SharedSession = z.infer<typeof session>;

/** A file's bytes are its `text` where they are UTF-8, so that a preview can be read. With neither, it is deleted. */
export const sharedFile = z.object({
  path,
  text: maybeText,
  base64: z.optional(z.base64()),
  executable: z.optional(z.boolean()),
  /** The earlier shared versions of the file that this one builds on, newest first. */
  follows: z.optional(z.array(objectId)),
});
export type SharedFile = z.infer<typeof sharedFile>;

export const sharedFiles = z.object({
  /** The changes are against this commit. */
  commit: objectId,
  branch: maybeText,
  /** The paths are relative to this folder of the repository, which ends in a slash unless it is the top. */
  folder: text,
  changes: z.array(sharedFile).check(
    z.maxLength(MAX_SHARED_FILES),
    z.refine((changes) => new Set(changes.map((change) => change.path)).size === changes.length),
  ),
  leftOut: z.array(z.object({ path: text, reason: text })),
});
export type SharedFiles = z.infer<typeof sharedFiles>;

const sharedRecord = z.object({
  format: z.literal(RECORD_FORMAT),
  version: z.literal(RECORD_VERSION),
  sharedBy: text,
  sharedAt: time,
  /** The session that was shared, to which the files belong. */
  session,
  /** The other sessions of its chain. */
  chain: z.array(session).check(z.maxLength(MAX_SESSIONS)),
  files: z.optional(sharedFiles),
});
export type SharedRecord = z.infer<typeof sharedRecord>;

export const recordText = (record: SharedRecord): string => `${JSON.stringify(record, null, 1)}\n`;

/** Tells a record from any other file by how `recordText` begins. */
export const isRecordText = (text: string): boolean => /^\s*\{\s*"format":\s*"baton-session"/.test(text);

/** `origin` names the file or the ref in an error. */
export function checkRecordSize(bytes: number, origin: string): void {
  if (bytes <= MAX_RECORD_BYTES) return;
  throw new FileError(
    origin,
    `it takes ${formatBytes(bytes)}, and a shared session may take ${formatBytes(MAX_RECORD_BYTES)}`,
  );
}

export function parseRecord(bytes: Buffer, origin: string): SharedRecord {
  checkRecordSize(bytes.length, origin);
  const parsed = parseJson(decodeText(bytes));
  if (!('value' in parsed)) throw new FileError(origin, 'it is damaged or cut short, since it is not JSON');
  const { format, version } = asObject(parsed.value);
  if (format !== RECORD_FORMAT) throw new FileError(origin, 'it is not a session that Baton shared');
  if ((asCount(version) ?? 0) > RECORD_VERSION)
    throw new FileError(origin, `a newer Baton shared it (version ${String(version)}); update Baton to read it`);
  return parseWith(sharedRecord, parsed.value, origin);
}

export function bytesOf({ text, base64 }: SharedFile): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? undefined : Buffer.from(base64, 'base64');
}
