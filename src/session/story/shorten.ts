/**
 * Shortens turns to fit. Every passage of every message queues for room, and the queue is cut where the room ends. A
 * message's passages wait longer the more it has had already, and less the more it weighs. Nothing here names a passage.
 */
import { wordsIn } from '../prompts';
import { byteLength } from '../text';
import { passagesOf, type Passage } from './passages';
import { isUsers, type Message, type Turn } from './turns';

const WEIGHTS = { typed: 4, reply: 1, first: 2, last: 3, rule: 2 };
/** A pasted byte costs as much as this many typed ones. */
const PASTED_COST = 8;
/** The extra weight of the last turn halves with each this many turns before it. */
const RECENCY_HALF_LIFE = 2;
/** What a message costs before its first word: its number and its speaker. */
const OPENING_BYTES = 12;
/** More rare words than this make a message longer, and no more worth keeping. */
const ENOUGH_RARE_WORDS = 6;
/** A word that so few turns use is as rare as a word can be. */
const RARE_TURNS = 2;

/** Words that say how to work from now on, in the commonest languages. They only move a passage up the queue. */
const LASTING =
  /(?<!\p{L})(?:never|always|must|don['’]?t|do not|from now on|avoid|instead|only|nie(?:mals)?|immer|jamais|toujours|nunca|siempre|sempre|никогда|всегда)(?!\p{L})|不要|必須|必须|永遠|永远|禁止|必ず|ないで|절대|항상/iu;
/** Names from the code are nearly all rare, and say nothing of whether a passage matters. */
const CODE = /`[^`]*`|[\w-]{0,40}(?:[a-z][A-Z]|\w[_/.]\w|\d)[\w/.-]*/g;

interface Claim {
  message: Message;
  index: number;
  /** Its place in the queue. */
  due: number;
}

interface Worded extends Passage {
  words: string[];
}

/** As much of the turns as `fits`. A turn of which nothing is kept is left out, and an ellipsis marks each cut. */
export function shortenTurns<T extends Turn>(turns: readonly T[], fits: (turns: T[]) => boolean): T[] {
  if (fits([...turns])) return [...turns];
  const passages = new Map(turns.flatMap(({ messages }) => messages.map((message) => [message, worded(message)])));
  const rarity = rarityAmong(turns.map(({ messages }) => messages.flatMap((message) => passages.get(message) ?? [])));
  const queue = turns
    .flatMap((turn, index) => claimsOf(turn, turnWeight(index, turns.length), passages, rarity))
    .sort((a, b) => a.due - b.due);

  const keeping = (count: number): T[] => {
    const kept = new Map<Message, number[]>();
    for (const { message, index } of queue.slice(0, count)) {
      if (!kept.has(message)) kept.set(message, []);
      kept.get(message)?.push(index);
    }
    const cut = (message: Message): Message[] => {
      const indexes = kept.get(message);
      return indexes ? [{ ...message, text: excerpt(message, passages.get(message) ?? [], indexes) }] : [];
    };
    return turns.map((turn) => ({ ...turn, messages: turn.messages.flatMap(cut) })).filter(hasMessages);
  };
  let [enough, tooMany] = [0, queue.length + 1];
  while (tooMany - enough > 1) {
    const middle = Math.floor((enough + tooMany) / 2);
    if (fits(keeping(middle))) enough = middle;
    else tooMany = middle;
  }
  return keeping(enough);
}

/** The turns with about `bytes` of their words. */
export const turnsWithin = <T extends Turn>(turns: readonly T[], bytes: number): T[] =>
  shortenTurns(turns, (some) => sizeOf(some) <= bytes);

const sizeOf = (turns: readonly Turn[]): number =>
  turns
    .flatMap(({ messages }) => messages)
    .reduce((sum, { text, question = '' }) => sum + byteLength(text + question) + OPENING_BYTES, 0);

const hasMessages = ({ messages }: Turn): boolean => messages.length > 0;

const worded = (message: Message): Worded[] =>
  passagesOf(message).map((passage) => ({ ...passage, words: wordsIn(passage.text.replace(CODE, ' ')) }));

type Rarity = (words: readonly string[]) => number;

/** Counts the rare words among some. Routine is made of the same words over and over. */
function rarityAmong(turns: readonly Worded[][]): Rarity {
  const uses = new Map<string, number>();
  for (const passages of turns) {
    for (const word of new Set(passages.flatMap(({ words }) => words))) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const rarityOf = (word: string): number => RARE_TURNS / Math.max(uses.get(word) ?? 0, RARE_TURNS);
  return (words) => [...new Set(words)].reduce((sum, word) => sum + rarityOf(word), 0);
}

function turnWeight(index: number, count: number): number {
  const recent = (WEIGHTS.last - 1) * 0.5 ** ((count - 1 - index) / RECENCY_HALF_LIFE);
  return (index === 0 ? WEIGHTS.first : 1) + recent;
}

/** A reply never gets room before the request that it answers. */
function claimsOf(turn: Turn, weight: number, passages: Map<Message, Worded[]>, rarity: Rarity): Claim[] {
  let requestDue = 0;
  return turn.messages.flatMap((message, position) => {
    const own = passages.get(message) ?? [];
    const claims = queueUp(message, own, weight * messageWeight(message, own, rarity), rarity);
    if (position === 0 && isUsers(message)) requestDue = claims[0]?.due ?? 0;
    return isUsers(message) ? claims : claims.map((claim) => ({ ...claim, due: Math.max(claim.due, requestDue) }));
  });
}

function messageWeight(message: Message, passages: readonly Worded[], rarity: Rarity): number {
  if (!isUsers(message)) return WEIGHTS.reply;
  const typed = passages.filter(({ pasted }) => !pasted);
  const rareWords = Math.min(rarity(typed.flatMap(({ words }) => words)), ENOUGH_RARE_WORDS);
  const standsOut = (1 + rareWords) / (1 + ENOUGH_RARE_WORDS);
  const lasts = typed.some(({ text }) => LASTING.test(text));
  return WEIGHTS.typed * standsOut * (lasts ? WEIGHTS.rule : 1);
}

function queueUp(message: Message, passages: readonly Worded[], weight: number, rarity: Rarity): Claim[] {
  const ranked = passages
    .map((passage, index) => ({ ...passage, index, worth: worthOf(message, passages, index, rarity) }))
    .sort((a, b) => Number(a.pasted) - Number(b.pasted) || b.worth - a.worth);
  let spent = OPENING_BYTES + byteLength(message.question ?? '');
  return ranked.map(({ text, pasted, index }) => {
    spent += byteLength(text) * (pasted ? PASTED_COST : 1);
    return { message, index, due: spent / weight };
  });
}

/** A message leads with its point and ends with what is open, so its ends come first. */
function worthOf(message: Message, passages: readonly Worded[], index: number, rarity: Rarity): number {
  const { text = '', words = [] } = passages[index] ?? {};
  const nearAnEnd = 1 / (1 + index) + 0.5 / (passages.length - index);
  const lasts = isUsers(message) && LASTING.test(text);
  const saysSomething = Math.min(rarity(words), ENOUGH_RARE_WORDS) / ENOUGH_RARE_WORDS;
  return nearAnEnd * (0.5 + saysSomething) + (lasts ? 1 : 0);
}

function excerpt(message: Message, passages: readonly Passage[], kept: readonly number[]): string {
  if (kept.length === passages.length) return message.text;
  let text = '';
  let next = 0;
  for (const index of kept.toSorted((a, b) => a - b)) {
    const passage = passages[index]?.text ?? '';
    text += index === next ? passage : ` …${/^\s/.test(passage) ? '' : ' '}${passage}`;
    next = index + 1;
  }
  return (next === passages.length ? text : `${text} …`).trim();
}
