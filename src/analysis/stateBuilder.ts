import type { Counters, Entry, EntryOf, Spend, Todo } from '../model/entry';
import { KnownSecrets, mask, maskAll, maskAndClip } from './secrets/mask';
import { contextUse, emptyState, type FileState, type State, type TestRun } from '../model/state';
import { TurnList } from '../model/turns';
import { afterTest, notedTest, readTestRun } from './testRuns/testRun';
import { oneLine } from '../base/text';
import { TodoTally } from './todoTally';

const RECENT_CHANGES = 30;
const RECENT_ERRORS = 10;
const QUOTE_CHARS = 2000;
const SUMMARY_CHARS = 8000;
const TITLE_CHARS = 80;
const CHANGES = { create: 'Created', modify: 'Changed', delete: 'Deleted', read: 'Read' };
/** Baton's own files count as outside the checkout, and are nobody's work. */
export const BATONS_OWN = /(?:\.agent-trace|\.git|\.bare)[\\/](?:modules[\\/].+[\\/])?baton[\\/]/;

/** Adds entries up, one at a time, without keeping them. */
export class StateBuilder {
  private readonly state: State;
  private readonly secrets = new KnownSecrets();
  private readonly files = new Map<string, FileState>();
  private readonly subagents = new Map<string, State['subagents'][number]>();
  /** A source's own running totals overrule what is counted here. */
  private readonly reported: Partial<Counters> = {};
  private readonly requests = new Map<string, { tokensIn: number; tokensOut: number }>();
  /** The masked forms of items, which never change once they are in the state. */
  private readonly derived = new WeakMap<object, object>();
  private readonly todos: TodoTally;
  private readonly turns: TurnList;
  private readonly changes: EntryOf<'file'>[] = [];
  /** What a rewind to each prompt brings back. */
  private readonly beforePrompt = new Map<string, { plan: readonly Todo[]; summary: string | null }>();

  /** `from` stands in for earlier entries that are gone. */
  constructor(from = emptyState()) {
    this.state = structuredClone(from);
    this.todos = new TodoTally(this.state.todos);
    this.turns = new TurnList(this.state.turns);
    for (const file of this.state.files) this.files.set(file.path, file);
    for (const subagent of this.state.subagents) this.subagents.set(subagent.id, subagent);
  }

  add(entry: Entry): void {
    if (entry.subagent === undefined) this.addOwn(entry);
    else this.addSubagent(entry.subagent, entry);
    this.addWork(entry);
    this.secrets.learnFrom(entry);
  }

  /** Building is cheap enough to follow every entry, since nothing is masked twice. */
  build(): State {
    const { state } = this;
    const masked = <T extends object>(item: T): T => this.once(item, maskAll);
    const narration = this.turns.remarks().map((remark) => masked(remark).text);
    const changes = this.changes.map((change) => this.once(change, describeChange).summary ?? '');
    return this.secrets.hideIn({
      ...state,
      task: state.task && masked(state.task),
      turns: this.turns.list().map((turn) => ({ ...turn, messages: turn.messages.map(masked) })),
      narration: narration.length > 0 ? narration : state.narration,
      todos: this.todos.list(masked),
      findings: state.findings.map(masked),
      instructions: state.instructions.map(masked),
      decisions: state.decisions.map(masked),
      deadEnds: state.deadEnds.map(masked),
      progress: state.progress.map(masked),
      files: [...this.files.values()],
      lastTest: state.lastTest && masked(state.lastTest),
      unresolvedTest: state.unresolvedTest && masked(state.unresolvedTest),
      errors: state.errors.map((error) => this.once(error, quoteError)),
      subagents: Array.from(this.subagents.values(), (subagent) => ({ ...subagent })),
      changeSummaries: [...state.changeSummaries, ...changes].slice(-RECENT_CHANGES),
      counters: { ...state.counters, ...this.reported },
      stop: state.stop && masked(state.stop),
    });
  }

  private once<T extends object>(item: T, derive: (item: T) => T): T {
    const known = (this.derived.get(item) as T | undefined) ?? derive(item);
    this.derived.set(item, known);
    return known;
  }

  /** Only the main thread changes the turns, the plan, the context and the stop. */
  private addOwn(entry: Entry): void {
    const { state } = this;
    this.turns.add(entry);
    if (entry.kind === 'prompt') {
      state.stop = null;
      state.narration = [];
      this.beforePrompt.set(entry.key, { plan: this.todos.planned, summary: state.compactionSummary });
    } else if (entry.kind === 'rewind') this.rewind(entry.from);
    else if (entry.kind === 'system' && entry.opensTurn) state.stop = null;
    else if (entry.kind === 'plan') this.todos.plan(entry.todos);
    else if (entry.kind === 'note') this.addNote(entry);
    else if (entry.kind === 'context') state.context = contextUse(entry, state.context);
    else if (entry.kind === 'compaction')
      state.compactionSummary = maskAndClip(entry.summary, SUMMARY_CHARS) || state.compactionSummary;
    else if (entry.kind === 'error') this.addError(entry.message, entry.detail);
    else if (entry.kind === 'turn_end') {
      state.stop = { reason: entry.reason, message: entry.message, resetsAt: entry.resetsAt };
    }
  }

  /** Files, test results and notes stay, since a rewind may leave the work itself in place. */
  private rewind(prompt: string): void {
    const before = this.beforePrompt.get(prompt);
    if (!before) return;
    this.todos.plan(before.plan);
    this.state.compactionSummary = before.summary;
  }

  private addSubagent(id: string, entry: Entry): void {
    const subagent = this.subagents.get(id) ?? { id, title: '', changes: 0 };
    this.subagents.set(id, subagent);
    if (entry.kind === 'prompt') subagent.title ||= oneLine(maskAndClip(entry.text, TITLE_CHARS));
    if (entry.kind === 'file' && entry.action !== 'read') subagent.changes++;
  }

  /** Files, commands and tokens count whether the main thread or a sub-agent is behind them. */
  private addWork(entry: Entry): void {
    const { counters } = this.state;
    if (entry.kind === 'file' || entry.kind === 'command' || entry.kind === 'tool') counters.toolCalls++;
    if (entry.kind === 'file') this.addFile(entry);
    else if (entry.kind === 'command') {
      counters.commands++;
      this.addTest(readTestRun(entry.command, entry.output, entry.failed), entry.at);
    } else if (entry.kind === 'spend') this.addSpend(entry);
    else if (entry.kind === 'counters') this.addTotals(entry.totals);
  }

  private addSpend({ requestId, input, cacheRead, cacheWrite, output }: Spend): void {
    const { counters } = this.state;
    const before = this.requests.get(requestId) ?? { tokensIn: 0, tokensOut: 0 };
    const now = { tokensIn: input + cacheRead + cacheWrite, tokensOut: output };
    this.requests.set(requestId, now);
    counters.tokensIn = (counters.tokensIn ?? 0) + now.tokensIn - before.tokensIn;
    counters.tokensOut = (counters.tokensOut ?? 0) + now.tokensOut - before.tokensOut;
  }

  private addTotals(totals: Partial<Counters>): void {
    for (const [name, count] of Object.entries(totals) as [keyof Counters, number | undefined][]) {
      if (count !== undefined) this.reported[name] = count;
    }
  }

  private addFile(entry: EntryOf<'file'>): void {
    const { state } = this;
    const changed = entry.action !== 'read';
    const reads = entry.reads ?? (changed ? 0 : 1);
    state.counters.filesRead += reads;
    if (changed) {
      state.eventCount++;
      if (entry.summary) keepLatest(this.changes, entry, RECENT_CHANGES);
    }
    if (entry.outside) {
      if (changed && !BATONS_OWN.test(entry.path)) this.addOutsideFile(mask(entry.path));
      return;
    }
    const before = this.files.get(entry.path);
    if (changed && entry.at && entry.at > (state.lastChangeAt ?? '')) state.lastChangeAt = entry.at;
    this.files.delete(entry.path);
    this.files.set(entry.path, {
      path: before?.path ?? mask(entry.path),
      modified: changed || (before?.modified ?? false),
      deleted: entry.action === 'delete',
      reads: (before?.reads ?? 0) + reads,
      changedAt: changed ? entry.at : (before?.changedAt ?? null),
      ref: entry.ref === undefined ? before?.ref : mask(entry.ref),
      mode: entry.mode === undefined ? before?.mode : mask(entry.mode),
    });
  }

  private addOutsideFile(path: string): void {
    this.state.outsideFiles = [...this.state.outsideFiles.filter((known) => known !== path), path];
  }

  private addNote({ note, author, at }: EntryOf<'note'>): void {
    const { state } = this;
    const { text, detail } = note;
    const saved = { summary: text, rationale: note.rationale, author };
    switch (note.kind) {
      case 'task':
        state.task = { text, intent: note.intent, percent: note.percent };
        return;
      case 'finding':
        state.findings.push({ summary: text, file: note.file, line: note.line, author });
        return;
      case 'instruction':
        state.instructions.push(saved);
        return;
      case 'decision':
        state.decisions.push(saved);
        return;
      case 'dead-end':
        state.deadEnds.push(saved);
        return;
      case 'progress': {
        // A percent belongs to the task. With no task, it stays with the note that gave it.
        const share = !state.task && note.percent !== undefined && `${note.percent}% done`;
        state.progress.push({ summary: text, detail: share ? [detail, share].filter(Boolean).join('; ') : detail });
        if (state.task && note.percent !== undefined) state.task = { ...state.task, percent: note.percent };
        return;
      }
      case 'next':
        state.nextSteps = [...state.nextSteps, mask(text)];
        return;
      case 'todo':
        this.todos.note(text, 'pending');
        return;
      case 'done':
        this.todos.note(text, 'completed');
        state.nextSteps = state.nextSteps.filter((step) => step !== mask(text));
        return;
      case 'test':
        this.addTest(notedTest(note), at);
        return;
      case 'error':
        this.addError(text, detail);
    }
  }

  /** Keeps the latest run by its time rather than by its order, since sub-agents' files are read after the main one. */
  private addTest(run: TestRun | undefined, at: string | null): void {
    const { state } = this;
    if (!run || (at && state.lastTest?.at && at < state.lastTest.at)) return;
    Object.assign(state, afterTest(state, { ...run, at }));
  }

  private addError(message: string, detail: string | undefined): void {
    keepLatest(this.state.errors, { message, detail }, RECENT_ERRORS);
  }
}

function keepLatest<T>(items: T[], item: T, most: number): void {
  items.push(item);
  if (items.length > most) items.shift();
}

function describeChange(change: EntryOf<'file'>): EntryOf<'file'> {
  const { action, path, summary = '' } = change;
  const detail = summary.startsWith(`${path}: `) ? summary : `${path}: ${summary}`;
  return { ...change, summary: maskAndClip(`${CHANGES[action]} ${detail}`, QUOTE_CHARS) };
}

const quoteError = ({ message, detail }: State['errors'][number]): State['errors'][number] => ({
  message: maskAndClip(message, QUOTE_CHARS),
  detail: detail && maskAndClip(detail, QUOTE_CHARS),
});
