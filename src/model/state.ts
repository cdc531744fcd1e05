import type { Counters, Stop, Todo } from './entry';
import { isBareCommand } from './prompts';
import type { ContextUse } from './session';
import { isUsers, type Message, type Turn } from './turns';

const CONTEXT_WARNING_PERCENT = 80;

/** An instruction, a decision or a dead end that a person or an agent saved as one. */
export interface Saved {
  summary: string;
  rationale?: string;
  author: Message['role'];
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
  /** No entry records this change. It was found by comparing two snapshots, as edits made by a shell command are. */
  bySnapshot?: boolean;
}

export interface TrackedTodo extends Todo {
  /** A note added or closed it, so it outlasts the agent's next plan. */
  noted?: boolean;
}

/** What a session's entries add up to: plain data, masked, lists oldest first. */
export interface State {
  task: { text: string; intent?: string; percent?: number } | null;
  turns: Turn[];
  /** What the agent said along the way in its last turn. */
  narration: string[];
  todos: TrackedTodo[];
  findings: { summary: string; file?: string; line?: number; author: Message['role'] }[];
  instructions: Saved[];
  decisions: Saved[];
  deadEnds: Saved[];
  progress: { summary: string; detail?: string }[];
  nextSteps: string[];
  /** The files are in the order of their last use. */
  files: FileState[];
  /** Files that it changed outside its checkout. */
  outsideFiles: string[];
  lastTest: TestRun | null;
  /** A failure that the passing runs since did not cover, as they ran fewer tests. */
  unresolvedTest?: TestRun;
  errors: { message: string; detail?: string }[];
  subagents: { id: string; title: string; changes: number }[];
  /** The latest file changes in words, where a source describes them. */
  changeSummaries: string[];
  /** Sentences that a checkpoint without turns quoted from its session. */
  excerpts: string[];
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
    turns: [],
    narration: [],
    todos: [],
    findings: [],
    instructions: [],
    decisions: [],
    deadEnds: [],
    progress: [],
    nextSteps: [],
    files: [],
    outsideFiles: [],
    lastTest: null,
    errors: [],
    subagents: [],
    changeSummaries: [],
    excerpts: [],
    compactionSummary: null,
    counters: { toolCalls: 0, commands: 0, filesRead: 0 },
    context: null,
    stop: null,
    eventCount: 0,
    lastChangeAt: null,
  };
}

/** The first prompt that is more than a bare command, else the first. */
export function firstRequest({ turns }: Pick<State, 'turns'>): Message | undefined {
  const prompts = turns.flatMap(({ messages }) => messages.filter(isUsers));
  return prompts.find(({ text }) => !isBareCommand(text)) ?? prompts[0];
}

export const goalOf = (state: State): string | null => state.task?.text ?? firstRequest(state)?.text ?? null;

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
