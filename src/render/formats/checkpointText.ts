import { REASON_LABELS, type Checkpoint } from '../../model/checkpoint';
import { isOpen } from '../../model/entry';
import { blockQuote, code, inline } from '../../base/markdown';
import type { Memory } from '../memory/memory';
import { memorySections, fileAndLine, type MemoryItem, type MemorySection, type SectionId } from '../memory/sections';
import { leansOnContext, titleFrom } from '../../model/prompts';
import { STOP_LABELS, type Session } from '../../model/session';
import type { State } from '../../model/state';
import { isUsers } from '../../model/turns';
import { baseName, clip, clipBytesInside, listOf, oneLine, plural } from '../../base/text';
import { utcTime } from '../../base/time';
import { describeContext, describeCounters, describeTest } from '../wording';

const NOTES_HEADING = /^## Notes[ \t]*(?:\r?\n|$)/im;
const TITLE_CHARS = 72;
/** A pasted log would otherwise be repeated in every checkpoint. */
const QUOTE_BYTES = 8000;
const SHOWN_CHANGES = 10;
/** These lists grow for as long as a session lasts, so a checkpoint's text has only their latest items. */
const GROWING: readonly SectionId[] = ['changed', 'read', 'done', 'errors'];
const LATEST_ITEMS = 40;
const CHANGE_CHARS = 300;
const BOXES: Partial<Record<NonNullable<MemoryItem['status']>, string>> = {
  pending: '[ ] ',
  in_progress: '[ ] ',
  completed: '[x] ',
};

const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');
const aside = (text: string | undefined): string => (text ? ` — ${inline(text)}` : '');
const section = (title: string, body: string | null | undefined): string[] => (body ? [`## ${title}`, body] : []);

/** A working memory as Markdown sections. */
export const memoryMarkdown = (memory: Memory): string[] =>
  memorySections(memory).flatMap((part) => section(part.title, sectionBody(part)));

function latestOf(part: MemorySection): string[] {
  const { id, title, form, items } = part;
  const more = GROWING.includes(id) ? items.length - LATEST_ITEMS : 0;
  if (more <= 0) return section(title, sectionBody(part));
  const latest = form === 'files' ? items.slice(0, LATEST_ITEMS) : items.slice(more);
  return section(title, `${sectionBody({ ...part, items: latest })}\n\n*The session has ${more} earlier ones too.*`);
}

function sectionBody({ form, items }: MemorySection): string {
  const paragraphs = (parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n');
  switch (form) {
    case 'quote':
      return paragraphs(
        items.flatMap(({ text, detail }) => [blockQuote(clipBytesInside(text, QUOTE_BYTES)), detail && inline(detail)]),
      );
    case 'tests':
      return paragraphs(
        items.flatMap(({ text, detail = '', output }) => [`${code(text)}: ${detail}`, output && blockQuote(output)]),
      );
    case 'files':
      return bullets(items.map(({ text, detail }) => code(text) + aside(detail)));
    case 'list':
      return bullets(items.map(listItem));
  }
}

function listItem(item: MemoryItem): string {
  const box = item.status && BOXES[item.status];
  const place = fileAndLine(item);
  return `${box ?? ''}${place ? `${code(place)} ` : ''}${inline(item.text)}${aside(item.detail)}`;
}

export interface CheckpointText {
  checkpoint: Checkpoint;
  session: Pick<Session, 'title' | 'agent' | 'key'>;
  memory: Memory;
  summary?: { text: string; by: string };
  /** Things to know about how this text was made. */
  remarks?: readonly string[];
  notes?: string;
}

export function renderCheckpoint({
  checkpoint,
  session,
  memory,
  summary,
  remarks = [],
  notes = '',
}: CheckpointText): string {
  const { context, stop } = memory;
  const changes = memory.changeSummaries.slice(-SHOWN_CHANGES).map((text) => inline(clip(text, CHANGE_CHARS)));
  const files = [checkpoint.hasSnapshot && 'Snapshot kept.', checkpoint.filesNote].filter(Boolean).join(' ');
  const facts = {
    Session: `${inline(session.title)} (${inline(session.agent)}, ${code(session.key)})`,
    Saved: `${utcTime(checkpoint.createdAt)}, ${REASON_LABELS[checkpoint.reason]}`,
    Work: [plural(memory.eventCount, 'file change'), ...describeCounters(memory.counters)].join(', '),
    Context: context && describeContext(context),
    Stopped: stop && stop.reason !== 'completed' && STOP_LABELS[stop.reason] + aside(stop.message),
    Files: inline(files),
  };
  return [
    `# ${inline(checkpoint.label ?? checkpoint.title)}`,
    bullets(Object.entries(facts).flatMap(([name, value]) => (value ? [`**${name}:** ${value}`] : []))),
    ...remarks.map((remark) => `*${inline(remark)}*`),
    ...section('Summary', summary && `${blockQuote(summary.text)}\n\n*Written by ${inline(summary.by)}.*`),
    ...memorySections(memory).flatMap(latestOf),
    ...section('Latest file changes', bullets(changes)),
    ...section('Quoted from earlier in the session', bullets(memory.excerpts.map(inline))),
    '*Whatever you write under Notes survives regenerating, and goes into the briefing.*',
    `## Notes\n${notes}`,
  ].join('\n\n');
}

export const hasNotesHeading = (markdown: string): boolean => NOTES_HEADING.test(markdown);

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
  const turn = state.turns.at(-1);
  const request = turn?.key === before.turns.at(-1)?.key ? '' : titleFrom(turn?.messages.find(isUsers)?.text ?? '');
  const title =
    (!leansOnContext(request) && request) ||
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
