/**
 * What the timeline's page and its host say to each other. The page says what it is looking at, and the host answers
 * with whole snapshots, again whenever they change. The page names things by id: never a command, nor a path to trust.
 */
import type { Checkpoint, FileDiff } from '../session/checkpoint';
import type { Counters } from '../session/entry';
import { asArray, asCount, asObject, asOneOf, asString } from '../session/json';
import type { MemorySection } from '../session/memory/sections';
import type { ContextUse, Session } from '../session/session';
import type { Chart } from '../session/timeline/activity';
import { CONTEXT_ORDERS, type ContextOrder, type ContextSummary } from '../session/timeline/contextSummary';
import { FILTER_KINDS, type Filter } from '../session/timeline/filter';
import type { Row } from '../session/timeline/rows';
import type { Anchor } from '../session/timeline/timeline';

/** Which session a page shows. The editor keeps it over a window reload. */
export interface Subject {
  root: string;
  session: string;
}

export type ChainLink = Pick<Session, 'key' | 'agent' | 'title'>;

export interface Header extends Pick<
  Session,
  'key' | 'title' | 'agent' | 'status' | 'activity' | 'updatedAt' | 'worktree' | 'stop' | 'transcriptGone' | 'problems'
> {
  /** The sessions that this one continues, itself, and those that continue it. */
  chain: ChainLink[];
  /** The status in the words of the tree and the status bar. */
  word: string;
  blocked: boolean;
  context: ContextUse | null;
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

export interface Snapshots {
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
  | { type: 'update'; snapshots: Partial<Snapshots> }
  /** What hides the row comes with it: folded rows, and perhaps the filter. `found` is a search's text, to mark. */
  | { type: 'reveal'; row: string; unfold: string[]; clearFilter: boolean; found?: string };

export interface ListQuery {
  serial: number;
  filter: Filter;
  unfolded: string[];
  anchor: Anchor;
}

export type InspectQuery =
  | { pane: 'memory' }
  /** With no id, the latest. */
  | { pane: 'checkpoint'; id?: string }
  | { pane: 'context'; order: ContextOrder; limit: number };

export const ACTIONS = [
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
export type FileRef = { row: string } | { file: string; line?: number };

export type Request =
  | { type: 'list'; query: ListQuery }
  | { type: 'inspect'; query: InspectQuery }
  | { type: 'locate'; row: string; unfold?: boolean }
  | { type: 'act'; action: Action; checkpoint?: string; file?: string }
  | { type: 'openFile'; ref: FileRef }
  /** The user confirms the text in the editor before it is saved. */
  | { type: 'keep'; row: string; selection?: string }
  | { type: 'openSession'; key: string };

/** A request names its subject, since the panel may have moved on while it was under way. */
export type ToHost = { type: 'ready' } | (Request & { subject: Subject });

export function parseSubject(value: unknown): Subject | undefined {
  const { root, session } = asObject(value);
  return typeof root === 'string' && typeof session === 'string' ? { root, session } : undefined;
}

export const sameSubject = (a: Subject, b: Subject | undefined): boolean =>
  a.root === b?.root && a.session === b.session;

export function parseToHost(message: unknown): ToHost | undefined {
  if (asObject(message).type === 'ready') return { type: 'ready' };
  const subject = parseSubject(asObject(message).subject);
  const request = parseRequest(message);
  return subject && request && { ...request, subject };
}

function parseRequest(message: unknown): Request | undefined {
  const { type, query, row, unfold, action: name, checkpoint, file, ref: fileRef, key, selection } = asObject(message);
  const action = asOneOf(ACTIONS, name);
  const ref = parseFileRef(fileRef);
  if (type === 'list') return { type, query: parseListQuery(query) };
  if (type === 'inspect') return { type, query: parseInspectQuery(query) };
  if (type === 'locate' && typeof row === 'string') return { type, row, unfold: unfold === true };
  if (type === 'act' && action) return { type, action, checkpoint: asString(checkpoint), file: asString(file) };
  if (type === 'openFile' && ref) return { type, ref };
  if (type === 'keep' && typeof row === 'string') return { type, row, selection: asString(selection) };
  if (type === 'openSession' && typeof key === 'string') return { type, key };
  return undefined;
}

function parseListQuery(value: unknown): ListQuery {
  const { serial, filter, unfolded, anchor } = asObject(value);
  const { text, kinds } = asObject(filter);
  const { id, index } = asObject(anchor);
  return {
    serial: asCount(serial) ?? 0,
    filter: { text: asString(text) ?? '', kinds: FILTER_KINDS.filter((kind) => asArray(kinds).includes(kind)) },
    unfolded: asArray(unfolded).filter((row) => typeof row === 'string'),
    anchor: typeof id === 'string' ? { id } : typeof index === 'number' ? { index } : 'end',
  };
}

function parseInspectQuery(value: unknown): InspectQuery {
  const { pane, id, order, limit } = asObject(value);
  if (pane === 'checkpoint') return { pane, id: asString(id) };
  if (pane !== 'context') return { pane: 'memory' };
  return { pane, order: asOneOf(CONTEXT_ORDERS, order) ?? 'largest', limit: asCount(limit) || 1 };
}

function parseFileRef(value: unknown): FileRef | undefined {
  const { row, file, line } = asObject(value);
  if (typeof row === 'string') return { row };
  return typeof file === 'string' ? { file, line: asCount(line) } : undefined;
}
