/**
 * What the timeline's page and its host say to each other. The page says what it is looking at, and the host answers
 * with whole parts, again whenever they change. The page names things by id: never a command, nor a path to trust.
 * The page imports only types from here, which keeps the validation out of its bundle.
 */
import * as z from 'zod/mini';
import type { Checkpoint, FileDiff } from '../model/checkpoint';
import type { Counters } from '../model/entry';
import type { MemorySection } from '../render/memory/sections';
import type { ContextUse, Session } from '../model/session';
import type { Spent } from '../model/usage';
import type { Chart } from '../render/timeline/activity';
import { CONTEXT_ORDERS, type ContextSummary } from '../render/timeline/contextSummary';
import { FILTER_KINDS } from '../render/timeline/filter';
import type { Row } from '../render/timeline/rows';

const subject = z.object({ root: z.string(), session: z.string() });

/** Which session a page shows. The editor keeps it over a window reload. */
export type Subject = z.infer<typeof subject>;

export type ChainLink = Pick<Session, 'key' | 'agent' | 'title'>;

export interface Header extends Pick<
  Session,
  'key' | 'title' | 'agent' | 'status' | 'activity' | 'updatedAt' | 'worktree' | 'stop' | 'problems'
> {
  /** What is gone and what is left, where the session's tool has deleted its transcript. */
  loss?: string;
  /** The sessions that this one continues, itself, and those that continue it. */
  chain: ChainLink[];
  /** The status in the words of the tree and the status bar. */
  word: string;
  blocked: boolean;
  /** The limit that stopped it has reset. */
  canGoOn: boolean;
  context: ContextUse | null;
  /** It is known once the entries are read. */
  spent?: Spent;
  trusted: boolean;
  enabled: boolean;
  checkpoints: number;
}

export interface RowWindow {
  /** The `serial` of the query that it answers. */
  serial: number;
  rows: Row[];
  start: number;
  anchor: number;
  total: number;
}

export interface MemoryView {
  sections: MemorySection[];
  counters: Counters;
}

export interface CheckpointView extends Pick<Checkpoint, 'id' | 'createdAt' | 'reason' | 'hasSnapshot' | 'filesNote'> {
  title: string;
  markdown: string;
  files: FileDiff[];
  canRevert: boolean;
  /** Its place among the session's checkpoints, from 1, and its neighbours' ids. */
  number: number;
  previous?: string;
  next?: string;
  problems: string[];
}

export type Inspection =
  | { pane: 'memory'; memory: MemoryView }
  | { pane: 'checkpoint'; checkpoint: CheckpointView | null }
  | { pane: 'context'; context: ContextSummary };

export interface PageParts {
  /** Null where the workspace has no such session. */
  header: Header | null;
  chart: Chart;
  window: RowWindow;
  inspection: Inspection;
  /** What the host is busy with, or what went wrong. */
  notice: { text: string; failed: boolean } | null;
}

export type ToPage =
  | { type: 'show'; subject: Subject }
  | { type: 'update'; parts: Partial<PageParts> }
  /** `unfold` and `clearFilter` undo what hides the row. `found` is a search's text, to mark. */
  | { type: 'reveal'; row: string; unfold: string[]; clearFilter: boolean; found?: string };

const optionalText = z.optional(z.string());
const count = z.number().check(z.nonnegative());

// Some fields have a fallback, since the page may have saved their values under another version of Baton.
const listQuery = z.object({
  serial: count,
  filter: z.object({ text: z.string(), kinds: z.catch(z.array(z.enum(FILTER_KINDS)), []) }),
  unfolded: z.array(z.string()),
  hit: z.optional(z.object({ row: z.string(), found: z.string() })),
  anchor: z.catch(z.union([z.object({ id: z.string() }), z.object({ index: z.number() }), z.literal('end')]), 'end'),
});
export type ListQuery = z.infer<typeof listQuery>;
/** The row that a search led to, and the search's text. */
export type Hit = NonNullable<ListQuery['hit']>;

const inspectQuery = z.discriminatedUnion('pane', [
  z.object({ pane: z.literal('memory') }),
  // With no id, it asks for the latest checkpoint.
  z.object({ pane: z.literal('checkpoint'), id: optionalText }),
  z.object({
    pane: z.literal('context'),
    order: z.catch(z.enum(CONTEXT_ORDERS), 'largest'),
    limit: z.number().check(z.positive()),
  }),
]);
export type InspectQuery = z.infer<typeof inspectQuery>;

const ACTIONS = [
  'resume',
  'continueIn',
  'createCheckpoint',
  'addNote',
  'exportSession',
  'copyCompact',
  'copySnapshot',
  'enable',
  'openCheckpoint',
  'regenerateCheckpoint',
  'clearCheckpoints',
  'openChanges',
  'compareCheckpoint',
  'restoreCheckpoint',
  'revertCheckpoint',
] as const;
export type Action = (typeof ACTIONS)[number];

/** The host looks each of these up in the session, and opens only what it finds there. */
const fileRef = z.union([z.object({ row: z.string() }), z.object({ file: z.string(), line: z.optional(count) })]);
export type FileRef = z.infer<typeof fileRef>;

const request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('list'), query: listQuery }),
  z.object({ type: z.literal('inspect'), query: inspectQuery }),
  z.object({ type: z.literal('locate'), row: z.string(), unfold: z.optional(z.boolean()) }),
  z.object({ type: z.literal('act'), action: z.enum(ACTIONS), checkpoint: optionalText, file: optionalText }),
  z.object({ type: z.literal('openFile'), ref: fileRef }),
  // The user confirms the text in the editor before it is saved.
  z.object({ type: z.literal('keep'), row: z.string(), selection: optionalText }),
  z.object({ type: z.literal('openSession'), key: z.string() }),
]);
export type Request = z.infer<typeof request>;

/** A request names its subject, since the panel may have moved on while it was under way. */
const toHost = z.union([z.object({ type: z.literal('ready') }), z.intersection(request, z.object({ subject }))]);
export type ToHost = z.infer<typeof toHost>;

export const parseToHost = (message: unknown): ToHost | undefined => toHost.safeParse(message).data;

export const parseSubject = (value: unknown): Subject | undefined => subject.safeParse(value).data;
