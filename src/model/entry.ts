export const TODO_STATUSES = ['pending', 'in_progress', 'completed'] as const;
export const STOP_REASONS = ['completed', 'rate_limit', 'context_full', 'error', 'interrupted'] as const;
export const FILE_ACTIONS = ['create', 'modify', 'delete', 'read'] as const;
export const NOTE_KINDS = [
  'task',
  'instruction',
  'finding',
  'decision',
  'dead-end',
  'progress',
  'next',
  'todo',
  'done',
  'test',
  'error',
] as const;

export type StopReason = (typeof STOP_REASONS)[number];
export type FileAction = (typeof FILE_ACTIONS)[number];
export type NoteKind = (typeof NOTE_KINDS)[number];

export interface Todo {
  text: string;
  status: (typeof TODO_STATUSES)[number];
}

/** Why the last turn ended. */
export interface Stop {
  reason: StopReason;
  message?: string;
  /** When a usage limit lifts. */
  resetsAt?: string;
}

/** Something written down on purpose. For a `test`, the text is the command. */
export interface Note {
  kind: NoteKind;
  text: string;
  file?: string;
  line?: number;
  rationale?: string;
  intent?: string;
  percent?: number;
  /** More about progress or an error; a test's failure message. */
  detail?: string;
  result?: 'pass' | 'fail';
  passed?: number;
  failed?: number;
  total?: number;
}

export interface Counters {
  toolCalls: number;
  commands: number;
  filesRead: number;
  tokensIn?: number;
  tokensOut?: number;
  tokensSaved?: number;
  cacheHits?: number;
  /** How often the session has changed, where the source counts that itself. */
  revision?: number;
}

export interface FileEvent {
  kind: 'file';
  action: FileAction;
  /** A reader gives it absolute or relative to the session's folder. The session log makes it relative to the checkout. */
  path: string;
  /** Set by the session log where the path leaves the checkout. Such a path is shown and never opened. */
  outside?: boolean;
  summary?: string;
  /** Who made the change, where a session has no single agent. */
  actor?: string;
  added?: number;
  removed?: number;
  /** The text that the change put into the file. It can be large, so the session log gives it only to a search. */
  written?: string;
  /** How many reads this stands for, where a source keeps only a count. */
  reads?: number;
  /** The size of what was read, where it filled the context. */
  tokens?: number;
  /** lean-ctx's short name and read mode for the file. */
  ref?: string;
  mode?: string;
  /** The time as the source spelled it, where an export has to repeat it. */
  stamp?: string;
}

/** What the user typed or chose, through any channel, and never injected text. */
export interface Prompt {
  kind: 'prompt';
  text: string;
  /** The words reached the agent while it worked, so they belong to the turn that is under way. */
  midTurn?: boolean;
  /** The agent's question, where the words answer one that it asked with a tool. */
  question?: string;
}

export interface Tokens {
  /** These input tokens were neither read from a cache nor written to one. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** Reasoning counts as output. */
  output: number;
}

/** A tool's own running total for one model. It may include a parent's requests, and some that left no record. */
export interface Bill extends Tokens {
  model: string;
  costUsd: number;
}

/** The tokens of one request to a model. A later entry with the same request id corrects the earlier one. */
export interface Spend extends Tokens {
  kind: 'spend';
  /** The id is unique in its session. A source that records only sums gives one id to each sum. */
  requestId: string;
  model: string | null;
  /** This part of `cacheWrite` is kept for an hour, which costs more. */
  cacheWriteHour?: number;
  /** The tool's own figure for the request. */
  costUsd?: number;
}

export type EntryBody =
  | Prompt
  | { kind: 'reply'; text: string }
  /** Text that fills the context but that nobody said: instructions, reminders. It may set the agent going again. */
  | { kind: 'system'; text: string; role?: 'system' | 'user'; opensTurn?: boolean }
  /** A change or read that succeeded. A failed edit is a `tool` entry. */
  | FileEvent
  /** A shell command that ran to its end. A declined one is a `tool` entry. `tokens`: its size in the context, if less of it stays there. */
  | { kind: 'command'; command: string; output: string; failed: boolean; exitCode?: number; tokens?: number }
  | { kind: 'tool'; name: string; input: string; output: string; failed: boolean }
  /** The agent's whole todo list, replacing the one before. */
  | { kind: 'plan'; todos: Todo[] }
  | { kind: 'note'; note: Note; author: 'user' | 'agent' }
  /** How full the context is now. A missing value stays as it was, and `percent` is for a source with no counts. */
  | { kind: 'context'; used?: number; total?: number; percent?: number }
  | Spend
  /** A source that keeps running totals reports them here. They replace the totals before, and Baton's own counts. */
  | { kind: 'counters'; totals: Partial<Counters>; bills?: Bill[] }
  | { kind: 'compaction'; summary: string }
  /** The user took back the prompt whose key is `from`, and all of the main thread's conversation since. */
  | { kind: 'rewind'; from: string }
  | { kind: 'error'; message: string; detail?: string }
  | ({ kind: 'turn_end' } & Stop);

/** One thing that happened. An entry never changes once a reader has given it out. */
export type Entry = EntryBody & {
  /** Unique in its session, and the same however and whenever the source is read. */
  key: string;
  /** UTC as `toISOString` writes it, so that times compare as text. Null where the source has none. */
  at: string | null;
  /** The sub-agent that did it. Its first prompt is its title. */
  subagent?: string;
};

export type EntryOf<Kind extends Entry['kind']> = Extract<Entry, { kind: Kind }>;

/** Tools log zero for a model whose price they do not know, so zero counts as no figure. */
export const loggedCost = (value: unknown): Pick<Spend, 'costUsd'> =>
  typeof value === 'number' && value > 0 ? { costUsd: value } : {};

export const isFileChange = (entry: Entry): entry is EntryOf<'file'> =>
  entry.kind === 'file' && entry.action !== 'read';

/** A measurement holds numbers about the session, and nothing that anybody said or did. */
export const isMeasurement = (entry: Entry): entry is EntryOf<'context' | 'spend' | 'counters'> =>
  entry.kind === 'context' || entry.kind === 'spend' || entry.kind === 'counters';

/**
 * A checkpoint's coverage and triggers neither count nor name these entries, which keeps stored checkpoints valid. A
 * reader gives them out before the `context` entry of the same record, so a replay that stops there includes them.
 */
export const isOutsideCoverage = ({ kind }: Entry): boolean => kind === 'spend' || kind === 'counters';

export const opensTurn = (entry: Entry): boolean =>
  (entry.kind === 'prompt' && !entry.midTurn) || (entry.kind === 'system' && entry.opensTurn === true);

export const isOpen = (todo: Todo): boolean => todo.status !== 'completed';

/** Everything an entry says, as plain text: what a search looks through. */
export function entryText(entry: Entry): string {
  const join = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');
  switch (entry.kind) {
    case 'prompt':
      return join(entry.question, entry.text);
    case 'reply':
    case 'system':
      return entry.text;
    case 'file':
      return join(entry.path, entry.summary);
    case 'command':
      return join(entry.command, entry.output);
    case 'tool':
      return join(entry.name, entry.input, entry.output);
    case 'plan':
      return join(...entry.todos.map((todo) => todo.text));
    case 'note':
      return join(entry.note.text, entry.note.file, entry.note.rationale, entry.note.intent, entry.note.detail);
    case 'compaction':
      return entry.summary;
    case 'error':
      return join(entry.message, entry.detail);
    case 'turn_end':
      return entry.message ?? '';
    case 'rewind':
    case 'context':
    case 'spend':
    case 'counters':
      return '';
  }
}
