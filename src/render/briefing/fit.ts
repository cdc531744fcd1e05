/** Masked text as lines of a briefing, within a number of bytes. Session text never begins a line of its own. */
import type { ChainTurn } from '../memory/memory';
import { joinedWords } from '../memory/sections';
import { sharesOf } from '../../base/shareOut';
import { Shortener } from '../story/shorten';
import { CUT_OFF_LABELS, sessionHeading } from '../story/storyText';
import { isUsers, wordsOf, type Message, type Turn } from '../../model/turns';
import { byteLength, clipBytes, clipBytesInside, oneLine, plural, printable } from '../../base/text';
import type { Fitted, Section } from './pack';

/** An item cut shorter than this says too little, so some items are left out instead. */
const USEFUL_BYTES = 120;
const SHORTEST_BYTES = 40;
/** This stands in the story for a message that has a section of its own. */
export const QUOTED_ABOVE = '(quoted above)';

/**
 * Matches a heading or HTML at the start of a line, which Markdown renders even inside a list or a quotation. A code
 * fence needs no escape, since it ends with the list item or the quotation.
 */
const STRUCTURE = /^((?:[\s>]|[-+*]\s|\d{1,9}[.)]\s){0,40})(#{1,6}(?:\s|$)|<|[-=]+$)/;
/** Bold marks, rules and the borders of tables say nothing on one line. */
const DECORATION = /\*\*(?![/*])|^[\s|:-]{3,}$|^#{1,6} /gm;

const disarm = (line: string): string => line.replace(STRUCTURE, '$1\\$2');

export const bullet = (text: string): string => `- ${disarm(oneLine(text))}`;

export const quotation = (text: string): string =>
  printable(text)
    .split(/[\n\u2028\u2029]/)
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .map((line) => `> ${disarm(line)}`)
    .join('\n');

export interface ListItem {
  /** A bullet or a quotation. */
  text: string;
  /** Items of a lower rank get room first. Among equals, the order on the page decides. */
  rank?: number;
}

/** As many items as can each have a useful length, in their order on the page. */
export function fitList(items: readonly ListItem[], noun: string, room: number): Fitted {
  const sized = items.map(({ text, rank = 0 }) => ({ text, rank, bytes: byteLength(text) + 1, weight: 1 }));
  const chosen = new Set<ListItem>();
  let left = room;
  for (const item of sized.toSorted((a, b) => a.rank - b.rank)) {
    const least = Math.min(item.bytes, chosen.size === 0 ? SHORTEST_BYTES : USEFUL_BYTES);
    if (least > left) break;
    left -= Math.min(item.bytes, USEFUL_BYTES);
    chosen.add(item);
  }
  const kept = sized.filter((item) => chosen.has(item));
  const shares = sharesOf(kept, room);
  const lines = kept.map(({ text }, index) => `${clipBytes(text, (shares[index] ?? 0) - 1)}\n`);
  const cut = kept.filter(({ bytes }, index) => bytes > (shares[index] ?? 0)).length;
  const name = (count: number): string => (items.length === 1 ? `the ${noun}` : plural(count, noun));
  const partly = cut > 0 ? `part of ${name(cut)}` : undefined;
  return { text: lines.join(''), leftOut: kept.length < items.length ? name(items.length - kept.length) : partly };
}

/** Fits one speaker's messages into a quotation. Pasted text is cut before typed text. */
export function quotationFitter(messages: Message[], noun: string): Section['fit'] {
  const render = (turns: readonly Turn[]): string => `${quotation(joinedWords(turns[0]?.messages ?? []))}\n`;
  const turn: Turn = { number: 1, key: '', at: null, messages };
  const whole = render([turn]);
  const shortener = new Shortener([turn]);
  return (room) => {
    if (byteLength(whole) <= room) return { text: whole };
    if (room < SHORTEST_BYTES) return { text: '', leftOut: `the ${noun}` };
    const kept = shortener.within(room, (some) => byteLength(render(some)));
    const ends = (): string => `${clipBytesInside(quotation(oneLine(joinedWords(messages))), room - 1)}\n`;
    return { text: kept.length > 0 ? render(kept) : ends(), leftOut: `part of the ${noun}` };
  };
}

/** Fits the turns into a numbered list, a line for each message. Gaps in the numbers show which turns were left out. */
export function storyFitter(turns: readonly ChainTurn[], first?: ChainTurn): Section['fit'] {
  const plain = turns.map((turn) => ({ ...turn, messages: turn.messages.map(withoutDecoration) }));
  const hasSessions = new Set(turns.map(({ session }) => session)).size > 1;
  const render = (some: readonly ChainTurn[]): string =>
    some
      .flatMap((turn, index) => {
        const isFirst = turn.session === first?.session && turn.number === first.number;
        const startsSession = hasSessions && turn.session !== some[index - 1]?.session;
        return [...(startsSession ? [`### ${sessionHeading(turn)}`] : []), ...turnLines(turn, isFirst)];
      })
      .map((line) => `${line}\n`)
      .join('');
  const whole = render(plain);
  const shortener = new Shortener(plain);
  return (room) => {
    if (byteLength(whole) <= room) return { text: whole };
    const kept = shortener.within(room, (some) => byteLength(render(some)));
    const folded = turns.length - kept.length;
    return { text: render(kept), leftOut: folded > 0 ? plural(folded, 'turn') : 'parts of turns' };
  };
}

const withoutDecoration = (message: Message): Message =>
  isUsers(message) ? message : { ...message, text: message.text.replace(DECORATION, '') };

function turnLines({ number, messages, briefed, stop }: ChainTurn, isFirst: boolean): string[] {
  if (messages.every(({ text }) => text === QUOTED_ABOVE)) return [`${number}. ${QUOTED_ABOVE}`];
  const request = messages.find(isUsers);
  const speaker = (message: Message): string => {
    if (!isUsers(message)) return 'Agent';
    if (message === request && briefed) return 'User, with the briefing';
    return message === request && isFirst ? 'First request' : 'User';
  };
  const [opening = '', ...rest] = messages.map((message) => `${speaker(message)}: ${oneLine(wordsOf(message))}`);
  const lines = [`${number}. ${opening}`, ...rest];
  return stop ? [...lines, `(${CUT_OFF_LABELS[stop]})`] : lines;
}
