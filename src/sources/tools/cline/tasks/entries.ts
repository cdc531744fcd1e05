import { isDeepStrictEqual } from 'node:util';
import { asCount, asObjects, asString } from '../../../../base/json';
import { loggedCost, type Entry, type EntryBody, type Spend, type Todo } from '../../../../model/entry';
import { UNDER_WAY } from '../progress';
import { interleaved, Thread } from '../thread';
import { checklistIn, subjectOf, workOf, type Action } from './actions';
import { resultsIn, type ActionResult, type Report } from './results';
import { ACTIONS, COMPLETIONS, decides, FAILURES, messageOf, REQUEST, STEPS, type Step } from './steps';

const OUTPUTS = ['command_output', 'mcp_server_response', 'subtask_result'];
const REFUSALS = ['diff_error', 'clineignore_error', 'rooignore_error', 'command_permission_denied'];
/** Cline writes these only once the action before them has been carried out. */
const AFTERMATH = ['task_progress', 'checkpoint_created'];
/** These steps hold the tokens of sub-agents, or of requests that a rewind removed. */
const OTHER_SPEND = ['subagent_usage', 'deleted_api_reqs', 'api_req_deleted'];
const CUT_OFF = 'The task was closed before this had a result.';

export interface TaskRecords {
  steps: readonly Step[];
  /** Cline's tasks have none, since its steps repeat each request. */
  reports: readonly Report[];
  /** Roo and Kilo count the cache among the input tokens. */
  isRoo: boolean;
  /** Cline's file of todos has the last update, which the steps lack, and the user's own edits. */
  savedTodos?: Todo[];
  subagent?: string;
}

export function entriesOf(task: TaskRecords): Entry[] {
  const reader = new TaskReader(task);
  task.steps.forEach((step, index) => reader.add(step, index));
  return interleaved([withSavedTodos(reader.thread.entries, task.savedTodos), ...reader.delegated]);
}

class TaskReader {
  readonly thread: Thread;
  readonly delegated: Entry[][] = [];
  private progress = UNDER_WAY;
  /** These actions wait for the next request, which carries their results. */
  private pending: Action[] = [];
  private lastIsDone = false;
  private question: string | undefined;
  private todos: Todo[] = [];
  private reportsRead = 0;
  private model: string | null = null;

  constructor(private readonly task: TaskRecords) {
    this.thread = new Thread(task.subagent);
  }

  add(step: Step, index: number): void {
    const { thread } = this;
    const { id, at, name } = step;
    const wasOpen = this.progress.stop === null && index > 0;
    this.progress = STEPS.advance(this.progress, step);
    const { stop } = this.progress;
    const prompt = STEPS.promptIn(step, index === 0);
    if (prompt !== undefined) {
      const { question } = this;
      thread.add(id, at, [{ kind: 'prompt', text: prompt, ...(wasOpen && { midTurn: true, question }) }]);
      this.question = undefined;
      return;
    }
    if (!stop) thread.standAt(id, at, null);
    if (name === REQUEST) this.addRequest(step, index);
    else if (stop) this.settle([], { isCutOff: stop.reason === 'interrupted' });
    // A command's output is shown while it arrives, so it counts even if it was never marked as whole.
    if (!step.isPartial || OUTPUTS.includes(name)) thread.add(id, at, this.bodiesOf(step));
    thread.standAt(id, at, stop);
  }

  private addRequest(step: Step, index: number): void {
    const { steps, reports, isRoo } = this.task;
    let next = index + 1;
    while (next < steps.length && steps[next]?.name !== REQUEST) next++;
    const results = resultsIn(asString(step.data.request) ?? '');
    const isRepeated = results.length > 0;
    const until = steps[next]?.at ?? 'never';
    for (let report; (report = reports[this.reportsRead]) && report.at < until; this.reportsRead++) {
      this.model = report.model ?? this.model;
      if (!isRepeated) results.push(...report.results);
    }
    this.question = undefined;
    // Roo saves what it sends a moment after it records the request.
    if (isRoo && results.length === 0 && index === steps.length - 1) return;
    this.settle(results, { isCutOff: false });
  }

  private settle(results: ActionResult[], { isCutOff }: { isCutOff: boolean }): void {
    const { pending } = this;
    for (const action of pending) {
      const subject = subjectOf(action.step);
      const named = results.findIndex((result) => subject !== undefined && result.subject === subject);
      const found = named < 0 && pending.length === 1 && results.length === 1 ? 0 : named;
      const result = found < 0 ? undefined : results.splice(found, 1)[0]?.text;
      const isUnfinished = isCutOff && action === pending.at(-1) && !this.lastIsDone;
      const failure = action.failure ?? (isUnfinished ? CUT_OFF : undefined);
      this.thread.add(action.step.id, action.step.at, workOf({ ...action, result, failure }));
    }
    this.pending = [];
  }

  private bodiesOf(step: Step): EntryBody[] {
    const { name, text, data } = step;
    const action = this.pending.at(-1);
    if (ACTIONS.includes(name) && decides(step)) {
      this.pending.push({ step, output: [] });
      this.lastIsDone = false;
    }
    if (AFTERMATH.includes(name)) this.lastIsDone = true;
    if (OUTPUTS.includes(name) && text !== '') action?.output.push(text);
    if (action && REFUSALS.includes(name)) action.failure = `${name} ${text}`;
    if (name === 'subagent' && data.status !== 'running') this.addSubagents(step);
    if (name === 'task_progress') return this.planOf(checklistIn(text));
    if (name === 'followup') return this.questionOf(step);
    if (name === REQUEST || OTHER_SPEND.includes(name)) return this.usageOf(step);
    if (name === 'error' || FAILURES.includes(name)) return text ? [{ kind: 'error', message: messageOf(step) }] : [];
    if (name === 'condense_context' || name === 'sliding_window_truncation') {
      const used = asCount(data.newContextTokens);
      const compaction: EntryBody = { kind: 'compaction', summary: asString(data.summary) ?? '' };
      return used === undefined ? [compaction] : [compaction, { kind: 'context', used }];
    }
    const isPlain = name === 'text' || COMPLETIONS.includes(name);
    const reply = name.endsWith('_mode_respond') ? (asString(data.response) ?? text) : isPlain ? text : '';
    return reply.trim() === '' ? [] : [{ kind: 'reply', text: reply }];
  }

  /** Cline repeats its list with every action. */
  private planOf(todos: Todo[]): EntryBody[] {
    if (isDeepStrictEqual(todos, this.todos)) return [];
    this.todos = todos;
    return [{ kind: 'plan', todos }];
  }

  /** An option that the user picked is saved in the question's own step. */
  private questionOf({ text, data }: Step): EntryBody[] {
    const question = asString(data.question) ?? text;
    const picked = asString(data.selected);
    this.question = question;
    return [picked ? { kind: 'prompt', text: picked, midTurn: true, question } : { kind: 'reply', text: question }];
  }

  private usageOf({ id, name, data, model }: Step): EntryBody[] {
    const counts = [data.tokensIn, data.tokensOut, data.cacheReads, data.cacheWrites].map(asCount);
    const [sent = 0, output = 0, cacheRead = 0, cacheWrite = 0] = counts;
    const cached = cacheRead + cacheWrite;
    if (sent + output + cached === 0) return [];
    // Older versions of Roo counted as Cline does, which shows where the cache exceeds the input.
    const input = this.task.isRoo && sent >= cached ? sent - cached : sent;
    const requestId = `${this.task.subagent ?? ''}${id}`;
    const spend: Spend = {
      kind: 'spend',
      requestId,
      model: model ?? this.model,
      input,
      cacheRead,
      cacheWrite,
      output,
      ...loggedCost(data.cost),
    };
    return name === REQUEST ? [spend, { kind: 'context', used: input + cached + output }] : [spend];
  }

  /** Cline keeps only the task and the answer of each of its sub-agents. */
  private addSubagents({ id, at, data }: Step): void {
    asObjects(data.items).forEach(({ prompt, result, error }, index) => {
      const thread = new Thread(`${id}-${index + 1}`);
      thread.add(id, at, [{ kind: 'prompt', text: asString(prompt) ?? '' }]);
      if (typeof result === 'string') thread.add(id, at, [{ kind: 'reply', text: result }]);
      if (typeof error === 'string') thread.add(id, at, [{ kind: 'error', message: error }]);
      this.delegated.push(thread.entries);
    });
  }
}

/** The saved list goes right after the last recorded one, so that later steps still come last. */
function withSavedTodos(entries: Entry[], todos: Todo[] | undefined): Entry[] {
  const index = entries.findLastIndex(({ kind }) => kind === 'plan');
  const last = entries[index];
  if (!todos?.length || (last?.kind === 'plan' && isDeepStrictEqual(last.todos, todos))) return entries;
  return entries.toSpliced(index + 1, 0, { kind: 'plan', todos, key: 'saved-todos', at: last?.at ?? null });
}
