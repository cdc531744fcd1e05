/** Which parts of a working memory a briefing holds, and how they share its room. */
import { mask } from '../../analysis/secrets/mask';
import type { Memory } from '../memory/memory';
import { itemText, memorySections, type MemoryItem, type MemorySection, type SectionId } from '../memory/sections';
import { STOP_LABELS } from '../../model/session';
import { firstRequest } from '../../model/state';
import type { Message } from '../../model/turns';
import { clip } from '../../base/text';
import { bullet, fitList, quotation, quotationFitter, QUOTED_ABOVE, storyFitter, type ListItem } from './fit';
import type { Section } from './pack';

const COMMAND_CHARS = 100;
const STORY_WEIGHT = 10;
const NOTES_WEIGHT = 12;
const SUCCESSORS_WEIGHT = 4;
/** A section of this weight gets little but what the others leave. */
const LEFTOVERS = 0.02;

interface Share {
  noun: string;
  weight: number;
  essential: boolean;
  wholeUpTo?: number;
}

const essential = (noun: string, weight: number): Share => ({ noun, weight, essential: true });
const optional = (noun: string, weight: number): Share => ({ noun, weight, essential: false });

/** Two sections get no share: the story already holds the first request, and the next agent reads files for itself. */
const SHARES: Record<SectionId, Share | undefined> = {
  goal: essential('goal', 4),
  instructions: essential('instruction', 12),
  decisions: essential('decision', 6),
  deadEnds: essential('dead end', 6),
  findings: essential('finding', 2),
  nextSteps: essential('next step', 2),
  request: { ...essential('last request', 5), wholeUpTo: 0.2 },
  answered: essential('reply that it answers', 2),
  lastReply: { ...essential('last reply', 12), wholeUpTo: 0.5 },
  tests: essential('test result', 2),
  todos: essential('open todo', 3),
  changed: essential('changed file', 1),
  firstRequest: undefined,
  done: optional('finished step', LEFTOVERS),
  errors: optional('error', LEFTOVERS),
  read: undefined,
};

const SAVED: readonly SectionId[] = ['goal', 'instructions', 'decisions', 'deadEnds', 'findings', 'nextSteps'];
const STANDING: readonly SectionId[] = ['tests', 'todos', 'changed'];

function list(heading: string, items: ListItem[], { noun, weight, essential }: Share): Section[] {
  return items.length === 0 ? [] : [{ heading, weight, essential, fit: (room) => fitList(items, noun, room) }];
}

const bullets = (texts: readonly string[]): ListItem[] => texts.map((text) => ({ text: bullet(text) }));

const newestFirst = (items: readonly ListItem[]): ListItem[] => items.map((item, index) => ({ ...item, rank: -index }));

/** `notes` are unmasked, and newest first. */
export function notesSection(notes: readonly string[]): Section[] {
  const items = [...new Set(notes.map((note) => note.trim()))].filter(Boolean).map((note) => quotation(mask(note)));
  return list(
    "The user's notes",
    items.map((text) => ({ text })),
    essential('note', NOTES_WEIGHT),
  );
}

export const savedSections = (memory: Memory): Section[] => sectionsFor(memory, SAVED);

export const protectedSection = (documents: readonly string[]): Section[] =>
  list(
    'Do not write these documents, which agent-trace protects',
    bullets(documents.map(mask)),
    essential('protected document', 2),
  );

export const exchangeSections = (memory: Memory): Section[] =>
  sectionsFor(memory, ['request', 'answered', 'lastReply']);

export const standingSections = (memory: Memory): Section[] => sectionsFor(memory, STANDING);

export const driftSection = (sentences: readonly string[]): Section[] =>
  list('The workspace has changed', bullets(sentences), essential('workspace change', 1));

/** The turns, without the messages that the sections above quote. */
export function storySection(memory: Memory): Section[] {
  const { request, answered, lastReply } = memory;
  const above = new Set([...request, answered, lastReply]);
  const pointer = (message: Message): Message => ({ role: message.role, text: QUOTED_ABOVE });
  const turns = memory.turns.filter(({ messages }) => messages.length > 0);
  const lastUnquoted = turns.findLastIndex(({ messages }) => messages.some((message) => !above.has(message)));
  const first = firstRequest(memory);
  const opening = turns.find(({ messages }) => first && messages.includes(first));
  const told = turns.slice(0, lastUnquoted + 1).map((turn) => ({
    ...turn,
    messages: turn.messages.map((message) => (above.has(message) ? pointer(message) : message)),
  }));
  if (told.length === 0) return [];
  return [{ heading: 'The story', weight: STORY_WEIGHT, essential: true, fit: storyFitter(told, opening) }];
}

/** What helps where there is room. `background` is unmasked. */
export function backgroundSections(memory: Memory, background: readonly string[]): Section[] {
  const { narration, stop, compactionSummary, changeSummaries, excerpts } = memory;
  // Remarks are all that tells how far a turn got before it was cut off.
  const remarksWeight = stop?.reason === 'completed' ? LEFTOVERS : 1.5;
  const summary = compactionSummary ? [{ text: quotation(compactionSummary) }] : [];
  const errors = memory.errors.filter(({ message }) => message !== stop?.message);
  return [
    ...list(
      'Earlier in its last turn, the agent said',
      newestFirst(bullets(narration)),
      optional('remark', remarksWeight),
    ),
    ...list('Quoted from earlier in the session', bullets(excerpts), optional('quotation', 3)),
    ...sectionsFor({ ...memory, errors }, ['done', 'errors']),
    ...list("The agent's summary at its last compaction", summary, optional('compaction summary', LEFTOVERS)),
    ...list('Background', bullets(background.filter(Boolean).map(mask)), optional('background line', 2)),
    ...list('Latest file changes', newestFirst(bullets(changeSummaries)), optional('file change', LEFTOVERS)),
  ];
}

/** What one later session was told and did. */
export function successorSections(agent: string, memory: Memory, weight = SUCCESSORS_WEIGHT): Section[] {
  const { stop } = memory;
  const labelled = memorySections(memory)
    .filter(({ id }) => SAVED.includes(id) || STANDING.includes(id) || id === 'done')
    .flatMap(({ title, items }) =>
      items.map((item, rank) => ({ text: bullet(`${title}: ${itemText(item)} ${item.output ?? ''}`), rank })),
    );
  const ending = stop && stop.reason !== 'completed' ? `It ${STOP_LABELS[stop.reason]}.` : undefined;
  const unchanged = memory.files.some(({ modified }) => modified) ? undefined : 'It changed no files.';
  const work = [...labelled, ...bullets([unchanged, ending].flatMap((text) => text ?? []))];
  const turns = memory.turns.filter(({ messages }) => messages.length > 0);
  const story: Section = {
    heading: `What ${agent} was told, and replied`,
    weight: 2 * weight,
    essential: true,
    fit: storyFitter(turns),
  };
  return [
    ...list(`Later, ${agent} continued this work`, work, essential('later step', weight)),
    ...(turns.length > 0 ? [story] : []),
  ];
}

function sectionsFor(memory: Memory, ids: readonly SectionId[]): Section[] {
  const spoken: Partial<Record<SectionId, (Message | null)[]>> = {
    request: memory.request,
    answered: [memory.answered],
    lastReply: [memory.lastReply],
  };
  return memorySections(memory).flatMap((section) => {
    const share = SHARES[section.id];
    if (!share || !ids.includes(section.id)) return [];
    const messages = spoken[section.id]?.filter((message) => message !== null);
    if (!messages) return list(section.title, listItems(section, memory), share);
    return [{ heading: section.title, ...share, fit: quotationFitter(messages, share.noun) }];
  });
}

function listItems({ id, form, items }: MemorySection, memory: Memory): ListItem[] {
  const rankOf = (item: MemoryItem, index: number): number => {
    if (id === 'todos') return item.status === 'in_progress' ? 0 : 1;
    if (id === 'nextSteps' || form !== 'list') return 0;
    // An agent can save hundreds of notes, which must not push out the user's few.
    const notes = id === 'instructions' || id === 'decisions' || id === 'deadEnds' ? memory[id] : [];
    return notes[index]?.author === 'user' ? -items.length - index : -index;
  };
  const textOf = (item: MemoryItem): string => {
    if (form === 'tests')
      return quotation(`\`${clip(item.text, COMMAND_CHARS)}\` ${item.detail ?? ''}\n${item.output ?? ''}`);
    return form === 'quote' ? quotation(itemText(item)) : bullet(itemText(item));
  };
  return items.map((item, index) => ({ text: textOf(item), rank: rankOf(item, index) }));
}
