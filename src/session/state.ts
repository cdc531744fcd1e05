import type { Counters, Stop, Todo } from './entry';
import type { ContextUse } from './session';

const CONTEXT_WARNING_PERCENT = 80;
export const FACT_KINDS = ['instruction', 'decision', 'dead_end'] as const;

/** A sentence worth keeping, quoted from a session that wrote no note of it. */
export interface Fact {
  kind: (typeof FACT_KINDS)[number];
  text: string;
  from: 'user' | 'agent' | 'summary' | 'command';
  /** How surely its wording makes it one, from 1 to 3. */
  strength?: number;
}

export interface TestRun {
  command: string;
  result: 'pass' | 'fail';
  passed?: number;
  failed?: number;
  total?: number;
  /** The failing tests and what they said. */
  message?: string;
  at?: string | null;
}

export interface FileState {
  path: string;
  modified: boolean;
  deleted: boolean;
  reads: number;
  changedAt: string | null;
  ref?: string;
  mode?: string;
}

export interface Message {
  role: 'user' | 'agent';
  text: string;
  /** Nobody said it: it is a file change in words. */
  isChange?: boolean;
}

/** What a session's entries add up to: plain data, masked, lists oldest first. */
export interface State {
  task: { text: string; intent?: string; percent?: number } | null;
  firstPrompt: string | null;
  lastPrompt: string | null;
  todos: Todo[];
  findings: { summary: string; file?: string; line?: number; author: Message['role'] }[];
  decisions: { summary: string; rationale?: string; author: Message['role'] }[];
  facts: Fact[];
  /** Other things the user said that stand out from the routine. A rule in unusual words ends up here. */
  remarks: string[];
  /** The same of the agent. A decision or a dead end in unusual words ends up here. */
  agentRemarks: string[];
  progress: { summary: string; detail?: string }[];
  nextSteps: string[];
  /** In the order of their last use. */
  files: FileState[];
  lastTest: TestRun | null;
  /** A failure that the passing runs since did not cover, as they ran fewer tests. */
  unresolvedTest?: TestRun;
  errors: { message: string; detail?: string }[];
  subagents: { id: string; title: string; changes: number }[];
  /** The end of the conversation. Where a source has none, its latest file changes in words. */
  recent: Message[];
  /** The agent's own summary at its last compaction. */
  compactionSummary: string | null;
  counters: Counters;
  context: ContextUse | null;
  stop: Stop | null;
  /** File changes. */
  eventCount: number;
  lastChangeAt: string | null;
}

export function emptyState(): State {
  return {
    task: null,
    firstPrompt: null,
    lastPrompt: null,
    todos: [],
    findings: [],
    decisions: [],
    facts: [],
    remarks: [],
    agentRemarks: [],
    progress: [],
    nextSteps: [],
    files: [],
    lastTest: null,
    errors: [],
    subagents: [],
    recent: [],
    compactionSummary: null,
    counters: { toolCalls: 0, commands: 0, filesRead: 0 },
    context: null,
    stop: null,
    eventCount: 0,
    lastChangeAt: null,
  };
}

export const goalOf = (state: State): string | null => state.task?.text ?? state.firstPrompt;

export function contextUse(
  now: { used?: number; total?: number; percent?: number },
  before: ContextUse | null,
): ContextUse | null {
  const used = now.used ?? before?.used ?? null;
  const total = now.total || (before?.total ?? null);
  if (now.percent !== undefined) return { used, total, percent: Math.floor(now.percent * 10) / 10 };
  if (used === null && total === null) return before;
  // Rounded down, so that 79.99% is never shown as the 80% at which the warnings start.
  return { used, total, percent: used !== null && total ? Math.floor((used * 1000) / total) / 10 : null };
}

export const isContextFull = (context: ContextUse | null): boolean =>
  (context?.percent ?? 0) >= CONTEXT_WARNING_PERCENT;
