import type { Drift } from '../checkpoint';
import { countMasked } from '../mask';
import { STOP_LABELS, type Session } from '../session';
import { isContextFull, type State } from '../state';
import { byteLength, clipBytes, listOf, plural } from '../text';
import { utcTime } from '../time';
import { carryOver } from './chain';
import { bullet, inline } from './items';
import { AGENT_NAME_CHARS, sinceThen, userNotes, type Link } from './news';
import { pack, type Section } from './pack';
import { conversation, essentials, extra, remarks, workingMemory } from './sections';

export const DEFAULT_BUDGET = 8192;
export const MIN_BUDGET = 512;

/** Below this, the opening is cut to the bone. */
const ROOMY_BUDGET = 4096;
const TITLE_CHARS = 80;
const STOP_MESSAGE_CHARS = 160;

export interface BriefingInput {
  session: Pick<Session, 'source' | 'id' | 'agent' | 'title' | 'updatedAt'>;
  /** Links the next session to this one. See handoff.ts. */
  tag: string;
  state: State;
  /** What the user wrote under `## Notes` of checkpoints, newest first, unmasked. */
  notes: string[];
  /** The sessions that this one continues, oldest first. */
  earlier: Link[];
  /** The sessions that continued this one, oldest first. */
  later: Link[];
  drift: Drift | null;
  /** More lines to quote, such as a project plan's open items or a stored model summary. */
  background: string[];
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
  const state = carryOver(
    input.earlier.map((link) => link.state),
    input.state,
  );
  return assemble(input, opening({ ...input, state }), [
    userNotes(input.notes),
    ...essentials(state),
    ...sinceThen(input.drift, input.later),
    ...workingMemory(state),
    ...remarks(state, prefersFresh(state) ? 0 : input.budget / 3),
    extra({ heading: 'Background', noun: 'background line', items: input.background.filter(Boolean).map(bullet) }),
    ...(prefersFresh(state) ? [] : [conversation(state)]),
  ]);
}

/** For a native resume, where the agent remembers the session itself. The text is empty if there is no news. */
export function composeNews(input: BriefingInput): Briefing {
  const sections = [userNotes(input.notes), ...sinceThen(input.drift, input.later)];
  if (sections.every(({ items }) => items.length === 0)) {
    return { text: '', masked: 0, leftOut: [], preferFresh: prefersFresh(input.state) };
  }
  const head = `# Since you stopped (${input.tag})\nTake this into account, then carry on with your work.\n`;
  return assemble(input, head, sections);
}

const prefersFresh = ({ context, stop }: State): boolean => isContextFull(context) || stop?.reason === 'context_full';

function opening({ session, tag, state, earlier, budget, own }: BriefingInput): string {
  const { stop, context } = state;
  const name = ({ agent }: { agent: string }): string => inline(agent, AGENT_NAME_CHARS);
  const takeOver = own
    ? 'This is the record of your own session, in case you have lost some of it.'
    : `You are taking over from ${name(session)}${stop ? `, which ${STOP_LABELS[stop.reason]}` : ''}.`;
  const fill = isContextFull(context) ? `Its context was ${context?.percent ?? ''}% full` : 'Its context was full';
  const summaryOnly = !own && prefersFresh(state) && `${fill}, so this is a summary only: continue in a fresh session.`;
  const lines =
    budget < ROOMY_BUDGET
      ? [takeOver, summaryOnly]
      : [
          `Session: ${inline(session.title, TITLE_CHARS)} (${inline(`${session.source}:${session.id}`, TITLE_CHARS)}), last active ${utcTime(session.updatedAt)}.`,
          takeOver,
          stop?.message &&
            stop.reason !== 'completed' &&
            `It stopped with: ${inline(stop.message, STOP_MESSAGE_CHARS)}`,
          earlier.length > 0 && `It had taken over from ${listOf(earlier.map(name), 3)}, whose work is included.`,
          summaryOnly,
          state.lastPrompt === null
            ? 'What follows is from its record, which holds no request from the user. Check the files as they are now, and carry on with what is open.'
            : 'What follows is quoted from the session; where two statements conflict, the later holds. Keep to the instructions and decisions, avoid the dead ends, check the files as they are now, and carry on from the last request.',
        ];
  return `# Briefing (${tag})\n${lines.filter(Boolean).join('\n')}\n`;
}

function assemble({ budget, fullRecord, state }: BriefingInput, opening: string, sections: Section[]): Briefing {
  const head = byteLength(opening) > budget / 2 ? `${clipBytes(opening, Math.floor(budget / 2))}\n` : opening;
  const record = clipBytes(inline(fullRecord), Math.floor(budget / 3));
  // The closing lines depend on what fits and the other way round, so shrink the body until both do.
  for (let room = budget - byteLength(head); ;) {
    const { text: body, leftOut } = pack(sections, room);
    const masked = countMasked(head + body);
    const closing = [
      '\n---',
      leftOut.length > 0 && `Left out: ${listOf(leftOut, Math.ceil(budget / 700))}.`,
      masked > 0 && `${plural(masked, 'secret')} masked.`,
      `Full record: ${record}\n`,
    ];
    const text = head + body + closing.filter(Boolean).join('\n');
    const excess = byteLength(text) - budget;
    if (excess <= 0 || body === '') {
      return { text: clipBytes(text, budget), masked, leftOut, preferFresh: prefersFresh(state) };
    }
    room = Math.min(room - 1, byteLength(body) - excess);
  }
}
