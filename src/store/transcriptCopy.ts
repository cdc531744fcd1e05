import * as z from 'zod/mini';
import { JsonLinesFollower } from '../disk/jsonLines';
import type { RecordSink } from '../disk/lineSplitter';
import { statIfPresent } from '../disk/read';
import { appendLines, writeAtomic } from '../disk/write';
import { attempt } from '../base/problem';
import type { Json } from '../base/json';
import { FILE_ACTIONS, TODO_STATUSES, type Entry } from '../model/entry';
import { journalEntry, parseWith, time } from './schemas';
import type { SessionFolder, SessionWriter } from './sessionFolder';

export const COPY_FILE = 'transcript.jsonl';

const text = z.string();
const maybeText = z.optional(text);
const maybeNumber = z.optional(z.number());
const maybeFlag = z.optional(z.boolean());
const base = { key: text, at: z.nullable(time), subagent: maybeText };
const outcome = { output: text, failed: z.boolean() };

const transcriptEntry: z.ZodMiniType<Entry> = z.discriminatedUnion('kind', [
  z.object({ ...base, kind: z.literal('prompt'), text, midTurn: maybeFlag, question: maybeText }),
  z.object({ ...base, kind: z.literal('reply'), text }),
  z.object({
    ...base,
    kind: z.literal('system'),
    text,
    role: z.optional(z.enum(['system', 'user'])),
    opensTurn: maybeFlag,
  }),
  z.object({
    ...base,
    kind: z.literal('file'),
    action: z.enum(FILE_ACTIONS),
    path: text,
    ...{ summary: maybeText, actor: maybeText, ref: maybeText, mode: maybeText, stamp: maybeText },
    ...{ added: maybeNumber, removed: maybeNumber, reads: maybeNumber, tokens: maybeNumber, outside: maybeFlag },
  }),
  z.object({
    ...base,
    kind: z.literal('command'),
    command: text,
    ...outcome,
    exitCode: maybeNumber,
    tokens: maybeNumber,
  }),
  z.object({ ...base, kind: z.literal('tool'), name: text, input: text, ...outcome }),
  z.object({ ...base, kind: z.literal('plan'), todos: z.array(z.object({ text, status: z.enum(TODO_STATUSES) })) }),
  z.object({ ...base, kind: z.literal('context'), used: maybeNumber, total: maybeNumber, percent: maybeNumber }),
  z.object({
    ...base,
    kind: z.literal('spend'),
    requestId: text,
    model: z.nullable(text),
    ...{ input: z.number(), cacheRead: z.number(), cacheWrite: z.number(), output: z.number() },
    ...{ cacheWriteHour: maybeNumber, costUsd: maybeNumber },
  }),
  z.object({ ...base, kind: z.literal('counters'), totals: z.record(text, z.number()) }),
  z.object({ ...base, kind: z.literal('compaction'), summary: text }),
  z.object({ ...base, kind: z.literal('rewind'), from: text }),
  z.object({ ...base, kind: z.literal('error'), message: text, detail: maybeText }),
]);

/** `doctor` checks a copy's lines with this schema. */
export const copiedEntry = z.union([transcriptEntry, journalEntry]);

/** The copy that Pin keeps of a transcript: its entries, masked, one on each line. */
export class TranscriptCopy {
  private readonly keys = new Set<string>();
  private follower?: JsonLinesFollower;
  private isDamaged = false;

  constructor(private readonly folder: SessionFolder) {}

  locate(): string {
    return this.folder.path(COPY_FILE);
  }

  size(): number {
    return statIfPresent(this.locate())?.size ?? 0;
  }

  parse(record: Json): Entry {
    if (record.kind !== 'note' && record.kind !== 'turn_end') return parseWith(transcriptEntry, record, COPY_FILE);
    return { ...parseWith(journalEntry, record, COPY_FILE), ...parseWith(z.object(base), record, COPY_FILE) };
  }

  /** Tells which entries the copy holds. It reads only what was added since the last call. */
  async contents(): Promise<{ keys: ReadonlySet<string>; isDamaged: boolean }> {
    this.follower ??= new JsonLinesFollower(this.locate());
    // The session's reader reports damage, once it depends on the copy.
    const sink: RecordSink = {
      damage: () => (this.isDamaged = true),
      record: (record) => {
        const entry = attempt([], COPY_FILE, () => this.parse(record));
        if (entry) this.keys.add(entry.key);
        else this.isDamaged = true;
      },
    };
    while ((await this.follower.read(sink)) === 'rewritten') {
      this.keys.clear();
      this.isDamaged = false;
    }
    return { keys: this.keys, isDamaged: this.isDamaged };
  }

  /** Adds those of `entries` that no other process has added meanwhile. */
  async append(writer: SessionWriter, entries: readonly Entry[]): Promise<void> {
    const { keys } = await this.contents();
    const lines = entries.filter(({ key }) => !keys.has(key)).map((entry) => JSON.stringify(entry));
    appendLines(this.locate(), lines);
    writer.markChanged();
  }

  replace(writer: SessionWriter, entries: readonly Entry[]): void {
    writeAtomic(this.locate(), entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    writer.markChanged();
  }
}
