/**
 * The marks that Baton leaves in another agent's transcript, and how they are read back. A tag made from the session's
 * key says which session is continued, however the briefing got there. A seal tells Baton's lines from the user's.
 */
import { diffArrays } from 'diff';

const TAG = /baton-handoff-([0-9a-f]{12})/;
/** A tag in the user's own sentence counts only near the start. */
const TAGGED_WITHIN_CHARS = 600;
const HEADING = /# (?:Briefing|Since you stopped|Copied conversation) \(baton-handoff-([0-9a-f]{12})\)/;
/** Matches the seal only at the start of a line, so that one inside quoted session text does not count. */
const SEAL = /^[ \t>]*<!-- baton:([0-9a-z]*) -->/m;
/** A briefing without a seal ends here. */
const LAST_LINE = /^(?:Full record|Whole story): .*/m;
const BRIEFING_NAME = /baton-handoff-[0-9a-f]{12}(?:-(cp-[0-9a-f]+))?-[0-9a-f]{6}\.md/;

const LEADS = { fresh: 'You are taking over from another session.', own: 'Some things changed while you were away.' };
const READ_FIRST = 'Read this briefing first, then carry on with the work:';
const CARRY_ON = 'Carry on with the work of the conversation above, from';
const POINTER = new RegExp(
  `(?:${LEADS.fresh}|${LEADS.own}) (?:${READ_FIRST}|${CARRY_ON}) .*?${TAG.source}(?:[-\\w]*\\.md|\\.)?`,
);

/** A line's mark is two digits in base 36. */
const MARK_CHARS = 2;
const MARKS = 36 ** MARK_CHARS;
const LARGE_PRIME = 1_000_003;

export const handoffTag = (sessionDigest: string): string => `baton-handoff-${sessionDigest}`;

/** The digest of the session that a prompt hands over. */
export function handedOver(prompt: string): string | undefined {
  const found = TAG.exec(prompt.slice(0, TAGGED_WITHIN_CHARS)) ?? HEADING.exec(prompt) ?? POINTER.exec(prompt);
  return found?.[1];
}

export const isHandoff = (prompt: string): boolean => handedOver(prompt) !== undefined;

/** The prompt that sends an agent to a briefing's file. `own` is for the agent whose session it is. */
export const pointerPrompt = (file: string, own: boolean): string =>
  `${own ? LEADS.own : LEADS.fresh} ${READ_FIRST} ${file}`;

/** The prompt that sets an agent going on a copied conversation. */
export const carryOnPrompt = (tag: string): string => `${LEADS.fresh} ${CARRY_ON} ${tag}.`;

/** The name of the briefing file that a prompt or path holds, and the checkpoint that it was made from. */
export function briefingNamedIn(text: string): { name: string; checkpoint?: string } | undefined {
  const found = BRIEFING_NAME.exec(text);
  return found ? { name: found[0], checkpoint: found[1] } : undefined;
}

/** Appends the seal: an HTML comment with a short hash (a mark) of each line, which later reveals the user's edits. */
export const sealed = (text: string): string => `${text}<!-- baton:${linesOf(text).map(markOf).join('')} -->\n`;

/** All that the user wrote in a prompt or a briefing's file: around Baton's text, and between its lines. */
export function userWordsIn(prompt: string): string {
  if (!isHandoff(prompt)) return prompt;
  const heading = HEADING.exec(prompt);
  if (!heading) return prompt.replace(POINTER, '').trim();
  const before = prompt.slice(0, heading.index);
  const rest = prompt.slice(heading.index);
  const seal = SEAL.exec(rest);
  const end = seal ?? LAST_LINE.exec(rest);
  const added = seal ? compareWithSeal(rest.slice(0, seal.index), seal[1] ?? '').added : [];
  const after = end ? rest.slice(end.index + end[0].length) : '';
  return [before.replace(POINTER, ''), ...added, after.replace(POINTER, '')]
    .map((part) => part.trim())
    .filter(Boolean)
    .join('\n');
}

/** Whether a briefing differs from what Baton wrote, in more than spacing. */
export function isEdited(briefing: string): boolean {
  const seal = SEAL.exec(briefing);
  if (!seal || userWordsIn(briefing) !== '') return true;
  return compareWithSeal(briefing.slice(0, seal.index), seal[1] ?? '').anyRemoved;
}

/** Whether nothing is left of a briefing, or only its seal. */
export const isEmptied = (briefing: string): boolean => briefing.replace(SEAL, '').trim() === '';

function compareWithSeal(text: string, seal: string): { added: string[]; anyRemoved: boolean } {
  const lines = linesOf(text);
  const written = seal.match(new RegExp(`.{${MARK_CHARS}}`, 'g')) ?? [];
  const added: string[] = [];
  let position = 0;
  const changes = diffArrays(written, lines.map(markOf));
  for (const change of changes.filter(({ removed }) => !removed)) {
    if (change.added) added.push(...lines.slice(position, position + change.value.length));
    position += change.value.length;
  }
  return { added, anyRemoved: changes.some(({ removed }) => removed) };
}

/** Lists the lines that get a mark. Those that point to a file get none, since they change when a briefing is moved. */
const linesOf = (text: string): string[] =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !LAST_LINE.test(line));

/** Editors and terminals change spacing, so only the other characters count. */
function markOf(line: string): string {
  let hash = 0;
  for (const character of line.replace(/\s+/g, '')) hash = (hash * 131 + (character.codePointAt(0) ?? 0)) % LARGE_PRIME;
  return (hash % MARKS).toString(36).padStart(MARK_CHARS, '0');
}
