import { REASON_LABELS, type Checkpoint } from './checkpoint';
import { isOpen } from './entry';
import { STOP_LABELS, type Session } from './session';
import { goalOf, type Fact, type State } from './state';
import { baseName, clip, listOf, oneLine, plural, printable } from './text';
import { utcTime } from './time';
import { describeContext, describeCounters, describeTest } from './wording';

const NOTES_HEADING = /^## Notes[ \t]*(?:\r?\n|$)/im;
const TITLE_CHARS = 72;
/** "Yes" and "go on" say less than the work that followed. */
const TELLING_PROMPT_CHARS = 12;

/** Session text cannot become HTML, a link or an image in a Markdown preview. */
const inert = (text: string): string => text.replace(/\\(?=[<[\]\\])|<|(?<=\])[(:]/g, '\\$&');
/** On one line, session text cannot start a heading either. */
export const inline = (text: string): string => inert(oneLine(text));
export const code = (text: string): string => (text.includes('`') ? inline(text) : `\`${oneLine(text)}\``);
export const blockQuote = (text: string): string =>
  inert(printable(text))
    .trim()
    .split(/[\n\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join('\n');

const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');
const aside = (text: string | undefined): string => (text ? ` — ${inline(text)}` : '');
const section = (title: string, body: string | null | undefined): string[] => (body ? [`## ${title}`, body] : []);

/** The state as Markdown sections, whole. */
export function stateSections(state: State): string[] {
  const { task, lastPrompt, lastTest } = state;
  const goal = goalOf(state);
  const facts = (kind: Fact['kind']): string[] =>
    state.facts.filter((fact) => fact.kind === kind).map((fact) => `“${inline(fact.text)}”`);
  const taskFacts = [
    task?.intent && `Intent: ${inline(task.intent)}`,
    task?.percent !== undefined && `${task.percent}% done`,
  ];
  const place = (file?: string, line?: number): string => (file ? `${code(line ? `${file}:${line}` : file)} ` : '');
  const changed = state.files.filter((file) => file.modified);
  const read = state.files.filter((file) => !file.modified);
  return [
    section('Goal', goal && `${blockQuote(goal)}\n\n${taskFacts.filter(Boolean).join(' · ')}`.trimEnd()),
    section('Last request', lastPrompt === goal ? null : lastPrompt && blockQuote(lastPrompt)),
    section('Instructions', bullets(facts('instruction'))),
    section(
      'Todos',
      bullets(
        state.todos.map(
          (todo) =>
            `[${isOpen(todo) ? ' ' : 'x'}] ${inline(todo.text)}${todo.status === 'in_progress' ? ' (in progress)' : ''}`,
        ),
      ),
    ),
    section('Next steps', bullets(state.nextSteps.map(inline))),
    section(
      'Decisions',
      bullets([...state.decisions.map((item) => inline(item.summary) + aside(item.rationale)), ...facts('decision')]),
    ),
    section('Dead ends', bullets(facts('dead_end'))),
    section('Findings', bullets(state.findings.map((item) => place(item.file, item.line) + inline(item.summary)))),
    section('Progress', bullets(state.progress.map((item) => inline(item.summary) + aside(item.detail)))),
    section('Changed files', bullets(changed.map((file) => code(file.path) + (file.deleted ? ' (deleted)' : '')))),
    section(
      'Files read',
      bullets(read.map((file) => code(file.path) + (file.reads > 1 ? ` (${file.reads} times)` : ''))),
    ),
    section(
      'Last test',
      lastTest &&
        `${code(lastTest.command)}: ${describeTest(lastTest)}${lastTest.message ? `\n\n${blockQuote(lastTest.message)}` : ''}`,
    ),
    section('Errors', bullets(state.errors.map((item) => inline(item.message) + aside(item.detail)))),
  ].flat();
}

export interface CheckpointText {
  checkpoint: Checkpoint;
  session: Pick<Session, 'title' | 'agent' | 'key'>;
  state: State;
  summary?: { text: string; by: string };
  /** Things to know about how this text was made. */
  remarks?: readonly string[];
  notes?: string;
}

export function renderCheckpoint({
  checkpoint,
  session,
  state,
  summary,
  remarks = [],
  notes = '',
}: CheckpointText): string {
  const files = [checkpoint.hasSnapshot && 'Snapshot kept.', checkpoint.filesNote].filter(Boolean).join(' ');
  const facts = {
    Session: `${inline(session.title)} (${inline(session.agent)}, ${code(session.key)})`,
    Saved: `${utcTime(checkpoint.createdAt)}, ${REASON_LABELS[checkpoint.reason]}`,
    Work: [plural(state.eventCount, 'file change'), ...describeCounters(state.counters)].join(', '),
    Context: state.context && describeContext(state.context),
    Stopped:
      state.stop && state.stop.reason !== 'completed' && STOP_LABELS[state.stop.reason] + aside(state.stop.message),
    Files: inline(files),
  };
  return [
    `# ${inline(checkpoint.label ?? checkpoint.title)}`,
    bullets(Object.entries(facts).flatMap(([name, value]) => (value ? [`**${name}:** ${value}`] : []))),
    ...remarks.map((remark) => `*${inline(remark)}*`),
    ...section('Summary', summary && `${blockQuote(summary.text)}\n\n*Written by ${inline(summary.by)}.*`),
    ...stateSections(state),
    ...section(
      'Latest activity',
      bullets(state.recent.slice(-10).map(({ role, text }) => `**${role}:** ${inline(clip(text, 300))}`)),
    ),
    '*Whatever you write under Notes survives regenerating, and goes into the briefing.*',
    `## Notes\n${notes}`,
  ].join('\n\n');
}

/** Everything after the Notes heading, exactly as written. */
export function notesIn(markdown: string): string {
  const heading = NOTES_HEADING.exec(markdown);
  return heading ? markdown.slice(heading.index + heading[0].length) : '';
}

/** Names a checkpoint after what happened since the one before. Only a snapshot shows edits made through a shell. */
export function checkpointTitle(state: State, before: State, snapshotDiffers = false): string {
  const wasDone = new Set(before.todos.filter((todo) => !isOpen(todo)).map((todo) => todo.text));
  const done = state.todos.findLast((todo) => !isOpen(todo) && !wasDone.has(todo.text));
  const changedAt = new Map(before.files.filter((file) => file.modified).map((file) => [file.path, file.changedAt]));
  const changed = state.files.filter((file) => file.modified && changedAt.get(file.path) !== file.changedAt);
  const added = <T>(now: T[], then: T[]): T | undefined => now.slice(then.length).at(-1);
  const decision = added(state.decisions, before.decisions);
  const finding = added(state.findings, before.findings);
  const request = (state.lastPrompt !== before.lastPrompt && state.lastPrompt) || '';
  const title =
    (request.length >= TELLING_PROMPT_CHARS && request) ||
    (done && `Done: ${done.text}`) ||
    (changed.length > 0 && `Changed ${listOf(changed.map((file) => baseName(file.path)).reverse())}`) ||
    (decision && `Decided: ${decision.summary}`) ||
    (finding && `Found: ${finding.summary}`) ||
    added(state.progress, before.progress)?.summary ||
    (state.lastTest && state.lastTest.at !== before.lastTest?.at && `Tests: ${describeTest(state.lastTest)}`) ||
    (state.task?.text !== before.task?.text && state.task?.text) ||
    request ||
    (snapshotDiffers ? 'Files changed' : 'No new changes');
  return clip(oneLine(title), TITLE_CHARS);
}
