/** A working memory as the titled lists that the briefing, a checkpoint, `show`, the tree and the timeline format. */
import { isOpen, type Todo } from '../../model/entry';
import { firstRequest, type FileState, type Saved, type TestRun } from '../../model/state';
import { wordsOf, type Message } from '../../model/turns';
import { describeTest } from '../wording';
import { isChanged, type Memory } from './memory';

export interface MemoryItem {
  text: string;
  /** A lesser remark, shown after the text. */
  detail?: string;
  /** A file in the checkout that it is about. For a file's own item, the text is this path. */
  file?: { path: string; line?: number; deleted?: boolean };
  status?: Todo['status'] | TestRun['result'];
  /** What a failing test printed. */
  output?: string;
}

const SECTION_IDS = [
  'goal',
  'instructions',
  'decisions',
  'deadEnds',
  'findings',
  'nextSteps',
  'request',
  'answered',
  'lastReply',
  'tests',
  'todos',
  'changed',
  'firstRequest',
  'done',
  'errors',
  'read',
] as const;
export type SectionId = (typeof SECTION_IDS)[number];

/** The editor's own icon for each section's items, in the tree and in the timeline. */
export const SECTION_ICONS: Record<SectionId, string> = {
  goal: 'target',
  instructions: 'pinned',
  decisions: 'law',
  deadEnds: 'circle-slash',
  findings: 'lightbulb',
  nextSteps: 'arrow-right',
  request: 'account',
  answered: 'hubot',
  lastReply: 'hubot',
  tests: 'beaker',
  todos: 'checklist',
  changed: 'edit',
  firstRequest: 'account',
  done: 'graph-line',
  errors: 'error',
  read: 'eye',
};

export interface MemorySection {
  id: SectionId;
  title: string;
  /** `quote` is somebody's words with their line breaks, and the others are one line an item. */
  form: 'quote' | 'list' | 'files' | 'tests';
  /** Oldest first, but for files, where the latest comes first. */
  items: MemoryItem[];
}

/** What was saved on purpose comes first, then where the work stands, then the rest. Empty sections are left out. */
export function memorySections(memory: Memory): MemorySection[] {
  const { request, answered, lastReply, isAnswered } = memory;
  const tests = [memory.unresolvedTest, memory.lastTest].flatMap((run) => run ?? []);
  const first = firstRequest(memory);
  const isOnlyRequest = first === request[0];
  const sections: Record<SectionId, [string, MemorySection['form'], MemoryItem[]]> = {
    goal: ['Goal', 'quote', goal(memory)],
    instructions: ['Standing instructions', 'list', memory.instructions.map(saved)],
    decisions: ['Decisions', 'list', memory.decisions.map(saved)],
    deadEnds: ['Dead ends', 'list', memory.deadEnds.map(saved)],
    findings: ['Findings', 'list', memory.findings.map(finding)],
    nextSteps: ['Next steps', 'list', memory.nextSteps.map((text) => ({ text }))],
    request: ['Last request', 'quote', quoted(request)],
    answered: ['The reply that it answers', 'quote', quoted(answered && answered !== lastReply ? [answered] : [])],
    lastReply: [
      isAnswered ? 'Last reply' : 'Last reply, before that request',
      'quote',
      quoted(lastReply ? [lastReply] : []),
    ],
    tests: [tests.some(({ result }) => result === 'fail') ? 'Failing test' : 'Last test', 'tests', tests.map(testRun)],
    todos: ['Open todos', 'list', memory.todos.filter(isOpen).map(todo)],
    changed: ['Changed files', 'files', changedFiles(memory)],
    firstRequest: ['First request', 'quote', quoted(first && !isOnlyRequest ? [first] : [])],
    done: ['Done so far', 'list', done(memory)],
    errors: ['Errors', 'list', errors(memory)],
    read: [
      'Files read',
      'files',
      memory.files
        .filter((file) => !isChanged(file))
        .map(readFile)
        .reverse(),
    ],
  };
  return SECTION_IDS.flatMap((id) => {
    const [title, form, items] = sections[id];
    return items.length > 0 ? [{ id, title, form, items }] : [];
  });
}

/** Several messages of one speaker as one text. */
export const joinedWords = (messages: readonly Message[]): string => messages.map(wordsOf).join('\n(and then) ');

/** An item's file and line, where that is more than its text. */
export function fileAndLine({ text, file }: MemoryItem): string | undefined {
  if (!file || file.path === text) return undefined;
  return file.line === undefined ? file.path : `${file.path}:${file.line}`;
}

/** An item as one plain sentence, without a test's output. */
export function itemText(item: MemoryItem): string {
  const details = [item.detail, fileAndLine(item)].filter(Boolean).join('; ');
  return details === '' ? item.text : `${item.text} (${details})`;
}

const quoted = (messages: readonly Message[]): MemoryItem[] =>
  messages.length > 0 ? [{ text: joinedWords(messages) }] : [];

/** Only a task note is called the goal. A first prompt is often long finished. */
function goal({ task }: Memory): MemoryItem[] {
  if (!task) return [];
  const details = [task.intent, task.percent !== undefined && `${task.percent}% done`];
  return [{ text: task.text, detail: details.filter(Boolean).join('; ') || undefined }];
}

const saved = ({ summary, rationale }: Saved): MemoryItem => ({
  text: summary,
  detail: rationale && `why: ${rationale}`,
});

const finding = ({ summary, file, line }: Memory['findings'][number]): MemoryItem => ({
  text: summary,
  file: file === undefined ? undefined : { path: file, line },
});

const todo = ({ text, status }: Todo): MemoryItem => ({
  text,
  status,
  detail: status === 'in_progress' ? 'in progress' : undefined,
});

const testRun = (run: TestRun): MemoryItem => ({
  text: run.command,
  detail: describeTest(run),
  status: run.result,
  output: run.message,
});

function changedFiles({ files, outsideFiles }: Memory): MemoryItem[] {
  const inside = files.filter(isChanged).map(({ path, deleted, bySnapshot }) => {
    const details = [deleted && 'deleted', bySnapshot && 'seen by a snapshot'];
    return { text: path, file: { path, deleted }, detail: details.filter(Boolean).join(', ') || undefined };
  });
  const outside = outsideFiles.map((text) => ({ text, detail: 'outside the checkout' }));
  return [...inside.reverse(), ...outside.reverse()];
}

const readFile = ({ path, reads }: FileState): MemoryItem => ({
  text: path,
  file: { path },
  detail: reads > 1 ? `${reads} reads` : undefined,
});

const done = ({ todos, progress }: Memory): MemoryItem[] => [
  ...todos.filter((item) => !isOpen(item)).map(todo),
  ...progress.map(({ summary, detail }) => ({ text: summary, detail })),
];

const errors = (memory: Memory): MemoryItem[] => [
  ...new Map(memory.errors.map(({ message, detail }) => [message, { text: message, detail }])).values(),
];
