import { REASON_LABELS } from '../../model/checkpoint';
import { entryText } from '../../model/entry';
import type { Entry, EntryOf, FileAction, Note, NoteKind, Todo } from '../../model/entry';
import { isHandoff, userWordsIn } from '../../model/handoff';
import { SearchQuery } from '../../analysis/searchQuery';
import { maskAndClip } from '../../analysis/secrets/mask';
import { STOP_LABELS } from '../../model/session';
import { clip, oneLine, plural, printable } from '../../base/text';
import { describeTest } from '../wording';
import { isFailure } from './filter';
import { rowIdOf, type Item } from './items';

const LINE_CHARS = 300;
const MESSAGE_CHARS = 1200;
const MESSAGE_LINES = 16;
/** The most of one entry that a page shows. */
const UNFOLDED_CHARS = 100_000;
const SCANNED_CHARS = 10 * UNFOLDED_CHARS;
const PLAN_TODOS = 100;
/** How much an excerpt shows on each side of a match. */
const EXCERPT_CHARS = 200;

export type RowKind =
  | 'prompt'
  | 'reply'
  | 'system'
  | 'handoff'
  | 'command'
  | 'tool'
  | 'plan'
  | 'compaction'
  | 'rewind'
  | 'stop'
  | 'subagent'
  | 'checkpoint'
  | FileAction
  | NoteKind;

/** One item as the page shows it: masked, and cut short unless it is unfolded. */
export interface Row {
  id: string;
  kind: RowKind;
  at: string | null;
  /** Baton's own word for what happened. */
  label: string;
  text: string;
  /** Lesser details, after the text. */
  aside?: string;
  /** Who changed a file, where the source says. */
  actor?: string;
  failed?: boolean;
  /** A sub-agent's step. */
  nested?: boolean;
  /** A rewind took it back. */
  rewound?: boolean;
  /** The agent's question that a prompt answers. */
  question?: string;
  /** What the user added to a briefing. */
  said?: string;
  file?: { path: string; line?: number; opens: boolean; added?: number; removed?: number };
  resetsAt?: string;
  /** Left out where there is nothing to unfold. */
  unfolded?: boolean;
  body?: string;
  todos?: Todo[];
  /** The text around a search's match, where the rest of the row stops short of it. */
  excerpt?: string;
}

type Content = Omit<Row, 'id' | 'at' | 'nested' | 'rewound'>;

const FILE_LABELS: Record<FileAction, string> = {
  create: 'Created',
  modify: 'Edited',
  delete: 'Deleted',
  read: 'Read',
};

const NOTE_LABELS: Record<NoteKind, string> = {
  task: 'Task',
  instruction: 'Instruction',
  'dead-end': 'Dead end',
  finding: 'Finding',
  decision: 'Decision',
  progress: 'Progress',
  next: 'Next',
  todo: 'Todo',
  done: 'Done',
  test: 'Test',
  error: 'Error',
};

export function rowOf(item: Item, unfolded: boolean): Row {
  const id = rowIdOf(item);
  switch (item.type) {
    case 'entry':
      return {
        id,
        at: item.entry.at,
        nested: item.parent && true,
        rewound: item.rewound,
        ...describe(item.entry, unfolded),
      };
    case 'subagent': {
      const aside = joined(plural(item.steps, 'step'), item.changes > 0 && plural(item.changes, 'change'));
      return {
        id,
        at: item.time || null,
        kind: 'subagent',
        label: 'Sub-agent',
        text: line(item.task),
        aside,
        unfolded,
      };
    }
    case 'checkpoint': {
      const { createdAt, label, title, reason } = item.checkpoint;
      const text = line(label ?? title);
      return { id, at: createdAt, kind: 'checkpoint', label: 'Checkpoint', text, aside: REASON_LABELS[reason] };
    }
  }
}

/** Gives an entry's row an excerpt, if it does not show what a search for `found` has matched. */
export function withMatch(row: Row, entry: Entry, found: string): Row {
  const match = new SearchQuery(found).bestMatchIn([printable(entryText(entry))]);
  const { label, text, question, said, aside, file, body, todos = [] } = row;
  const shown = [label, question, text, said, file?.path, aside, body, ...todos.map((todo) => todo.text)];
  if (!match || match.pattern.test(shown.join('\n'))) return row;
  const start = Math.max(0, match.index - EXCERPT_CHARS);
  const excerpt = clip(match.text.slice(start), 2 * EXCERPT_CHARS + found.length);
  return { ...row, excerpt: start > 0 ? `…${excerpt}` : excerpt };
}

function describe(entry: Entry, unfolded: boolean): Content {
  const failed = isFailure(entry);
  const fold = (...parts: (string | undefined | false)[]): Pick<Row, 'unfolded' | 'body'> => {
    const present = parts.filter((part): part is string => Boolean(part));
    if (present.length === 0) return {};
    return { unfolded, body: unfolded ? present.map(whole).join('\n\n') : undefined };
  };
  switch (entry.kind) {
    case 'prompt':
      if (isHandoff(entry.text))
        return {
          kind: 'handoff',
          label: 'Took over with a briefing',
          text: '',
          said: paragraph(userWordsIn(entry.text)) || undefined,
          ...fold(entry.text),
        };
      return {
        kind: 'prompt',
        label: entry.subagent === undefined ? 'You' : 'Brief',
        question: entry.question && paragraph(entry.question),
        ...message(entry.text, unfolded),
      };
    case 'reply':
      return { kind: 'reply', label: 'Agent', ...message(entry.text, unfolded) };
    case 'system':
      return { kind: 'system', label: 'System', text: line(entry.text), ...fold(entry.text) };
    case 'file':
      return describeFile(entry);
    case 'command': {
      const { command, output, exitCode } = entry;
      const aside = failed ? (exitCode ? `exit ${exitCode}` : 'failed') : undefined;
      return { kind: 'command', label: 'Ran', text: line(command), aside, failed, ...fold(overflow(command), output) };
    }
    case 'tool': {
      const { name, input, output } = entry;
      const aside = failed ? 'failed' : undefined;
      return { kind: 'tool', label: line(name), text: line(input), aside, failed, ...fold(overflow(input), output) };
    }
    case 'plan':
      return describePlan(entry.todos, unfolded);
    case 'note':
      return { ...describeNote(entry.note, failed), failed, ...fold(entry.note.detail) };
    case 'compaction':
      return { kind: 'compaction', label: 'Context compacted', text: '', ...fold(entry.summary) };
    case 'rewind':
      return { kind: 'rewind', label: 'You rewound the conversation', text: '' };
    case 'error':
      return {
        kind: 'error',
        label: 'Error',
        text: line(entry.message),
        failed,
        ...fold(overflow(entry.message), entry.detail),
      };
    case 'turn_end': {
      // Most tools give the message as an error of its own too, so here it is folded.
      const label = `The agent ${STOP_LABELS[entry.reason]}`;
      return { kind: 'stop', label, text: '', resetsAt: entry.resetsAt, failed, ...fold(entry.message) };
    }
    case 'context':
    case 'spend':
    case 'counters':
      throw new Error('A measurement has no row.');
  }
}

function describeFile({ action, path, outside, summary, actor, added, removed }: EntryOf<'file'>): Content {
  return {
    kind: action,
    label: FILE_LABELS[action],
    text: '',
    aside: joined(summary && line(summary), outside && 'outside the workspace'),
    actor: actor && line(actor),
    file: { path: line(path), opens: !outside && action !== 'delete', added, removed },
  };
}

function describePlan(todos: Todo[], unfolded: boolean): Content {
  const done = todos.filter((todo) => todo.status === 'completed').length;
  return {
    kind: 'plan',
    label: 'Plan',
    text: line(todos.find((todo) => todo.status === 'in_progress')?.text ?? ''),
    aside: `${done} of ${todos.length} done`,
    unfolded: todos.length > 0 ? unfolded : undefined,
    todos: unfolded ? todos.slice(0, PLAN_TODOS).map(({ text, status }) => ({ text: line(text), status })) : undefined,
  };
}

function describeNote(note: Note, failed: boolean): Content {
  const { kind, text, file, line: lineNumber, rationale, intent, percent } = note;
  return {
    kind,
    label: NOTE_LABELS[kind],
    text: paragraph(text),
    aside: joined(
      rationale && paragraph(rationale),
      intent && line(intent),
      percent !== undefined && `${percent}%`,
      kind === 'test' && describeTest({ ...note, result: failed ? 'fail' : 'pass' }),
    ),
    file: file === undefined ? undefined : { path: line(file), line: lineNumber, opens: true },
  };
}

function message(text: string, unfolded: boolean): Pick<Row, 'text' | 'unfolded'> {
  const start = paragraph(text).trim();
  const lines = start.split('\n');
  if (text.length <= MESSAGE_CHARS && lines.length <= MESSAGE_LINES) return { text: start };
  if (unfolded) return { text: whole(text), unfolded };
  return { text: lines.length > MESSAGE_LINES ? `${lines.slice(0, MESSAGE_LINES).join('\n')}…` : start, unfolded };
}

function whole(text: string): string {
  const shown = paragraph(text, UNFOLDED_CHARS).trimEnd();
  const rest = text.length - UNFOLDED_CHARS;
  return rest > 0 ? `${shown}\n\n(${plural(rest, 'more character')} in the transcript)` : shown;
}

export const line = (text: string): string => oneLine(paragraph(text, LINE_CHARS));

/** Terminal escapes are removed before masking, since a colour code inside a secret would hide it from the mask. */
const paragraph = (text: string, maxChars = MESSAGE_CHARS): string =>
  maskAndClip(printable(text.slice(0, SCANNED_CHARS)), maxChars);

/** The text, if one line of a row may be too small for it. */
const overflow = (text: string): string | false => (text.length > 60 || text.includes('\n')) && text;

const joined = (...parts: (string | false | undefined)[]): string | undefined =>
  parts.filter(Boolean).join(' · ') || undefined;
