import { sealed } from '../../model/handoff';
import { countMasked, maskAndClip } from '../../analysis/secrets/mask';
import type { Memory } from '../memory/memory';
import { STOP_LABELS, type Session } from '../../model/session';
import { isContextFull, type State } from '../../model/state';
import { byteLength, clipBytes, listOf, oneLine, plural } from '../../base/text';
import { utcTime } from '../../base/time';
import { pack, type Section } from './pack';
import * as sections from './sections';

/** For a briefing that is printed, or that goes to an agent in the middle of its work. */
export const DEFAULT_BUDGET = 8192;
/** For an agent that Baton starts, whose context is empty. */
export const LAUNCH_BUDGET = 16_384;
export const MIN_BUDGET = 512;

/** Below this, the opening and the closing lines are cut to the least that is needed. */
const ROOMY_BUDGET = 6144;
const NAME_CHARS = 30;
const TITLE_CHARS = 80;
const STOP_MESSAGE_CHARS = 160;
const PATH_BYTES = 1000;
/** The closing lines name one thing that was left out for each this many bytes of budget. */
const BYTES_PER_OMISSION = 4096;

export interface BriefingInput {
  session: Pick<Session, 'key' | 'agent' | 'title' | 'updatedAt'>;
  /** Links the next session to this one. See handoff.ts. */
  tag: string;
  memory: Memory;
  /** What the user wrote under `## Notes` of checkpoints, newest first, unmasked. */
  notes: string[];
  /** The agents of the other sessions in the memory, oldest first. */
  earlier: string[];
  /** The sessions that continued this one and are not in its memory, oldest first. */
  later: { agent: string; memory: Memory }[];
  /** The people who shared some of these sessions from elsewhere, by the names that they gave. */
  sharedBy?: string[];
  /** The branch that is checked out now. */
  branch?: string;
  /** How the workspace has moved on, in masked sentences. */
  drift: string[];
  /** The documents that an agent may not write, unmasked. */
  protectedDocuments: string[];
  /** More lines to quote, such as a project plan's open items or a stored model summary. */
  background: string[];
  /** Where the uncut story is, or how to get it. */
  story: string;
  /** Where the full record is. */
  fullRecord: string;
  /** In bytes of UTF-8. */
  budget: number;
  /** It is for the session's own agent, as after a compaction. */
  own?: boolean;
}

export interface Briefing {
  text: string;
  /** How many secrets the text shows as masked. */
  masked: number;
  /** What did not fit, such as "3 decisions". */
  leftOut: string[];
  /** The context was nearly full, so a native resume would leave the agent little room. */
  preferFresh: boolean;
}

/** Everything a fresh agent needs to carry on. The same input gives the same text. */
export function composeBriefing(input: BriefingInput): Briefing {
  const { memory } = input;
  return assemble(input, opening(input), [
    ...sections.notesSection(input.notes),
    ...sections.savedSections(memory),
    ...sections.protectedSection(input.protectedDocuments),
    ...sections.exchangeSections(memory),
    ...sections.standingSections(memory),
    ...sections.driftSection(input.drift),
    ...sections.storySection(memory),
    ...successors(input),
    ...sections.backgroundSections(memory, input.background),
  ]);
}

/** Composes the briefing that ends a copied conversation. It leaves out the turns, since the copy holds them. */
export function composeClosing(input: BriefingInput): Briefing {
  const { memory } = input;
  return assemble(input, opening(input), [
    ...sections.notesSection(input.notes),
    ...sections.savedSections(memory),
    ...sections.protectedSection(input.protectedDocuments),
    ...sections.standingSections(memory),
    ...sections.driftSection(input.drift),
    ...successors(input),
  ]);
}

/** For a native resume, where the agent remembers the session itself. Undefined if there is no news. */
export function composeNews(input: BriefingInput): Briefing | undefined {
  const news = [...sections.notesSection(input.notes), ...sections.driftSection(input.drift), ...successors(input)];
  const head = `# Since you stopped (${input.tag})\n${whoseWords(input)}Take this into account, then carry on with your work.\n`;
  return news.length > 0 ? assemble(input, head, news) : undefined;
}

export const prefersFresh = ({ context, stop }: State): boolean =>
  isContextFull(context) || stop?.reason === 'context_full';

const inline = (text: string, maxChars: number): string => oneLine(maskAndClip(text, maxChars));

const agentName = (agent: string): string => inline(agent, NAME_CHARS);

const successors = ({ later }: BriefingInput): Section[] =>
  later.flatMap(({ agent, memory }) => sections.successorSections(agentName(agent), memory));

/** This line comes right after the heading, so that no budget cuts it. */
function whoseWords({ sharedBy = [] }: BriefingInput): string {
  if (sharedBy.length === 0) return '';
  const names = listOf(sharedBy.map((name) => JSON.stringify(agentName(name))));
  return `Shared from elsewhere by ${names}: "user" in those sessions means them, and not necessarily your user.\n`;
}

function opening(input: BriefingInput): string {
  const { session, tag, memory, earlier, branch, budget, own } = input;
  const { stop, context, turns } = memory;
  const roomy = budget >= ROOMY_BUDGET;
  const midTurn = turns.length > 0 ? ', which had not finished its turn' : '';
  const takeOver = own
    ? 'This is the record of your own session, in case you have lost some of it.'
    : `You are taking over from ${agentName(session.agent)}${stop ? `, which ${STOP_LABELS[stop.reason]}` : midTurn}.`;
  const stopMessage = stop?.reason === 'completed' ? undefined : stop?.message;
  const fill = isContextFull(context) ? `${context?.percent ?? ''}% full` : 'full';
  const advice =
    memory.request.length > 0
      ? 'All that follows is quoted, and "…" marks a cut. Where two statements conflict, the later holds. Check the files as they are now, and carry on from the last request.'
      : 'What follows is from its record, which holds no request from the user. Check the files as they are now, and carry on with what is open.';
  const lines = [
    `# Briefing (${tag})`,
    whoseWords(input).trimEnd(),
    roomy && `Session: ${inline(session.title, TITLE_CHARS)} (last active ${utcTime(session.updatedAt)})`,
    takeOver,
    stopMessage && `It stopped with: ${inline(stopMessage, STOP_MESSAGE_CHARS)}`,
    roomy && earlier.length > 0 && `The work of ${listOf(earlier.map(agentName), 3)} before it is included.`,
    !own && prefersFresh(memory) && `Its context was ${fill}, so continue in a fresh session.`,
    branch !== undefined && `The branch is ${inline(branch, TITLE_CHARS)}.`,
    roomy && advice,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

function assemble(input: BriefingInput, opening: string, body: Section[]): Briefing {
  const { budget, memory } = input;
  const head = byteLength(opening) > budget / 3 ? `${clipBytes(opening, Math.floor(budget / 3))}\n` : opening;
  // The closing lines list what was left out and take room themselves, so the body shrinks until the whole text fits.
  for (let room = budget - byteLength(head); ;) {
    const { text: packed, leftOut } = pack(body, Math.max(room, 0));
    const masked = countMasked(head + packed);
    const text = sealed(head + packed + closing(input, packed === '' ? [] : leftOut, masked));
    const excess = byteLength(text) - budget;
    if (excess <= 0 || packed === '') return { text, masked, leftOut, preferFresh: prefersFresh(memory) };
    room = Math.min(room, byteLength(packed)) - excess;
  }
}

function closing(
  { memory, later, story, fullRecord, budget }: BriefingInput,
  leftOut: string[],
  masked: number,
): string {
  const place = (text: string): string =>
    clipBytes(inline(text, PATH_BYTES), Math.min(Math.floor(budget / 3), PATH_BYTES));
  const hasStory = [memory, ...later.map((link) => link.memory)].some(({ turns }) => turns.length > 0);
  const lines = [
    '\n---',
    leftOut.length > 0 && `Left out: ${listOf(leftOut, Math.ceil(budget / BYTES_PER_OMISSION))}.`,
    masked > 0 && `${plural(masked, 'secret')} masked.`,
    hasStory && `Whole story: ${place(story)}`,
    (!hasStory || budget >= ROOMY_BUDGET) && `Full record: ${place(fullRecord)}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
